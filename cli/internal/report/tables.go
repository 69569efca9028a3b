package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ppotui/ppotui/cli/internal/estimate"
	"github.com/ppotui/ppotui/internal/format"
)

// table is plain text, which each format escapes in its own way.
type table struct {
	caption string
	titles  []string
	// nameColumns is how many of the first columns hold names. The rest hold numbers.
	nameColumns int
	rows        [][]string
}

// tables returns all that have rows.
func (r *Report) tables() (tables []table) {
	for _, a := range r.analyses {
		if a.namesNoTask() {
			tables = append(tables, a.scoreTable().withoutTask(), a.comparisonTable().withoutTask())
		} else {
			tables = append(tables, a.scoreTable(), a.overallTable(), a.comparisonTable())
		}
	}
	return filter(tables, func(t table) bool { return len(t.rows) > 0 })
}

func (a *analysis) namesNoTask() bool { return len(a.tasks) == 1 && a.tasks[0].name == unknownTask }

// withoutTask returns the table without its first column.
func (t table) withoutTask() table {
	rest := table{caption: t.caption, titles: t.titles[1:], nameColumns: t.nameColumns - 1}
	for _, row := range t.rows {
		rest.rows = append(rest.rows, row[1:])
	}
	return rest
}

// Text returns the tables for a terminal of some width, or in full if that is 0.
func (r *Report) Text(width int) string {
	const widestCaption = 100
	captionWidth := widestCaption
	if width > 0 {
		captionWidth = min(width, widestCaption)
	}
	var texts []string
	for _, t := range r.tables() {
		var out format.Table
		for i, title := range t.titles {
			column := format.Column{Title: title, AlignRight: true}
			if i < t.nameColumns {
				column = format.Column{Title: title, Overflow: format.Wrap, MinWidth: 16}
			}
			if i < t.nameColumns || strings.HasPrefix(title, "Mean") || title == probabilityTitle {
				column.Priority = 1
			}
			out.Columns = append(out.Columns, column)
		}
		for _, row := range t.rows {
			out.Add(row...)
		}
		texts = append(texts, ansi.Wordwrap(t.caption, captionWidth, "")+"\n\n"+out.Render(width))
	}
	return strings.Join(texts, "\n")
}

// scoreName says in a few words what a score is.
func (a *analysis) scoreName() string {
	if a.score == Evaluation {
		return a.metric.String() + " in the final evaluation"
	}
	return a.metric.String() + " over the last tenth of training"
}

// scoreTags returns the tags that the scores come from.
func (a *analysis) scoreTags() (tags []string) {
	for _, t := range a.tasks {
		for _, r := range t.results {
			for _, s := range r.runs {
				if tag := clean(a.scoreTag(s.run)); s.remark == "" && !slices.Contains(tags, tag) {
					tags = append(tags, tag)
				}
			}
		}
	}
	return tags
}

func (a *analysis) scoreTag(r *run) string {
	if a.score == Evaluation {
		return a.metric.evaluationTagIn(r.tags)
	}
	return a.metric.tagIn(r.tags)
}

func (a *analysis) scoreTable() table {
	t := table{titles: []string{"Task", "Variant", "Runs", "Steps", "Mean", "IQM", "Worst"}, nameColumns: 2}
	t.caption = "A run's score is its " + a.scoreName()
	if tags := a.scoreTags(); len(tags) > 0 && !slices.Equal(tags, a.metric.names) {
		t.caption += " (" + some(tags, 5, ", ") + ")"
	}
	if a.metric.lessIsBetter {
		t.caption += ", and less is better"
	}
	t.caption += ". IQM is the interquartile mean. Brackets hold 95% bootstrap intervals over the runs."

	for _, task := range a.tasks {
		number := numberFormat(task)
		for _, r := range task.results {
			runs, steps, worst := strconv.Itoa(len(r.scores)), "", ""
			if len(r.scores) < len(r.runs) {
				runs += fmt.Sprint(" of ", len(r.runs))
			}
			if r.isScored() {
				worstScore, _ := a.extremes(r.scores)
				worst = number(worstScore)
				steps = stepRange(r.steps)
			}
			t.rows = append(t.rows, []string{
				task.name, r.variant, runs, steps, withInterval(r.mean, number), withInterval(r.iqm, number), worst,
			})
		}
		for _, reference := range task.references {
			t.rows = append(t.rows, []string{task.name, reference.name, "", "", number(reference.value), "", ""})
		}
	}
	return t
}

func (a *analysis) overallTable() table {
	t := table{titles: []string{"Variant", "Runs", "Mean", "IQM"}, nameColumns: 1}
	t.caption = fmt.Sprintf("The %s, on %d tasks together. On each task the worst run counts as 0, and the best as 1. "+
		"Brackets hold 95%% bootstrap intervals, stratified by task.", a.scoreName(), a.overall.tasks)
	for _, r := range a.overall.results {
		t.rows = append(t.rows, []string{
			r.variant, strconv.Itoa(r.runs), withInterval(r.mean, fixed(2)), withInterval(r.iqm, fixed(2)),
		})
	}
	return t
}

const probabilityTitle = "P(X beats Y)"

func (a *analysis) comparisonTable() table {
	t := table{titles: []string{"Task", "X", "Y", probabilityTitle}, nameColumns: 3}
	t.caption = "The probability that a run of X beats a run of Y, by the " + a.scoreName() +
		". A tie counts as half. Brackets hold 95% bootstrap intervals."
	for _, c := range a.comparisons {
		task := c.task
		if task == "" {
			task = fmt.Sprintf("Mean of %d tasks", c.tasks)
		}
		t.rows = append(t.rows, []string{task, c.x, c.y, withInterval(c.Estimate, fixed(2))})
	}
	return t
}

func stepRange(steps []int64) string {
	least := format.Compact(float64(slices.Min(steps)))
	most := format.Compact(float64(slices.Max(steps)))
	if least == most {
		return least
	}
	return least + " to " + most
}

func withInterval(e estimate.Estimate, number func(float64) string) string {
	switch {
	case math.IsNaN(e.Value):
		return ""
	case e.HasInterval():
		return fmt.Sprintf("%s [%s, %s]", number(e.Value), number(e.Low), number(e.High))
	}
	return number(e.Value)
}

// numberFormat gives a task's numbers the same decimals: enough for three digits of its smallest mean,
// but no more than for five of its largest.
func numberFormat(t *taskResults) func(float64) string {
	least, most := math.Inf(1), 0.0
	for _, r := range t.scoredResults() {
		if size := math.Abs(r.mean.Value); size > 0 {
			least = min(least, size)
			most = max(most, size)
		}
	}
	switch {
	case most == 0:
		return fixed(2)
	case most < 1e-3 || most >= 1e7:
		return func(x float64) string { return strconv.FormatFloat(x, 'e', 2, 64) }
	}
	decimals := min(2-math.Floor(math.Log10(least)), 4-math.Floor(math.Log10(most)))
	return fixed(max(int(decimals), 0))
}

func fixed(decimals int) func(float64) string {
	return func(x float64) string {
		text := strconv.FormatFloat(x, 'f', decimals, 64)
		if strings.Trim(text, "-0.") == "" {
			return strings.TrimPrefix(text, "-")
		}
		return text
	}
}
