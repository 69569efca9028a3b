package sweep

import (
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/rundir"
)

const (
	summaryFile = "summary.csv"
	runsFile    = "runs.csv"
)

// writeCSV writes the results so far: a file of combinations, and one of runs.
func (s *Sweep) writeCSV(p *Progress) error {
	if err := s.dir.Verify(); err != nil {
		return err
	}
	if err := rundir.WriteFile(filepath.Join(s.Dir(), summaryFile), format.CSV(p.summaryRecords())); err != nil {
		return err
	}
	return rundir.WriteFile(filepath.Join(s.Dir(), runsFile), format.CSV(p.runRecords()))
}

// leading returns a record's first fields: the environment, which is always
// there, and then the other variables.
func (p *Plan) leading(env string, values []string) []string {
	return append([]string{env}, p.withoutEnv(values)...)
}

// withoutEnv returns a value for each variable but the environment.
func (p *Plan) withoutEnv(values []string) (fields []string) {
	for i, v := range p.Variables {
		if v.Key() != settings.Env {
			fields = append(fields, values[i])
		}
	}
	return fields
}

func (p *Plan) heading(rest ...string) []string {
	var keys []string
	for _, v := range p.Variables {
		keys = append(keys, v.Key())
	}
	return append(p.leading(settings.Env, keys), rest...)
}

func (p *Progress) summaryRecords() [][]string {
	stats := p.stats()
	heading := p.Plan.heading(
		"rank", "mean", "iqm", "std", "ci95_low", "ci95_high", "finished", "failed_seeds", "missing_seeds", "dir", "command",
		"group", "ranked_by", "unscored_seeds", "return")
	records := [][]string{append(heading, stats...)}
	for _, g := range p.groups() {
		for _, r := range g.rows {
			rank := ""
			if r.rank > 0 {
				rank = strconv.Itoa(r.rank)
			}
			record := append(p.Plan.leading(g.env, r.Values),
				rank, format.Exact(r.mean), format.Exact(r.iqm), format.Exact(r.std), format.Exact(r.low), format.Exact(r.high),
				strconv.Itoa(len(r.runs)), joinSeeds(r.failed), joinSeeds(r.missing), r.Name, r.Command(),
				g.name, p.Plan.RankBy.String(), joinSeeds(r.unscored), format.Exact(r.meanOf(protocol.TagEvalReturn)))
			for _, name := range stats {
				record = append(record, format.Exact(r.meanOf(evalPrefix+name)))
			}
			records = append(records, record)
		}
	}
	return records
}

func (p *Progress) runRecords() [][]string {
	stats := p.stats()
	heading := p.Plan.heading("seed", "state", "return", "step", "train_seconds", "dir", "error", "score")
	records := [][]string{append(heading, stats...)}
	for i, c := range p.Plan.Combinations {
		for _, r := range p.runsOf(i) {
			record := append(p.Plan.leading(c.config.Env, c.Values),
				fmt.Sprint(r.Seed), string(r.State), format.Exact(r.finalReturn()), fmt.Sprint(r.Step),
				fmt.Sprintf("%.3f", r.Trained.Seconds()), r.Name, r.Error, format.Exact(p.score(r)))
			for _, name := range stats {
				record = append(record, format.Exact(r.evaluation.Get(evalPrefix+name)))
			}
			records = append(records, record)
		}
	}
	return records
}
