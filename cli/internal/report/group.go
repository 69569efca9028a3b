package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// unknownTask names the task of logs whose paths name none.
const unknownTask = "Unnamed task"

// task is the runs whose scores compare.
type task struct {
	name string
	// variants has the runs of each.
	variants [][]*run
}

// groupRuns names each run's task and variant. Both keep the order in which they first appear.
func groupRuns(runs []*run, pattern *regexp.Regexp, notes *notes) (tasks []task) {
	own := filter(runs, func(r *run) bool { return r.own != nil })
	nameBySettings(own, pattern, notes)
	nameByFolders(filter(runs, func(r *run) bool { return r.own == nil }), pattern, notes)
	for _, r := range runs {
		r.task = clean(r.task)
		r.variant = cmp.Or(clean(r.variant), r.givenName)
	}
	adoptTaskless(runs, notes)

	for _, ofTask := range groupBy(runs, taskOf) {
		t := task{name: ofTask[0].task}
		for _, seeds := range groupBy(ofTask, func(r *run) string { return r.variant }) {
			t.variants = append(t.variants, withoutRepeats(seeds, notes))
		}
		tasks = append(tasks, t)
	}
	return tasks
}

func taskOf(r *run) string { return r.task }

// adoptTaskless gives a task to the runs that name none: that of the others, if they all have the same.
func adoptTaskless(runs []*run, notes *notes) {
	known := groupBy(filter(runs, func(r *run) bool { return r.task != "" }), taskOf)
	for _, r := range runs {
		switch {
		case r.task != "":
		case len(known) == 1:
			r.task = known[0][0].task
			notes.add("Taken for runs of "+r.task+", though their paths name no task", r.dir)
		default:
			r.task = unknownTask
		}
	}
}

// withoutRepeats keeps the longest of ppotui's runs that have the same settings and seed. The others
// are copies or parts of it, and would make the intervals too narrow.
func withoutRepeats(runs []*run, notes *notes) (kept []*run) {
	identity := func(r *run) string {
		if r.own == nil {
			return r.realDir
		}
		return fmt.Sprint(r.own.config.Seed, r.settings())
	}
	for _, same := range groupBy(runs, identity) {
		longest := slices.MaxFunc(same, func(a, b *run) int { return cmp.Compare(a.lastStep, b.lastStep) })
		kept = append(kept, longest)
		for _, r := range same {
			if r != longest {
				notes.add("Left out, with another run's settings and seed; to compare them, name each as NAME=DIR", r.dir)
			}
		}
	}
	return kept
}

// joinWords joins those that are not empty.
func joinWords(separator string, words ...string) string {
	return strings.Join(filter(words, func(word string) bool { return word != "" }), separator)
}
