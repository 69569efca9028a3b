package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
	"github.com/ppotui/ppotui/train/session"
)

type lsOptions struct {
	Dirs []string `arg:"positional" placeholder:"DIR"`
	JSON bool     `arg:"--json"`
}

func (lsOptions) help() flagHelp {
	return flagHelp{"json": "Print one object a run, as ctl status does"}
}

func (a app) ls(c command, args []string) error {
	var o lsOptions
	if err := parse(a, c, args, &o, nil); err != nil {
		return err
	}
	var runs []string
	if len(o.Dirs) == 0 {
		runs = rundir.Known()
	}
	for _, dir := range o.Dirs {
		if _, err := os.Stat(dir); err != nil {
			return usage.Errorf("listing runs: %w", err)
		}
		runs = append(runs, rundir.Under(dir)...)
	}
	if len(runs) == 0 && !o.JSON {
		_, err := fmt.Fprintln(a.stdout, "no runs; start one with ppotui --env ID")
		return err
	}
	slices.SortStableFunc(runs, func(a, b string) int { return rundir.Modified(a).Compare(rundir.Modified(b)) })

	lastOf := map[string]string{} // Each study is listed in place of its latest run.
	for _, dir := range runs {
		if study, found := supervisor.Owner(dir); found {
			lastOf[study] = dir
		}
	}

	const scoreColumn = 4
	table := format.Table{Columns: []format.Column{
		{Title: "RUN", Overflow: format.Elide, MinWidth: 24, Priority: 1},
		{Title: "ENV"},
		{Title: "STATE", Priority: 5},
		{Title: "PROGRESS", Priority: 3},
		{Title: "RETURN", Priority: 4},
		{Title: "AGE", Priority: 2},
	}}
	for _, dir := range runs {
		if study, found := supervisor.Owner(dir); found && !o.JSON && !o.looksInside(study) {
			if lastOf[study] == dir {
				a.listStudy(&table, study, rundir.Modified(dir))
			}
			continue
		}
		run, err := session.Status(dir)
		switch {
		case err != nil:
			a.warn(err.Error())
		case o.JSON:
			if err := a.printJSON(newStatusObject(dir, run)); err != nil {
				return err
			}
		default:
			s := run.Status
			if s.Timeline.Now.SelfPlay {
				table.Columns[scoreColumn].Title = "RETURN OR RATING"
			}
			last := s.Timeline.Now.LastStep()
			progress := fmt.Sprintf("%.0f%% of %s", format.Percent(s.Step, last), format.Compact(float64(last)))
			table.Add(format.ShellPath(dir), s.Timeline.Now.ShortEnv(), listedState(s),
				progress, listedScore(s), format.Age(time.Since(rundir.Modified(dir))))
		}
	}
	if o.JSON {
		return nil
	}
	return table.Print(a.stdout)
}

// looksInside reports whether the user has named a study, or something in it, and so wants its runs.
func (o *lsOptions) looksInside(study string) bool {
	return slices.ContainsFunc(o.Dirs, func(dir string) bool {
		inside, err := filepath.Rel(study, dir)
		return err == nil && filepath.IsLocal(inside)
	})
}

func (a app) listStudy(table *format.Table, dir string, modified time.Time) {
	s, err := observeStudy(dir)
	if err != nil {
		a.warn(err.Error())
		return
	}
	summary := s.summary()
	state := string(summary.state)
	if summary.state == protocol.Training {
		state = liveOn(supervisor.ProcessOf(dir).Host)
	}
	table.Add(format.ShellPath(dir), summary.env, state, summary.progress,
		format.Number(summary.bestReturn), format.Age(time.Since(modified)))
}

// liveOn takes "" for this host.
func liveOn(host string) string {
	if host == "" {
		return "live"
	}
	return "live on " + format.Printable(host)
}

// listedScore is the recent return, or in self-play the rating and the recent wins, draws and losses.
func listedScore(s *protocol.Status) string {
	if !s.Timeline.Now.SelfPlay {
		return format.Number(s.Return)
	}
	score := format.Rating(s.SelfPlay.Get(protocol.TagRating))
	if rates := s.SelfPlay.Rates(protocol.SelfPlayGroup); rates.AreKnown() {
		score += " W/D/L " + rates.Brief()
	}
	return score
}

func listedState(s *protocol.Status) string {
	if !s.State.Live() {
		return string(s.State)
	}
	state := liveOn(s.Host)
	switch {
	case s.State == protocol.Paused:
		state += ", paused"
	case s.Progress != nil:
		state += ", " + string(s.Progress.Activity)
	}
	return state
}
