package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ppotui/ppotui/cli/internal/estimate"
	"github.com/ppotui/ppotui/internal/format"
)

// csvFiles returns the report's numbers in full. A file has its heading even if it has no rows.
func (r *Report) csvFiles() []file {
	encode := func(name string, records func(*analysis) [][]string, heading ...string) file {
		all := [][]string{heading}
		for _, a := range r.analyses {
			all = append(all, records(a)...)
		}
		return file{name, format.CSV(all)}
	}
	estimates := []string{"mean", "mean_low", "mean_high", "iqm", "iqm_low", "iqm_high"}
	return []file{
		encode("curves.csv", (*analysis).curveRecords, "metric", "task", "variant", "step", "runs", "mean", "low", "high"),
		encode("scores.csv", (*analysis).scoreRecords,
			slices.Concat([]string{"metric", "score", "task", "variant", "runs"}, estimates)...),
		encode("overall.csv", (*analysis).overallRecords,
			slices.Concat([]string{"metric", "score", "tasks", "variant", "runs"}, estimates)...),
		encode("comparisons.csv", (*analysis).comparisonRecords,
			"metric", "score", "task", "tasks", "x", "y", "probability", "low", "high"),
		encode("runs.csv", (*analysis).runRecords,
			"metric", "score", "task", "variant", "dir", "seed", "train_seconds", "tag", "step", "value", "remark"),
	}
}

// record returns some fields, and then three for each estimate.
func record(fields []string, estimates ...estimate.Estimate) []string {
	for _, e := range estimates {
		fields = append(fields, format.Exact(e.Value), format.Exact(e.Low), format.Exact(e.High))
	}
	return fields
}

// leading returns the fields that say what a score is, and then some others.
func (a *analysis) leading(fields ...string) []string {
	return append([]string{a.metric.String(), string(a.score)}, fields...)
}

func (a *analysis) curveRecords() (records [][]string) {
	for _, t := range a.tasks {
		for _, r := range t.results {
			for _, p := range r.curve {
				step := strconv.FormatFloat(p.step, 'f', -1, 64)
				fields := []string{a.metric.String(), t.name, r.variant, step, strconv.Itoa(p.runs)}
				records = append(records, record(fields, p.Estimate))
			}
		}
	}
	return records
}

func (a *analysis) scoreRecords() (records [][]string) {
	for _, t := range a.tasks {
		for _, r := range t.results {
			records = append(records, record(a.leading(t.name, r.variant, strconv.Itoa(len(r.scores))), r.mean, r.iqm))
		}
	}
	return records
}

func (a *analysis) overallRecords() (records [][]string) {
	for _, r := range a.overall.results {
		fields := a.leading(strconv.Itoa(a.overall.tasks), r.variant, strconv.Itoa(r.runs))
		records = append(records, record(fields, r.mean, r.iqm))
	}
	return records
}

func (a *analysis) comparisonRecords() (records [][]string) {
	for _, c := range a.comparisons {
		records = append(records, record(a.leading(c.task, strconv.Itoa(c.tasks), c.x, c.y), c.Estimate))
	}
	return records
}

func (a *analysis) runRecords() (records [][]string) {
	for _, t := range a.tasks {
		for _, r := range t.results {
			for _, s := range r.runs {
				seed, seconds := "", ""
				if s.own != nil {
					seed = fmt.Sprint(s.own.config.Seed)
				}
				if s.own != nil && s.own.trained > 0 {
					seconds = fmt.Sprintf("%.3f", s.own.trained.Seconds())
				}
				records = append(records, a.leading(t.name, r.variant, s.dir, seed, seconds,
					a.scoreTag(s.run), fmt.Sprint(s.Step), format.Exact(s.Value), s.remark))
			}
		}
	}
	return records
}
