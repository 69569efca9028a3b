package sweep

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/rundir"
)

const (
	summaryFile = "summary.csv"
	runsFile    = "runs.csv"
)

// WriteCSV writes the results so far: a file of combinations, and one of runs.
func (s *Sweep) WriteCSV(p *Progress) error {
	if err := s.dir.Verify(); err != nil {
		return err
	}
	if err := rundir.WriteFile(filepath.Join(s.Dir(), summaryFile), encodeCSV(p.summaryRecords())); err != nil {
		return err
	}
	return rundir.WriteFile(filepath.Join(s.Dir(), runsFile), encodeCSV(p.runRecords()))
}

// leading returns a record's first fields: the environment, which is always
// there, and then the other variables.
func (p *Plan) leading(env string, values []string) []string {
	return append([]string{env}, p.withoutEnv(values)...)
}

// withoutEnv returns a value for each variable but the environment.
func (p *Plan) withoutEnv(values []string) (fields []string) {
	for i, v := range p.Variables {
		if v.key() != settings.Env {
			fields = append(fields, values[i])
		}
	}
	return fields
}

func (p *Plan) heading(rest ...string) []string {
	var keys []string
	for _, v := range p.Variables {
		keys = append(keys, v.key())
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
				rank, figure(r.mean), figure(r.iqm), figure(r.std), figure(r.low), figure(r.high),
				strconv.Itoa(len(r.runs)), joinSeeds(r.failed), joinSeeds(r.missing), r.Name, r.Command(),
				g.name, p.Plan.RankBy.String(), joinSeeds(r.unscored), figure(r.meanOf(protocol.TagEvalReturn)))
			for _, name := range stats {
				record = append(record, figure(r.meanOf(evalPrefix+name)))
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
				fmt.Sprint(r.Seed), string(r.State), figure(r.finalReturn()), fmt.Sprint(r.Step),
				fmt.Sprintf("%.3f", r.Trained.Seconds()), r.Name, r.Error, figure(p.score(r)))
			for _, name := range stats {
				record = append(record, figure(r.evaluation.Get(evalPrefix+name)))
			}
			records = append(records, record)
		}
	}
	return records
}

// figure writes a number in full, and nothing for one that is not finite.
func figure(x float64) string {
	if !isFinite(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

var plainNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

// encodeCSV puts an apostrophe before any text that a spreadsheet would run as a formula.
func encodeCSV(records [][]string) []byte {
	for _, record := range records {
		for i, field := range record {
			field = strings.TrimSpace(format.Printable(field))
			if strings.IndexAny(field, "=+-@") == 0 && !plainNumber.MatchString(field) {
				field = "'" + field
			}
			record[i] = field
		}
	}
	var b bytes.Buffer
	_ = csv.NewWriter(&b).WriteAll(records) // A buffer takes everything.
	return b.Bytes()
}
