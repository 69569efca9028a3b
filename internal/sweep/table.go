package sweep

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
)

const method = `A run's score is its final policy's mean evaluation return. Ranks go by the mean
over seeds, and a combination that lacks a seed comes after those that have all.
IQM is the mean without the lowest and the highest quarter. The interval is
Student's t for the mean.
`

// Table returns the ranked combinations for a screen, under a heading for each
// environment. The scores come before the values, which a narrow one may cut off.
func (p *Progress) Table() string { return p.tables(true) }

func (p *Progress) tables(scoresFirst bool) string {
	var tables []string
	for _, rows := range p.rankings() {
		tables = append(tables, p.table(rows, scoresFirst))
	}
	return strings.Join(tables, "\n")
}

func (p *Progress) table(rows []row, scoresFirst bool) string {
	var lines [][]string
	line := func(rank string, values, scores []string, seeds string) {
		left, right := p.Plan.leading("", values)[1:], scores
		if scoresFirst {
			left, right = right, left
		}
		cells := slices.Concat([]string{rank}, left, right, []string{seeds})
		for i, cell := range cells {
			cells[i] = format.Printable(cell)
		}
		lines = append(lines, cells)
	}
	var names []string
	for _, v := range p.Plan.Variables {
		names = append(names, v.Name)
	}
	line("RANK", names, []string{"MEAN", "IQM", "95% INTERVAL"}, "SEEDS")
	untold := 0 // A large sweep that stops early has thousands.
	for _, r := range rows {
		if len(r.missing) == len(p.Plan.Seeds) {
			untold++
			continue
		}
		rank, interval := "-", "-"
		if r.rank > 0 {
			rank = strconv.Itoa(r.rank)
		}
		if !math.IsNaN(r.low) {
			interval = format.Number(r.low) + " to " + format.Number(r.high)
		}
		seeds := fmt.Sprintf("%d of %d", r.n, len(p.Plan.Seeds)) + someSeeds("failed", r.failed) + someSeeds("missing", r.missing) + someSeeds("edited", r.edited)
		line(rank, r.Values, []string{format.Number(r.mean), format.Number(r.iqm), interval}, seeds)
	}
	text := format.Printable(rows[0].config.Env) + "\n" + format.Table(lines)
	if untold > 0 {
		text += "no result yet for " + format.Plural(untold, "combination") + "\n"
	}
	return text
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
func (p *Progress) Report() string {
	const mostFailures = 10
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n%s", p.tables(false), method)

	failures := 0
	for i := range p.Runs {
		if r := &p.Runs[i]; r.State == Failed && failures < mostFailures {
			if failures++; failures == 1 {
				b.WriteByte('\n')
			}
			fmt.Fprintln(&b, r)
		}
	}
	if more := p.Count(Failed) - failures; more > 0 {
		fmt.Fprintf(&b, "and %d more, which %s lists\n", more, runsFile)
	}

	for _, rows := range p.rankings() {
		if best := &rows[0]; best.n > 0 && len(rows) > 1 {
			title := "best"
			if p.State() == Stopped || !best.complete() {
				title = "best so far"
			}
			fmt.Fprintf(&b, "\n%s on %s:\n  %s\n", title, format.Printable(best.config.Env), best.Command())
		}
	}

	dir := format.ShellPath(p.Dir)
	fmt.Fprintf(&b, "\n%d of %s finished; the results are in %s and %s\n\n  ppotui watch %s\n",
		p.Count(Finished), format.Plural(len(p.Runs), "run"), format.ShellPath(filepath.Join(p.Dir, summaryFile)), runsFile, dir)
	if p.State() != Finished {
		fmt.Fprintf(&b, "  ppotui sweep %s    # go on with the rest\n", dir)
	}
	return b.String()
}
