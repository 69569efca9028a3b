package report

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/logging/tfevents"
)

const (
	// separators stand between the words of a folder's name.
	separators = "_-., "
	// largestUsualSeed is the largest bare number that is taken for a seed without a note.
	largestUsualSeed = 15
)

var (
	// cleanRLName is ENV__EXPERIMENT__SEED__TIME.
	cleanRLName = regexp.MustCompile(`^(.+?)__(.+)__\d+__\d{9,}$`)
	// envID is an id such as MiniGrid-Empty-8x8-v0. A word in capitals before it is an algorithm's name.
	envID = regexp.MustCompile(`(?:^|[^A-Za-z0-9])([A-Z]+[a-z][A-Za-z0-9]*(?:-[A-Za-z0-9]+)*?-v\d+)`)
	word  = regexp.MustCompile(`[A-Za-z0-9]+`)

	timestamp = regexp.MustCompile(`(^|[^\d.])(?:` + strings.Join([]string{
		`1\d{9}(?:\d{3}|\.\d+)?`, // Unix time
		`20\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?:[-_T ]*\d\d[-_:.h]?\d\d(?:[-_:.m]?\d\d)?(?:[-.]\d{3,6})?)?`,
		`[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d`, // PyTorch's
		`\d\d-\d\d-\d\d`,
	}, "|") + `)($|\D)`)
	// seedWord is a number that says what it is, with the counter that Stable-Baselines3 may add.
	seedWord = regexp.MustCompile(`(?i)(^|[-_., ])(?:(?:seed|run|rep|trial|version)[-_= ]?|s)\d+(?:_\d{1,2}$)?($|[-_, ])`)
	// lastNumber is what comes before a whole number at the end of a name, and that number.
	lastNumber = regexp.MustCompile(`^(?:(.*?)[-_ ]+)?(\d+)$`)
	mantissa   = regexp.MustCompile(`\de$`)
	// hostInName finds the machine in an event file's name.
	hostInName = regexp.MustCompile(`tfevents\.\d+\.(.+?)(?:\.\d+\.\d+)?(?:\.v2)?$`)
)

// plainFolders say nothing of what was run. CleanRL makes a folder of an id's namespace, such as ALE.
var plainFolders = []string{
	".", "..", "runs", "logs", "log", "tb", "tb_logs", "tensorboard", "tensorboard_logs", "lightning_logs", "summaries",
	"ale", "dm_control",
}

// evaluationFolders are where TensorFlow's users log evaluations, under the same tags as training.
var evaluationFolders = []string{"eval", "test", "val", "validation"}

// sizeWords are followed by a hyperparameter, and not by a seed. So are the names of ppotui's settings.
var sizeWords = []string{
	"bs", "batch", "size", "envs", "steps", "epochs", "layers", "units", "width", "depth", "dim", "len", "horizon",
	"k", "n",
}

// nameByFolders names the tasks and the variants of other trainers' runs. A variant is a run's path
// without its task, seed and time, and without the folders at either end that all the paths share.
func nameByFolders(runs []*run, pattern *regexp.Regexp, notes *notes) {
	runsUnder := map[string]int{}
	for _, r := range runs {
		for _, dir := range lineage(r.dir) {
			runsUnder[dir]++
		}
	}
	var unnamed []*run
	var paths [][]string
	for _, r := range runs {
		task, folders := cutTask(foldersOf(r.location), pattern)
		r.task = task
		if r.givenName != "" {
			// A run's writer of evaluations is not one more seed beside its writer of training.
			last := filepath.Base(r.dir)
			if slices.Contains(evaluationFolders, last) && runsUnder[filepath.Dir(r.dir)] > 1 {
				r.variant = r.givenName + "/" + last
			}
			continue
		}
		shared := len(filter(lineage(r.dir), func(dir string) bool { return runsUnder[dir] > 1 }))
		kept, guessed := withoutSeeds(folders, min(shared, len(folders)-1))
		if len(runs) > 1 && guessed > max(len(runs), largestUsualSeed) {
			notes.add("A number in the name is taken for the seed; if it is not, name the variants as NAME=DIR", r.dir)
		}
		unnamed = append(unnamed, r)
		paths = append(paths, kept)
	}
	trimShared(paths)
	for i, r := range unnamed {
		r.variant = cmp.Or(strings.Join(paths[i], "/"), "runs")
	}
}

// lineage returns the path to each of a directory's folders: a, a/b and a/b/c.
func lineage(dir string) (dirs []string) {
	folders := strings.Split(dir, "/")
	for i := range folders {
		dirs = append(dirs, strings.Join(folders[:i+1], "/"))
	}
	return dirs
}

// foldersOf splits a run's path, without the machine's name that PyTorch puts after the time.
func foldersOf(l location) []string {
	folders := strings.Split(l.dir, "/")
	last := &folders[len(folders)-1]
	if *last == "." || *last == ".." {
		*last = filepath.Base(l.realDir)
	}
	files, _ := tfevents.Files(l.dir) // They have just been read.
	for _, file := range files {
		if host := hostInName.FindStringSubmatch(filepath.Base(file)); host != nil {
			afterTime := regexp.MustCompile(`(\d\d-\d\d-\d\d)_` + regexp.QuoteMeta(clean(host[1])))
			*last = afterTime.ReplaceAllString(*last, "${1}_")
		}
	}
	return folders
}

// cutTask finds the task that some folders name, the innermost first, and takes it out of them.
func cutTask(folders []string, pattern *regexp.Regexp) (task string, rest []string) {
	finders := []func(string) string{cleanRLTask, gymnasiumTask, builtInTask}
	if pattern != nil {
		finders = slices.Insert(finders, 0, pattern.FindString)
	}
	// A pattern may match only a part of an id, and the rest is no variant's name. The longest comes first.
	var typed []string
	for _, find := range finders {
		for _, folder := range slices.Backward(folders) {
			if found := find(folder); found != "" && (typed == nil || strings.Contains(found, typed[0])) {
				typed = slices.Insert(typed, 0, found)
				task = cmp.Or(task, found)
			}
		}
	}
	for _, folder := range folders {
		if parts := cleanRLName.FindStringSubmatch(folder); parts != nil {
			folder = parts[2] + "_seed0"
		}
		for _, name := range typed {
			folder = cutWord(folder, name)
		}
		rest = append(rest, folder)
	}
	return task, rest
}

func cleanRLTask(folder string) string { return submatch(cleanRLName, folder) }

func gymnasiumTask(folder string) string { return submatch(envID, folder) }

// builtInTask finds the name of one of ppotui's environments, in any case and without its version.
func builtInTask(folder string) string {
	for _, found := range word.FindAllString(folder, -1) {
		for _, id := range envs.IDs() {
			if name, _, _ := strings.Cut(id, "-"); strings.EqualFold(found, name) {
				return found
			}
		}
	}
	return ""
}

func submatch(pattern *regexp.Regexp, text string) string {
	if parts := pattern.FindStringSubmatch(text); parts != nil {
		return parts[1]
	}
	return ""
}

// cutWord takes a whole word out of a name.
func cutWord(name, word string) string {
	return cut(name, regexp.MustCompile(`(^|[^A-Za-z0-9])`+regexp.QuoteMeta(clean(word))+`($|[^A-Za-z0-9])`))
}

// cut takes a pattern's matches out of a name, each with the separators on one side of it. The pattern's
// two groups are the characters before and after, which stay.
func cut(name string, pattern *regexp.Regexp) string {
	for {
		at := pattern.FindStringSubmatchIndex(name)
		if at == nil || at[3] == at[4] {
			return name
		}
		before, after := name[:at[3]], strings.TrimLeft(name[at[4]:], separators)
		if after == "" {
			before = strings.TrimRight(before, separators)
		}
		name = before + after
	}
}

// withoutSeeds takes the times and the seeds out of a run's folders, and drops those that then say
// nothing. The first few are shared with other runs.
//
// A bare number at the end of a folder's name is guessed to be a seed, unless the folder is shared, or it
// or a later one calls another number the seed. The largest such number is returned.
func withoutSeeds(folders []string, shared int) (kept []string, guessed int) {
	previous := ""
	for i, folder := range folders {
		name := cut(cut(folder, timestamp), seedWord)
		parts := lastNumber.FindStringSubmatch(name)
		if parts != nil && i >= shared && !slices.ContainsFunc(folders[i:], seedWord.MatchString) {
			stem, number := parts[1], parts[2]
			if !takesNumber(cmp.Or(stem, previous)) {
				name = stem
				n, _ := strconv.Atoi(number) // One that is too large gives the largest.
				guessed = max(guessed, n)
			}
		}
		if name != "" && !slices.Contains(plainFolders, strings.ToLower(name)) {
			kept = append(kept, name)
		}
		previous = name
	}
	return kept, guessed
}

// takesNumber reports whether a number after a name is a hyperparameter, or a part of one.
func takesNumber(name string) bool {
	last := strings.ToLower(name[strings.LastIndexAny(name, separators)+1:])
	isSetting := settings.Find(name) != nil || settings.Find(last) != nil
	return isSetting || slices.Contains(sizeWords, last) || mantissa.MatchString(last) || strings.HasSuffix(last, "=")
}

// trimShared drops the first folders, and then the last, that all paths share. Each keeps at least one.
func trimShared(paths [][]string) {
	allShare := func(folder func(path []string) string) bool {
		differs := func(path []string) bool { return len(path) < 2 || folder(path) != folder(paths[0]) }
		return len(paths) > 0 && !slices.ContainsFunc(paths, differs)
	}
	for allShare(func(path []string) string { return path[0] }) {
		for i, path := range paths {
			paths[i] = path[1:]
		}
	}
	for allShare(func(path []string) string { return path[len(path)-1] }) {
		for i, path := range paths {
			paths[i] = path[:len(path)-1]
		}
	}
}
