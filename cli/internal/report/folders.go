package report

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/logging/tfevents"
)

// separators stand between the words of a folder's name.
const separators = "_-., "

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
	// lastNumber is a whole number at the end of a name, and the word before it.
	lastNumber = regexp.MustCompile(`([^-_/ ]*)[-_/ ]+\d+$`)
	mantissa   = regexp.MustCompile(`\d[eE]$`)
	digits     = regexp.MustCompile(`^\d+$`)
	// hostInName finds the machine in an event file's name.
	hostInName = regexp.MustCompile(`tfevents\.\d+\.(.+?)(?:\.\d+\.\d+)?(?:\.v2)?$`)
)

// plainFolders say nothing of what was run.
var plainFolders = []string{
	".", "..", "runs", "logs", "log", "tb", "tb_logs", "tensorboard", "tensorboard_logs", "summaries", "events",
}

// sizeWords are followed by a hyperparameter, and not by a seed. So are the names of ppotui's settings.
var sizeWords = []string{
	"bs", "batch", "size", "envs", "steps", "epochs", "layers", "units", "width", "depth", "dim", "len", "horizon", "k", "n",
}

// nameByFolders names the tasks and the variants of other trainers' runs. A variant is a run's path
// without its task, seed and time, and without the folders at either end that all the paths share.
func nameByFolders(runs []*run, pattern *regexp.Regexp) {
	var paths [][]string
	for _, r := range runs {
		folders := foldersOf(r.location)
		r.task, folders = cutTask(folders, pattern)
		if r.givenName == "" {
			paths = append(paths, withoutSeeds(folders))
		}
	}
	trimShared(paths)
	for i, r := range filter(runs, func(r *run) bool { return r.givenName == "" }) {
		r.variant = cmp.Or(strings.Join(paths[i], "/"), "runs")
	}
}

// foldersOf splits a run's path, without the machine's name that PyTorch puts after the time.
func foldersOf(l location) []string {
	folders := strings.Split(filepath.ToSlash(l.dir), "/")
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
	var typed []string // A pattern may match only a part of an id, and the rest is no variant's name.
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

// cutWord takes a word out of a name, with the separators on one side of it.
func cutWord(name, word string) string {
	before, after, found := strings.Cut(name, word)
	if !found {
		return name
	}
	return strings.Trim(before+strings.TrimLeft(after, separators), separators)
}

// withoutSeeds takes the times and the seed out of some folders, and drops those that say nothing then.
// If no number is called a seed, the seed is any folder that is a number, and a number that ends the path.
func withoutSeeds(folders []string) (kept []string) {
	namesSeed := slices.ContainsFunc(folders, seedWord.MatchString)
	endsInSeed := false
	for _, folder := range folders {
		name := strings.Trim(timestamp.ReplaceAllString(folder, "$1$2"), separators)
		hasSeed := seedWord.MatchString(name)
		name = strings.Trim(seedWord.ReplaceAllString(name, "$1"), separators)
		if name == "" && hasSeed {
			endsInSeed = true
		}
		isSeed := !namesSeed && digits.MatchString(name) && (kept == nil || !takesNumber(kept[len(kept)-1]))
		switch {
		case isSeed:
			endsInSeed = true
		case name != "" && !slices.Contains(plainFolders, strings.ToLower(name)):
			kept = append(kept, name)
			endsInSeed = hasSeed
		}
	}
	if len(kept) > 0 && !endsInSeed {
		last := &kept[len(kept)-1]
		if parts := lastNumber.FindStringSubmatch(*last); parts != nil && !takesNumber(parts[1]) {
			*last = lastNumber.ReplaceAllString(*last, "$1")
		}
	}
	return kept
}

// withoutSeed is [withoutSeeds] for one name.
func withoutSeed(name string) string { return strings.Join(withoutSeeds([]string{name}), "") }

// takesNumber reports whether a number after a word is a hyperparameter, or a part of one.
func takesNumber(word string) bool {
	isSetting := settings.Find(word) != nil || slices.Contains(sizeWords, strings.ToLower(word))
	return isSetting || mantissa.MatchString(word) || strings.HasSuffix(word, "=")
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
