package tune

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/rundir"
)

const (
	bestFile   = "best.yaml"
	trialsFile = "trials.csv"
)

// storeResults writes the trials so far, and the best settings if there are any.
func (t *Tuning) storeResults() error {
	p := t.Progress()
	trialsErr := t.writeFile(trialsFile, format.CSV(p.trialRecords()))
	r := p.result()
	if r.verdict == noResult {
		return trialsErr
	}
	contents, err := p.Plan.configFile(r.standings[0].values, r.String())
	if err == nil {
		err = t.writeFile(bestFile, contents)
	}
	return cmp.Or(err, trialsErr)
}

// bestPath returns the file that holds a result's settings, or "" if no pass has ended to write it.
func (p *Progress) bestPath(r *result) string {
	if r.verdict == noResult || p.Training {
		return ""
	}
	return filepath.Join(p.Dir, bestFile)
}

// configFile returns every setting of the baseline with some values, at its full length and under
// a remark. It has no seed, and a placeholder for each credential.
func (p *Plan) configFile(values []string, remark string) ([]byte, error) {
	config, err := p.configWith(values)
	if err != nil {
		return nil, err
	}
	config.Contract = "" // A new run works it out.

	var text strings.Builder
	for _, comment := range []string{remark, p.lengthRemark()} {
		if comment != "" {
			fmt.Fprintf(&text, "# %s\n", format.Printable(comment))
		}
	}
	if changed := p.differences(values); changed != "" {
		fmt.Fprintf(&text, "# It differs from the baseline in %s\n", format.Printable(changed))
	}
	text.WriteString(rundir.WholeHeading + "\n")
	for line := range strings.Lines(string(config.YAML())) {
		if !strings.HasPrefix(line, settings.Seed+":") {
			text.WriteString(line)
		}
	}
	return []byte(text.String()), nil
}

// lengthRemark says that the runs were shortened, or is "" if they were not.
func (p *Plan) lengthRemark() string {
	if p.Steps >= p.baseline.TotalTimesteps {
		return ""
	}
	return fmt.Sprintf("To fit the budget, runs had %s of the %s steps. The ranking may differ at the full length.",
		format.Compact(float64(p.Steps)), format.Compact(float64(p.baseline.TotalTimesteps)))
}

func (p *Progress) trialRecords() [][]string {
	heading := []string{"trial", "state", "score", "return", "step", "seconds", "seed", "dir", "error"}
	for _, axis := range p.Plan.axes {
		heading = append(heading, axis.Key())
	}
	records := [][]string{heading}
	for _, t := range p.Trials {
		record := []string{
			fmt.Sprint(t.Number), string(t.State), format.Exact(p.score(&t.Outcome)),
			format.Exact(t.Evaluation.Get(protocol.TagEvalReturn)), fmt.Sprint(t.Step),
			fmt.Sprintf("%.3f", t.Time.Seconds()), fmt.Sprint(t.Seed), trialPath(t.Number), t.Error,
		}
		records = append(records, append(record, t.Values...))
	}
	return records
}
