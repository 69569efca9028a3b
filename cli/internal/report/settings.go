package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/settings"
)

// key names a setting, or an environment's argument.
type key struct {
	name  string
	isArg bool
	// keepsScores is true of an argument that changes only how a game is shown to the policy.
	keepsScores bool
}

func argKey(env, name string) key {
	name = settings.ArgName(name)
	return key{name: name, isArg: true, keepsScores: gym.KeepsScoresComparable(env, name)}
}

var (
	preset        = key{name: settings.Preset}
	length        = key{name: settings.TotalTimesteps}
	trainingLimit = key{name: "train-time-limit"}
	// shorthands follow from other settings, so they name a variant only if a sweep varied them.
	shorthands = []key{{name: settings.BatchSize}, {name: settings.MinibatchSize}}
)

// Neither these settings nor those of these groups change what is learnt.
var (
	incidentalSettings = []string{settings.Seed, settings.Python, "exp-name", "workers", "one-instance"}
	incidentalGroups   = []string{"Saving", "Evaluation", "Weights & Biases", "Compute"}
)

var conditionSettings = []string{settings.Wrapper, "time-limit", "self-play"}

// isCondition reports whether a key changes what a return means, and not only the policy that earns it.
func (k key) isCondition() bool {
	if k.isArg {
		return !k.keepsScores
	}
	return slices.Contains(conditionSettings, k.name) || settings.IsRewardWeight(k.name)
}

// settings returns what may set a run of ppotui's apart from others. An edit follows its setting's
// first value, as in 0.001,0.0001@500k.
func (r *run) settings() map[key]string {
	start := &r.own.config
	values := map[key]string{}
	relevant := start.RewardSettings()
	for _, group := range settings.Groups() {
		if !slices.Contains(incidentalGroups, group.Name) {
			relevant = append(relevant, group.Settings...)
		}
	}
	for _, s := range relevant {
		values[key{name: s.Name}] = s.Get(start)
	}
	for _, k := range shorthands {
		values[k] = sweep.Variable{Name: k.name}.ValueIn(start)
	}
	for _, edit := range start.Schedule {
		if k := (key{name: edit.Name}); values[k] != "" {
			step := format.Compact(float64(edit.Step))
			values[k] = fmt.Sprintf("%s,%s@%s", settings.Brief(values[k]), settings.Brief(edit.Value), step)
		}
	}
	for _, arg := range start.EnvArgs {
		values[argKey(start.Env, arg.Key)] = arg.Value
	}

	for v, value := range r.swept {
		if k := argKey(start.Env, v.Name); v.EnvArg && values[k] == secret.Hidden {
			values[k] = value // The plan numbers its stand-ins for credentials.
		}
		if k := (key{name: v.Key()}); slices.Contains(shorthands, k) {
			values[k] = value // The run's own is rounded to divide its batch.
		}
	}
	for _, name := range incidentalSettings {
		delete(values, key{name: name})
	}
	return values
}

// described is a run with its settings.
type described struct {
	*run
	values map[key]string
}

// nameBySettings names the tasks and the variants of ppotui's runs.
func nameBySettings(runs []*run, pattern *regexp.Regexp, notes *notes) {
	var all []described
	for _, r := range runs {
		all = append(all, described{r, r.settings()})
	}
	nameTasks(all, pattern, notes)
	nameVariants(filter(all, func(d described) bool { return d.givenName == "" }))

	named := filter(all, func(d described) bool { return d.givenName != "" })
	for _, alike := range groupBy(named, byTaskAndGivenName) {
		if keys := differing(alike); len(keys) > 0 {
			subject := fmt.Sprintf("%s on %s, in %s", alike[0].givenName, alike[0].task, listKeys(keys))
			notes.add("Pooled as named, though their settings differ", subject)
		}
	}
}

func byTaskAndGivenName(d described) string { return d.task + "\x00" + d.givenName }

// nameTasks names each run's environment, with the conditions that differ among that environment's
// runs. Those that differ only between given names are what the user wants to compare.
func nameTasks(all []described, pattern *regexp.Regexp, notes *notes) {
	for _, d := range all {
		d.task = envName(&d.own.config, pattern)
	}
	for _, alike := range groupBy(all, byTaskAndGivenName) {
		for _, k := range filter(differing(alike), key.isCondition) {
			for i, word := range describe(k, alike) {
				alike[i].task = joinWords(" ", alike[i].task, word)
			}
		}
	}
	for _, alike := range groupBy(all, func(d described) string { return d.task }) {
		if conditions := filter(differing(alike), key.isCondition); len(conditions) > 0 {
			notes.add("Compared as named, though their returns may not mean the same",
				alike[0].task+" differs in "+listKeys(conditions))
		}
		if slices.Contains(differing(alike), trainingLimit) {
			notes.add("Training returns do not compare, since "+trainingLimit.name+" differs", alike[0].task)
		}
	}
}

// nameVariants names each variant by as little as tells it apart: by its exp-name, its name in a tuning
// and its preset, then by what a sweep varied, by its length, and by any other settings that still differ on its task.
func nameVariants(all []described) {
	nameByExperiment(all)
	for _, d := range all {
		d.variant = joinWords(" ", d.variant, d.label)
	}
	for _, alike := range groupBy(all, func(d described) string { return d.variant }) {
		nameBy(filter(differing(alike), func(k key) bool { return k == preset }), alike)
	}
	byTaskAndVariant := func(d described) string { return d.task + "\x00" + d.variant }
	for _, alike := range groupBy(all, byTaskAndVariant) {
		nameBy(filter(differingWithShorthands(alike), func(k key) bool { return isSwept(k, alike) }), alike)
	}
	// A preset may size other settings by the length, and otherwise on each task.
	for _, alike := range groupBy(all, byTaskAndVariant) {
		nameBy(filter(differing(alike), func(k key) bool { return k == length }), alike)
	}
	for _, alike := range groupBy(all, byTaskAndVariant) {
		nameBy(differing(alike), alike)
	}
	for _, d := range all {
		d.variant = cmp.Or(d.variant, "ppotui")
	}
}

// nameByExperiment gives each run its exp-name. Names such as try-1 and try-2 lose their numbers if
// each goes with one seed of its own.
func nameByExperiment(all []described) {
	name := func(d described) string { return d.own.config.ExpName }
	seed := func(d described) string { return fmt.Sprint(d.own.config.Seed) }
	stem := func(d described) string {
		kept, _ := withoutSeeds([]string{name(d)}, 0)
		return strings.Join(kept, "")
	}
	for _, alike := range groupBy(all, stem) {
		pairs := len(groupBy(alike, func(d described) string { return seed(d) + " " + name(d) }))
		areSeeds := pairs > 1 && len(groupBy(alike, name)) == pairs && len(groupBy(alike, seed)) == pairs
		for _, d := range alike {
			d.variant = name(d)
			if areSeeds {
				d.variant = stem(d)
			}
		}
	}
}

// envName returns an environment's id as other trainers' folders have it: with no prefix and no namespace.
func envName(c *settings.Config, pattern *regexp.Regexp) string {
	_, id := gym.SplitPrefix(gym.Abbreviate(c.ShortEnv()))
	name := path.Base(id)
	if pattern == nil {
		return name
	}
	return cmp.Or(pattern.FindString(name), name)
}

// differing returns the keys, in order of name, whose values are not the same in all of some runs.
func differing(runs []described) []key {
	return filter(differingWithShorthands(runs), func(k key) bool { return !slices.Contains(shorthands, k) })
}

func differingWithShorthands(runs []described) []key {
	differs := map[key]bool{}
	for _, d := range runs[1:] {
		for _, values := range []map[key]string{d.values, runs[0].values} {
			for k := range values {
				if d.values[k] != runs[0].values[k] {
					differs[k] = true
				}
			}
		}
	}
	return slices.SortedFunc(maps.Keys(differs), func(a, b key) int { return cmp.Compare(a.name, b.name) })
}

func isSwept(k key, runs []described) bool {
	for _, d := range runs {
		for v := range d.swept {
			if v.Key() == (sweep.Variable{Name: k.name, EnvArg: k.isArg}).Key() {
				return true
			}
		}
	}
	return false
}

// nameBy adds the values of some keys to the names of some runs' variants.
func nameBy(keys []key, runs []described) {
	for _, k := range keys {
		for i, word := range describe(k, runs) {
			runs[i].variant = joinWords(" ", runs[i].variant, word)
		}
	}
}

// describe writes each run's value of a key as NAME=VALUE, and a preset as its name alone.
// The values are shortened, unless two would then look the same.
func describe(k key, runs []described) []string {
	whole := func(d described) string { return d.values[k] }
	short := func(d described) string { return shorten(d.values[k]) }
	value := short
	if len(groupBy(runs, short)) < len(groupBy(runs, whole)) {
		value = whole
	}
	words := make([]string, len(runs))
	for i, d := range runs {
		_, isSet := d.values[k]
		switch {
		case k == preset:
			words[i] = value(d)
		case isSet:
			words[i] = k.name + "=" + cmp.Or(value(d), "none")
		}
	}
	return words
}

func shorten(value string) string {
	if filepath.IsAbs(value) {
		return filepath.Base(value)
	}
	return settings.Brief(value)
}

func listKeys(keys []key) string {
	const most = 6
	var names []string
	for _, k := range keys {
		names = append(names, k.name)
	}
	return some(names, most, ", ")
}
