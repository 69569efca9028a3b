// Package report turns runs, sweeps and other trainers' TensorBoard logs into a paper's figures and tables.
//
// Runs are grouped by task, and within a task by variant: the runs of one variant differ only in their seeds.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/usage"
)

// Report is what some runs show.
type Report struct {
	analyses []*analysis
	notes    notes
}

// New reads and compares the runs that the options name.
func New(o Options) (*Report, error) {
	if len(o.Metrics) == 0 {
		o.Metrics = []Metric{{names: []string{returnName}}}
	}
	r := new(Report)
	found, err := findRuns(o.Sources, &r.notes)
	if err != nil {
		return nil, err
	}
	runs, err := readRuns(found, o.Metrics, &r.notes)
	if err != nil {
		return nil, err
	}
	tasks := groupRuns(runs, o.Task, &r.notes)
	if panels := len(tasks) * len(o.Metrics); panels > mostPanels {
		return nil, usage.Errorf("these tasks and metrics need %d panels, and a report has at most %d; "+
			"name fewer, or join tasks with --task", panels, mostPanels)
	}
	for _, metric := range o.Metrics {
		a, err := analyse(tasks, metric, o.Score, &r.notes)
		if err != nil {
			return nil, err
		}
		r.analyses = append(r.analyses, a)
	}
	if err := r.analyses[0].addReferences(o.References); err != nil {
		return nil, err
	}
	return r, nil
}

// Notes returns what a reader should know about the runs: what was left out, guessed or is unequal.
func (r *Report) Notes() []string { return r.notes.lines() }

// notes gathers remarks, each with the runs or the variants that it is about.
type notes struct {
	remarks  []string
	subjects map[string][]string
}

func (n *notes) add(remark, subject string) {
	if n.subjects == nil {
		n.subjects = map[string][]string{}
	}
	if n.subjects[remark] == nil {
		n.remarks = append(n.remarks, remark)
	}
	if !slices.Contains(n.subjects[remark], subject) {
		n.subjects[remark] = append(n.subjects[remark], subject)
	}
}

func (n *notes) lines() (lines []string) {
	const mostSubjects = 5
	for _, remark := range n.remarks {
		lines = append(lines, clean(remark+": "+some(n.subjects[remark], mostSubjects, "; ")+"."))
	}
	return lines
}

// some lists the first few items, and counts the rest.
func some(items []string, most int, separator string) string {
	if len(items) <= most {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:most], separator), separator, len(items)-most)
}

var notInXML = strings.NewReplacer("\ufffe", "?", "\uffff", "?")

// clean makes users' text one line that every format can hold.
func clean(text string) string { return strings.TrimSpace(notInXML.Replace(format.Printable(text))) }

// groupBy gathers the items that have the same key, in the order in which the keys first appear.
func groupBy[T any](items []T, key func(T) string) (groups [][]T) {
	index := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

// filter returns the items of which something holds.
func filter[T any](items []T, holds func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !holds(item) })
}
