package report

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/settings"
)

// key names a setting, or an environment's argument.
type key struct {
	name  string
	isArg bool
}

var (
	expName = key{name: "exp-name"}
	preset  = key{name: settings.Preset}
)

// Neither these settings nor those of these groups change what is learnt.
var (
	incidentalSettings = []string{settings.Seed, settings.Python, "workers", "one-instance"}
	incidentalGroups   = []string{"Saving", "Evaluation", "Weights & Biases", "Compute"}
)

// isCondition reports whether a key changes what a return means, and not only the policy that earns it.
func (k key) isCondition() bool {
	return k.isArg || k.name == settings.Wrapper || k.name == "time-limit" || settings.IsRewardWeight(k.name)
}

// settings returns what may set a run of ppotui's apart from others. An edit follows its setting's
// first value, as in 0.001,0.0001@500k.
func (r *run) settings() map[key]string {
	start := &r.own.timeline.Start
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
	for _, edit := range start.Schedule {
		if k := (key{name: edit.Name}); values[k] != "" {
			values[k] += "," + edit.Value + "@" + format.Compact(float64(edit.Step))
		}
	}
	for _, arg := range start.EnvArgs {
		values[key{settings.ArgName(arg.Key), true}] = arg.Value
	}

	for v, value := range r.swept {
		if k := (key{settings.ArgName(v.Name), v.EnvArg}); values[k] == secret.Hidden {
			values[k] = value // The plan numbers its stand-ins for credentials.
		}
	}
	for _, name := range incidentalSettings {
		delete(values, key{name: name})
	}
	// A run that was extended belongs with those that were as long from the start.
	length := settings.Find(settings.TotalTimesteps)
	values[key{name: length.Name}] = length.Get(&r.own.timeline.Now)
	values[expName] = withoutSeed(start.ExpName)
	return values
}

// described is a run with its settings.
type described struct {
	*run
	values map[key]string
}

// nameBySettings names the tasks and the variants of ppotui's runs.
//
// A task is an environment, with any conditions that differ among its runs. A variant is named by as
// little as tells it apart: by its exp-name and its preset, then by what a sweep varied, and then by
// any other settings that still differ.
func nameBySettings(runs []*run, pattern *regexp.Regexp, notes *notes) {
	var all []described
	for _, r := range runs {
		d := described{r, r.settings()}
		r.task = envName(&r.own.timeline.Start, pattern)
		r.variant = cmp.Or(r.givenName, d.values[expName])
		all = append(all, d)
	}
	byTask := func(d described) string { return d.task }
	byVariant := func(d described) string { return d.variant }
	byBoth := func(d described) string { return d.task + "\x00" + d.variant }

	for _, alike := range groupBy(all, func(d described) string { return d.task + "\x00" + d.givenName }) {
		conditions := filter(differing(alike), key.isCondition)
		for _, d := range alike {
			d.task = joinWords(" ", d.task, d.describe(conditions, alike))
		}
	}
	for _, alike := range groupBy(all, byTask) {
		if conditions := filter(differing(alike), key.isCondition); len(conditions) > 0 {
			notes.add("Compared as named, though their returns may not mean the same",
				alike[0].task+" differs in "+listKeys(conditions))
		}
	}

	unnamed := filter(all, func(d described) bool { return d.givenName == "" })
	for _, alike := range groupBy(unnamed, byVariant) {
		nameBy(filter(differing(alike), func(k key) bool { return k == preset }), alike)
	}
	for _, alike := range groupBy(unnamed, byBoth) {
		nameBy(filter(differing(alike), func(k key) bool { return isSwept(k, alike) }), alike)
	}
	for _, alike := range groupBy(unnamed, byBoth) {
		nameBy(differing(alike), alike)
	}
	for _, d := range unnamed {
		d.variant = cmp.Or(d.variant, "ppotui")
	}

	for _, alike := range groupBy(filter(all, func(d described) bool { return d.givenName != "" }), byBoth) {
		if keys := differing(alike); len(keys) > 0 {
			notes.add("Pooled as named, though their settings differ", alike[0].groupName()+" in "+listKeys(keys))
		}
	}
}

// envName returns an environment's id as other trainers' folders have it: with no gym: and no namespace.
func envName(c *settings.Config, pattern *regexp.Regexp) string {
	name := path.Base(strings.TrimPrefix(c.ShortEnv(), gym.Prefix))
	if pattern == nil {
		return name
	}
	return cmp.Or(pattern.FindString(name), name)
}

// differing returns the keys, in order of name, whose values are not the same in all of some runs.
func differing(runs []described) []key {
	differs := map[key]bool{}
	for _, d := range runs[1:] {
		for _, values := range []map[key]string{d.values, runs[0].values} {
			for k := range values {
				if k != expName && d.values[k] != runs[0].values[k] {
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
			if s := settings.Find(v.Name); !v.EnvArg && s != nil && s.Name == k.name {
				return true
			}
		}
	}
	return false
}

// nameBy adds the values of some keys to the names of some runs' variants.
func nameBy(keys []key, runs []described) {
	for _, d := range runs {
		d.variant = joinWords(" ", d.variant, d.describe(keys, runs))
	}
}

// describe writes the run's values of some keys as NAME=VALUE, and a preset as its name alone.
// A value is shortened, unless it could then be taken for that of one of the others.
func (d described) describe(keys []key, others []described) string {
	var words []string
	for _, k := range keys {
		value, isSet := d.values[k]
		short := shorten(value)
		isConfusable := func(other described) bool { return other.values[k] != value && shorten(other.values[k]) == short }
		if !slices.ContainsFunc(others, isConfusable) {
			value = short
		}
		switch {
		case k == preset:
			words = append(words, value)
		case isSet:
			words = append(words, k.name+"="+cmp.Or(value, "none"))
		}
	}
	return strings.Join(words, " ")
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
