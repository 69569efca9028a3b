package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

type lsOptions struct {
	Dirs []string `arg:"positional" placeholder:"DIR"`
	JSON bool     `arg:"--json" help:"Print one object a run, as ctl status does"`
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

	var rows [][]string
	if !o.JSON {
		rows = append(rows, []string{"RUN", "ENV", "STATE", "PROGRESS", "RETURN", "AGE"})
	}
	for _, dir := range runs {
		run, err := glance(dir)
		switch {
		case err != nil:
			a.warn(err.Error())
		case o.JSON:
			if err := json.NewEncoder(a.stdout).Encode(newStatusObject(dir, run)); err != nil {
				return err
			}
		default:
			s := run.Status
			last := s.Timeline.Now.LastStep()
			progress := fmt.Sprintf("%.0f%% of %s", format.Percent(s.Step, last), format.Compact(float64(last)))
			rows = append(rows, []string{format.ShellPath(dir), format.Printable(s.Timeline.Now.Env), listedState(s),
				progress, format.Number(s.Return), format.Age(time.Since(rundir.Modified(dir)))})
		}
	}
	_, err := fmt.Fprint(a.stdout, format.Table(rows))
	return err
}

func listedState(s *protocol.Status) string {
	if !s.State.Live() {
		return string(s.State)
	}
	state := "live"
	if s.Host != "" {
		state += " on " + format.Printable(s.Host)
	}
	if s.State == protocol.Paused {
		state += ", paused"
	}
	return state
}
