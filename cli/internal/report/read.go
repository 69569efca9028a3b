package report

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/tfevents"
	trainrun "github.com/ppotui/ppotui/train/run"
	"github.com/ppotui/ppotui/train/rundir"
)

// run is one training, by ppotui or by another trainer.
type run struct {
	location
	// tags are all that it logged, in order. Only those that some metric may use have curves.
	tags   []string
	curves map[string][]tfevents.Point
	// lastStep is how far those curves go.
	lastStep int64
	// own is nil for another trainer's run.
	own *ownRun

	task, variant string
}

// ownRun is what ppotui keeps of a run besides its curves.
type ownRun struct {
	config  settings.Config
	trained time.Duration
	// evaluation is the final policy's, at finalStep, and nil until the run has finished.
	evaluation protocol.Metrics
	finalStep  int64
}

// readRuns returns the runs that have any of the metrics. Each metric must be in some run.
func readRuns(found []location, metrics []Metric, notes *notes) (runs []*run, err error) {
	allTags := map[string]bool{}
	hasMetric := map[string]bool{}
	for _, l := range found {
		r := readRun(l, metrics, notes)
		for _, tag := range r.tags {
			allTags[tag] = true
		}
		switch {
		case slices.ContainsFunc(metrics, r.has):
			runs = append(runs, r)
			hasMetric[l.dir] = true
		case !hasMetric[filepath.Dir(l.dir)]: // PyTorch's writer makes folders of its own within a run.
			notes.add(lacking(metrics[0]), l.dir)
		}
	}
	for _, m := range metrics {
		if !slices.ContainsFunc(runs, func(r *run) bool { return r.has(m) }) {
			return nil, noSuchMetric(m, slices.Sorted(maps.Keys(allTags)), notes)
		}
	}
	return runs, nil
}

func lacking(m Metric) string { return "Left out, with no " + m.String() + " logged" }

func noSuchMetric(m Metric, tags []string, notes *notes) error {
	const mostTags = 40
	tags = filter(tags, func(tag string) bool { return !strings.HasPrefix(tag, "hyper/") })
	if len(tags) == 0 {
		return usage.Errorf("the event files hold no curves. %s", strings.Join(notes.lines(), " "))
	}
	hint := "choose with --metric among " + some(tags, mostTags, ", ")
	if m.String() != returnName && !slices.Contains(tags, m.String()) {
		hint = usage.Hint(m.String(), tags, hint)
	}
	return usage.Errorf("no run has logged %s; %s", m, hint)
}

func readRun(l location, metrics []Metric, notes *notes) *run {
	scalars := tfevents.ReadScalars(l.dir, func(tag string) bool {
		return slices.ContainsFunc(metrics, func(m Metric) bool { return m.mayUse(tag) })
	})
	for _, problem := range scalars.Problems {
		notes.add("Read only in part", problem.Error())
	}
	if scalars.StartedOver {
		notes.add("A later event file replaces most of a curve; if they are separate runs, give each a folder", l.dir)
	}
	r := &run{location: l, tags: slices.Sorted(maps.Keys(scalars.Curves)), curves: scalars.Curves}
	for tag, points := range r.curves {
		points = slices.DeleteFunc(points, func(p tfevents.Point) bool { return p.Step < 0 })
		r.curves[tag] = points
		if len(points) > 0 {
			r.lastStep = max(r.lastStep, points[len(points)-1].Step)
		}
	}

	if _, err := os.Stat(filepath.Join(l.dir, rundir.JournalFile)); err != nil {
		return r
	}
	own, err := readOwnRun(l.dir)
	if err != nil {
		notes.add("Grouped by its folder's name, since its settings could not be read", err.Error())
	}
	r.own = own
	return r
}

func readOwnRun(dir string) (*ownRun, error) {
	config, err := rundir.ReadConfig(dir)
	if err != nil {
		return nil, err
	}
	timeline, err := settings.NewTimeline(config, len(config.Schedule))
	if err != nil {
		return nil, err
	}
	own := &ownRun{config: config, finalStep: timeline.Now.LastStep()}
	if saved, err := trainrun.Inspect(dir, false); err == nil { // A copy may lack its checkpoints.
		own.trained = saved.Status.Trained
		own.finalStep = max(own.finalStep, saved.Status.Step)
	}
	own.evaluation = trainrun.EvaluationAt(dir, own.finalStep)
	return own, nil
}

// curve returns the points of a metric, of which some may not be usable.
func (r *run) curve(m Metric) []tfevents.Point { return r.curves[m.tagIn(r.tags)] }

func (r *run) has(m Metric) bool {
	_, isEvaluated := r.finalEvaluation(m)
	return isEvaluated || len(r.curve(m)) > 0
}

// isUnfinished reports whether the run is known not to have reached its end.
func (r *run) isUnfinished() bool { return r.own != nil && r.own.evaluation == nil }

// finalEvaluation returns a metric in the evaluation of the final policy, if there is one.
// Another trainer's last evaluation counts if it lies in the last tenth of the run.
func (r *run) finalEvaluation(m Metric) (tfevents.Point, bool) {
	if r.own != nil {
		var tags []string
		for _, metric := range r.own.evaluation {
			tags = append(tags, metric.Tag)
		}
		tag := m.evaluationTagIn(tags)
		return tfevents.Point{Step: r.own.finalStep, Value: r.own.evaluation.Get(tag)}, tag != ""
	}
	tag := m.evaluationTagIn(r.tags)
	points := r.curves[tag]
	if tag == "" || len(points) == 0 {
		return tfevents.Point{Value: math.NaN()}, false
	}
	last := points[len(points)-1].Step
	// A script may log each episode of an evaluation at the same step.
	episodes := filter(points, func(p tfevents.Point) bool { return p.Step == last })
	return tfevents.Point{Step: last, Value: meanValue(episodes)}, last >= startOfLastTenth(r.lastStep)
}
