package sweep

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
)

const statistics = `Ranks go by the mean over seeds, and a combination that lacks a seed comes after
those that have all. IQM is the mean without the lowest and the highest quarter.
The interval is Student's t for the mean.
`

// mostStatColumns is how many of the environment's statistics a table has room for.
const mostStatColumns = 4

// layout says how a table is shown.
type layout struct {
	// scoresFirst puts the scores before the variables' values.
	scoresFirst bool
	// width is a terminal's, or 0 for no limit.
	width int
}

// Table returns the ranked combinations for a screen, under a heading for each group.
// It is not fitted, since the screen scrolls sideways; that is why the scores come first.
func (p *Progress) Table() string { return p.tables(p.groups(), layout{scoresFirst: true}) }

// tables gives each group a table, except that an environment's lone variants
// share one, in which nothing is ranked.
func (p *Progress) tables(groups []group, l layout) string {
	var sections []group
	for _, g := range groups {
		if !g.isLone() {
			sections = append(sections, g)
			continue
		}
		title := g.env + ", not ranked"
		at := slices.IndexFunc(sections, func(section group) bool { return section.name == title })
		if at < 0 {
			at = len(sections)
			sections = append(sections, group{env: g.env, name: title})
		}
		sections[at].rows = append(sections[at].rows, g.rows[0])
	}

	var tables []string
	stats := p.stats()
	for _, section := range sections {
		title := section.name
		if !p.Plan.RankBy.IsZero() {
			title += ", by " + p.Plan.RankBy.String()
		}
		tables = append(tables, format.Printable(title)+"\n"+p.table(section.rows, stats, l))
	}
	if p.Plan.splitsEnvs() {
		tables = append(tables, p.Plan.splitAdvice(stats))
	}
	return strings.Join(tables, "\n")
}

// splitAdvice says why an environment has no one winner, and how to get one.
func (p *Plan) splitAdvice(stats []string) string {
	const mostListed = 12 // The CSV files have them all.
	stats = stats[:min(len(stats), mostListed)]
	unlike := format.Printable(strings.Join(p.unlike, ", "))
	measures := format.Printable(strings.Join(slices.Concat(stats, []string{protocol.TagEvalLength}), ", "))
	return "Returns do not compare across " + unlike + ", so there is no winner overall.\n" +
		"For one, add --rank-by with a figure that means the same throughout:\n" +
		"  " + measures + "\n" +
		"  " + protocol.TagEvalReturn + ", only if the task and its reward are the same\n"
}

// column is a figure that a table shows beside the score.
type column struct{ title, tag string }

// otherFigures returns what helps to judge rows whose score is not the whole story.
func (p *Progress) otherFigures(rows []row, stats []string) (columns []column) {
	ranked := p.Plan.RankBy.Tag()
	wanted := []column{
		{"RETURN", protocol.TagEvalReturn}, {"SUCCESS", protocol.TagEvalSuccess},
		{"WINS", protocol.EvalGroup + protocol.WinRate}, {"LOSSES", protocol.EvalGroup + protocol.LossRate},
	}
	if ranked == protocol.TagEvalReturn && rows[0].variant != "" {
		for _, name := range stats {
			if name != protocol.TagSuccess {
				wanted = append(wanted, column{name, evalPrefix + name})
			}
		}
	}
	for _, c := range wanted {
		known := slices.ContainsFunc(rows, func(r row) bool { return isFinite(r.meanOf(c.tag)) })
		if known && c.tag != ranked && len(columns) < mostStatColumns {
			columns = append(columns, c)
		}
	}
	return columns
}

// arrange puts the parts of a table's row, or its columns, in a layout's order.
func arrange[T any](l layout, rank T, values, scores []T, seeds T) []T {
	if l.scoresFirst {
		return slices.Concat([]T{rank}, scores, values, []T{seeds})
	}
	return slices.Concat([]T{rank}, values, scores, []T{seeds})
}

// columns returns a table's columns. On a narrow terminal the seeds and the values wrap, and
// the lesser figures go. The rank and the mean are too short to wrap, and are the last to go.
func (p *Plan) columns(others []column, withSteps bool, l layout) []format.Column {
	var values []format.Column
	for _, v := range p.Variables {
		if v.Key() != settings.Env {
			values = append(values, format.Column{Title: v.Name, Overflow: format.Wrap, Priority: 1})
		}
	}
	if withSteps {
		values = append(values, format.Column{Title: "STEPS", Overflow: format.Wrap, Priority: 1})
	}
	scores := []format.Column{
		{Title: "MEAN", Overflow: format.Wrap, Priority: 6},
		{Title: "IQM", Priority: 2},
		{Title: "95% INTERVAL", Priority: 4},
	}
	for _, other := range others {
		scores = append(scores, format.Column{Title: other.title, Priority: 3})
	}
	rank := format.Column{Title: "RANK", Overflow: format.Wrap, Priority: 5}
	return arrange(l, rank, values, scores, format.Column{Title: "SEEDS", Overflow: format.Wrap})
}

func (p *Progress) table(rows []row, stats []string, l layout) string {
	others := p.otherFigures(rows, stats)
	withSteps := len(p.Plan.unplannedLengths(rows[0].config.Env)) > 0
	table := format.Table{Columns: p.Plan.columns(others, withSteps, l)}
	withoutResult := 0 // A large sweep that stops early has thousands.
	for _, r := range rows {
		if len(r.missing) == len(p.Plan.Seeds) {
			withoutResult++
			continue
		}
		rank, interval := "-", "-"
		if r.rank > 0 {
			rank = strconv.Itoa(r.rank)
		}
		if !math.IsNaN(r.low) {
			interval = format.Number(r.low) + " to " + format.Number(r.high)
		}
		scores := []string{format.Number(r.mean), format.Number(r.iqm), interval}
		for _, other := range others {
			scores = append(scores, format.Number(r.meanOf(other.tag)))
		}
		seeds := fmt.Sprintf("%d of %d", r.n, len(p.Plan.Seeds))
		seeds += someSeeds("failed", r.failed) + someSeeds("missing", r.missing)
		seeds += someSeeds("unscored", r.unscored) + someSeeds("edited", r.edited)
		values := p.Plan.withoutEnv(r.Values)
		if withSteps {
			values = append(values, format.Compact(float64(r.TotalTimesteps())))
		}
		table.Add(arrange(l, rank, values, scores, seeds)...)
	}
	text := table.Render(l.width)
	if withoutResult > 0 {
		text += "no result yet for " + format.Plural(withoutResult, "combination") + "\n"
	}
	return text
}

// method says what a run's score is, and what the table makes of the scores.
func (m Measure) method() string {
	if m.IsZero() {
		return "A run's score is its final policy's mean evaluation return.\n" + statistics
	}
	better := "more"
	if m.lowestFirst {
		better = "less"
	}
	name := format.Printable(m.name)
	return fmt.Sprintf("A run's score is %s in its final evaluation, and %s is better.\n%s", name, better, statistics)
}

// someSeeds lists the first few seeds under a title, or is "" if there are none.
func someSeeds(title string, seeds []int64) string {
	const most = 5
	switch {
	case len(seeds) == 0:
		return ""
	case len(seeds) > most:
		return fmt.Sprintf("; %s: %s and %d more", title, joinSeeds(seeds[:most]), len(seeds)-most)
	}
	return "; " + title + ": " + joinSeeds(seeds)
}

func joinSeeds(seeds []int64) string { return strings.Trim(fmt.Sprint(seeds), "[]") }

// Report returns the lines that end a sweep: the table, what failed, and what to type next.
// The table fits a width, unless that is 0.
func (p *Progress) Report(width int) string {
	const mostFailures = 10
	var b strings.Builder
	groups := p.groups()
	fmt.Fprintf(&b, "%s\n%s", p.tables(groups, layout{width: width}), p.Plan.RankBy.method())

	failures := 0
	for i := range p.Runs {
		if r := &p.Runs[i]; r.State == Failed && failures < mostFailures {
			failures++
			if failures == 1 {
				b.WriteByte('\n')
			}
			fmt.Fprintln(&b, r)
		}
	}
	if more := p.Count(Failed) - failures; more > 0 {
		fmt.Fprintf(&b, "and %d more, which %s lists\n", more, runsFile)
	}

	for _, g := range groups {
		if best := &g.rows[0]; best.rank > 0 && len(g.rows) > 1 {
			title := "best"
			if p.State() == Stopped || !best.complete() {
				title = "best so far"
			}
			fmt.Fprintf(&b, "\n%s on %s:\n  %s\n", title, format.Printable(g.name), best.Command())
		}
	}

	dir := format.ShellPath(p.Dir)
	summary := format.ShellPath(filepath.Join(p.Dir, summaryFile))
	fmt.Fprintf(&b, "\n%d of %s finished; ", p.Count(Finished), format.Plural(len(p.Runs), "run"))
	fmt.Fprintf(&b, "the results are in %s and %s\n\n  ppotui watch %s\n", summary, runsFile, dir)
	if p.State() != Finished {
		fmt.Fprintf(&b, "  ppotui sweep %s    # go on with the rest\n", dir)
	}
	return b.String()
}
