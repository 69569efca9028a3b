package tune

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/cli/internal/estimate"
	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
)

// Table returns the finalists and the ranked trials, for a screen that scrolls both ways.
func (p *Progress) Table() string {
	var text string
	if r := p.result(); r.seeds > 0 {
		text = p.standingsTable(&r, 0) + "\n"
	}
	table := format.Table{Columns: []format.Column{{Title: "TRIAL"}, {Title: "SCORE"}, {Title: "TIME"}}}
	for _, axis := range p.Plan.axes {
		table.Columns = append(table.Columns, format.Column{Title: axis.Key()})
	}
	ranked := p.ranked()
	for _, t := range ranked {
		table.Add(append([]string{t.name(), format.Number(p.score(&t.Outcome)), clock(t.Time)}, t.Values...)...)
	}
	if len(ranked) == 0 {
		return text + "no trial has finished yet\n"
	}
	return text + p.title("each on one seed") + table.Render(0)
}

func (p *Progress) title(seeds string) string {
	title := fmt.Sprintf("%s, %s of %s steps", p.Plan.Env(), seeds, format.Compact(float64(p.Plan.Steps)))
	if !p.Plan.RankBy.IsZero() {
		title += ", by " + p.Plan.RankBy.String()
	}
	return format.Printable(title) + "\n"
}

// standingsTable has a column for each finalist, the best first. On a narrow terminal the last ones go.
func (p *Progress) standingsTable(r *result, width int) string {
	table := format.Table{Columns: []format.Column{{Priority: 2}}}
	for _, s := range r.standings {
		column := format.Column{Title: s.name}
		if s.name == baselineName {
			column.Priority = 1
		}
		table.Columns = append(table.Columns, column)
	}
	addRow := func(title string, cell func(s *standing) string) {
		cells := []string{title}
		for i := range r.standings {
			cells = append(cells, cell(&r.standings[i]))
		}
		table.Add(cells...)
	}
	addRow("MEAN", func(s *standing) string { return format.Number(s.mean) })
	addRow("95% +/-", func(s *standing) string { return format.Number(estimate.MeanMargin(s.scores)) })
	if p.Plan.RankBy.Tag() != protocol.TagEvalReturn {
		addRow("RETURN", func(s *standing) string { return format.Number(s.meanReturn) })
	}
	if slices.ContainsFunc(r.standings, func(s standing) bool { return s.lacking > 0 }) {
		addRow("FAILED", func(s *standing) string { return fmt.Sprint(s.lacking) })
	}
	for i, axis := range p.Plan.axes {
		addRow(axis.Key(), func(s *standing) string { return s.values[i] })
	}
	return p.title("on "+format.Plural(r.seeds, "fresh seed")) + table.Render(width)
}

// Report returns the lines that end a tuning: the finalists, the verdict, and what to type next.
// The table fits a width, unless that is 0.
func (p *Progress) Report(width int) string {
	var b strings.Builder
	r := p.result()
	if r.seeds > 0 {
		fmt.Fprintln(&b, p.standingsTable(&r, width))
	}
	fmt.Fprintln(&b, &r)
	if remark := p.Plan.lengthRemark(); remark != "" && r.verdict != noResult {
		fmt.Fprintln(&b, remark)
	}

	fmt.Fprintf(&b, "\n%s of %s spent on %s", clock(p.Spent), clock(p.Plan.Budget), format.Plural(len(p.Trials), "trial"))
	separator := ": "
	for _, state := range []sweep.State{sweep.Finished, Pruned, TimedOut, sweep.Failed, sweep.Stopped} {
		if n := p.countTrials(state); n > 0 {
			fmt.Fprintf(&b, "%s%d %s", separator, n, state)
			separator = ", "
		}
	}
	b.WriteString("\n\n")
	if best := p.bestPath(&r); best != "" {
		fmt.Fprintf(&b, "  ppotui --config %s\n", format.ShellPath(best))
	}
	if r.verdict == ahead && p.Phase == Done {
		fmt.Fprintf(&b, "  ppotui sweep %s --seeds %d    # compare them on more seeds\n",
			format.ShellPath(p.ConfirmationDir()), max(2*len(p.Finalists[0].Runs), mostSeeds))
	}
	if p.Phase != Done {
		fmt.Fprintf(&b, "  ppotui tune %s    # go on with the rest\n", format.ShellPath(p.Dir))
	}
	return b.String()
}

// Warnings returns what a reader of the results should know.
func (p *Progress) Warnings() (lines []string) {
	if failure := p.Failure(); failure != "" {
		lines = append(lines, fmt.Sprintf("%s failed; the latest: %s", format.Plural(p.Count(sweep.Failed), "run"), failure))
	}
	ranked := p.ranked()
	if len(ranked) > 2 && p.score(&ranked[0].Outcome) == p.score(&ranked[len(ranked)-1].Outcome) {
		lines = append(lines, fmt.Sprintf("every trial scored %s, so the score cannot tell settings apart at %s steps; "+
			"try another length or --rank-by", format.Number(p.score(&ranked[0].Outcome)), format.Count(p.Plan.Steps)))
	}
	return lines
}

// Failure says why the latest run that failed did, or is "".
func (p *Progress) Failure() (text string) {
	for _, t := range p.Trials {
		if t.State == sweep.Failed {
			text = t.name() + " " + p.outcome(&t.Outcome)
		}
	}
	for _, f := range p.Finalists {
		for _, run := range f.Runs {
			if run.State == sweep.Failed {
				text = fmt.Sprintf("%s on seed %d %s", f.Name, run.Seed, p.outcome(&run))
			}
		}
	}
	return text
}

// outcome says what has become of a run.
func (p *Progress) outcome(o *Outcome) string {
	switch {
	case o.State == sweep.Failed:
		return "failed: " + format.Printable(o.Error)
	case o.State != sweep.Finished:
		return fmt.Sprintf("%s at step %s", o.State, format.Count(o.Step))
	case math.IsNaN(p.score(o)):
		return "finished without a score"
	}
	return "scored " + format.Number(p.score(o))
}
