package tune

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/cli/internal/tune/strategy"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

// fileFormat rises with any change that an older ppotui would misread.
const fileFormat = 1

// Phase is how far a tuning has come.
type Phase string

// The phases, in order.
const (
	Searching  Phase = "searching"
	Confirming Phase = "confirming"
	Done       Phase = "done"
)

// A trial has the states of a sweep's run, or one of these. One that is stopped goes on when the tuning does.
const (
	Pruned   sweep.State = "pruned"
	TimedOut sweep.State = "timed-out"
)

// Progress is a tuning at one moment. Its directory's [rundir.TuningFile] holds the latest.
type Progress struct {
	Format int   `json:"format"`
	Plan   Plan  `json:"plan"`
	Phase  Phase `json:"phase"`
	// Spent is the wall time of all passes so far.
	Spent time.Duration `json:"spent_ns"`
	// Training is true until the latest pass has ended, and Problem says why that failed, if it did.
	Training bool   `json:"training"`
	Problem  string `json:"problem,omitempty"`
	// Trials begin with the baseline's.
	Trials []Trial `json:"trials"`
	// Round counts confirmations from 1. A larger budget begins another.
	Round int `json:"round"`
	// Finalists begin with the baseline, and are nil during the search.
	Finalists []Finalist `json:"finalists,omitempty"`

	Dir string `json:"-"`
	// Live says that a process has the tuning. Only [Read] sets it.
	Live bool `json:"-"`
}

// Outcome is how one run stands.
type Outcome struct {
	Seed  int64       `json:"seed"`
	State sweep.State `json:"state"`
	Step  int64       `json:"step"`
	// Evaluation is the final policy's, once the run has finished.
	Evaluation protocol.Metrics `json:"evaluation,omitempty"`
	Error      string           `json:"error,omitempty"`
}

// Trial is a run of the search.
type Trial struct {
	// Number counts from 1.
	Number int            `json:"number"`
	Point  strategy.Point `json:"point"`
	Values []string       `json:"values"`
	Outcome
	// Curve has the mean of the measure's training curve in each stage that has ended.
	Curve []format.Figure `json:"curve,omitempty"`
	// Time is the wall time that it has taken.
	Time time.Duration `json:"time_ns"`
}

const baselineName = "baseline"

func (t *Trial) isBaseline() bool { return t.Number == 1 }

func (t *Trial) name() string {
	if t.isBaseline() {
		return baselineName
	}
	return fmt.Sprint("trial ", t.Number)
}

// Finalist is some values that are tried again, on fresh seeds.
type Finalist struct {
	Name   string    `json:"name"`
	Values []string  `json:"values"`
	Runs   []Outcome `json:"runs"`
	// Time is how long one of its runs is expected to take.
	Time time.Duration `json:"time_ns"`
}

const trialsDir, confirmationDir = "trials", "confirm"

// trialPath is the path from the tuning's directory to a trial's.
func trialPath(number int) string { return filepath.Join(trialsDir, fmt.Sprintf("%03d", number)) }

// TrialName returns the name of the trial in a directory, or "" if that is not a tuning's trial.
func TrialName(dir string) string {
	number, err := strconv.Atoi(filepath.Base(dir))
	trials := filepath.Dir(dir)
	if err != nil || filepath.Base(trials) != trialsDir || !rundir.IsTuning(filepath.Dir(trials)) {
		return ""
	}
	trial := Trial{Number: number}
	return trial.name()
}

// ConfirmationDir returns the directory of the sweep that confirms the finalists.
func (p *Progress) ConfirmationDir() string {
	if p.Round == 1 {
		return filepath.Join(p.Dir, confirmationDir)
	}
	return filepath.Join(p.Dir, fmt.Sprintf("%s-%d", confirmationDir, p.Round))
}

// score returns a run's figure by the plan's measure, or NaN.
func (p *Progress) score(o *Outcome) float64 {
	score := o.Evaluation.Get(p.Plan.RankBy.Tag())
	if math.IsInf(score, 0) {
		return math.NaN()
	}
	return score
}

// observation returns a trial as the strategy sees it.
func (p *Progress) observation(t *Trial) strategy.Trial {
	seen := strategy.Trial{Point: t.Point, Score: p.Plan.RankBy.Merit(p.score(&t.Outcome))}
	for _, value := range t.Curve {
		seen.Curve = append(seen.Curve, p.Plan.RankBy.Merit(float64(value)))
	}
	return seen
}

func (p *Progress) observations() []strategy.Trial {
	all := make([]strategy.Trial, len(p.Trials))
	for i := range p.Trials {
		all[i] = p.observation(&p.Trials[i])
	}
	return all
}

// ranked returns the trials that have a score, the best first.
func (p *Progress) ranked() (trials []*Trial) {
	seen := p.observations()
	for i := range p.Trials {
		if !math.IsNaN(seen[i].Score) {
			trials = append(trials, &p.Trials[i])
		}
	}
	slices.SortStableFunc(trials, func(a, b *Trial) int { return strategy.Compare(seen[a.Number-1], seen[b.Number-1]) })
	return trials
}

func (p *Progress) countTrials(state sweep.State) (n int) {
	for i := range p.Trials {
		if p.Trials[i].State == state {
			n++
		}
	}
	return n
}

// Count returns how many runs are in a state, of the search and the confirmation.
func (p *Progress) Count(state sweep.State) int {
	n := p.countTrials(state)
	for _, finalist := range p.Finalists {
		for _, run := range finalist.Runs {
			if run.State == state {
				n++
			}
		}
	}
	return n
}

// Share returns how much of the budget is spent, or 1 once the tuning is done.
func (p *Progress) Share() float64 {
	if p.Phase == Done {
		return 1
	}
	return min(float64(p.Spent)/float64(p.Plan.Budget), 1)
}

// Standing returns the tuning's state, in the words for a run.
func (p *Progress) Standing() protocol.State {
	switch {
	case p.Live:
		return protocol.Training
	case p.Training:
		return protocol.Crashed
	case p.Problem != "":
		return protocol.Failed
	case p.Phase == Done:
		return protocol.Finished
	}
	return protocol.Stopped
}

// Read returns the tuning in a directory as it stands, whether or not some process is training it.
func Read(dir string) (*Progress, error) {
	live := supervisor.IsLive(dir) // It comes first, so that the file of a pass that is over is its last.
	path := filepath.Join(dir, rundir.TuningFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, usage.Errorf("reading the tuning: %w", err)
	}
	p, err := decode(data)
	if err != nil {
		return nil, usage.Errorf("%s: %w", path, err)
	}
	p.Dir = dir
	p.Live = live
	if !live {
		p.markStopped()
	}
	return p, nil
}

// markStopped corrects the runs that were running when their process was killed.
func (p *Progress) markStopped() {
	correct := func(o *Outcome) {
		if o.State == sweep.Running {
			o.State = sweep.Stopped
		}
	}
	for i := range p.Trials {
		correct(&p.Trials[i].Outcome)
	}
	for _, finalist := range p.Finalists {
		for i := range finalist.Runs {
			correct(&finalist.Runs[i])
		}
	}
}

func decode(data []byte) (*Progress, error) {
	p := new(Progress)
	err := json.Unmarshal(data, p) // A field of another type does not stop it, so the format is still read.
	if p.Format > fileFormat {
		return nil, fmt.Errorf("it has format %d, and this ppotui reads up to %d; use a newer one", p.Format, fileFormat)
	}
	if err == nil {
		err = p.restore()
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged (%w); restore it, or start a new tuning", err)
	}
	return p, nil
}

// restore checks a tuning that has been read.
func (p *Progress) restore() error {
	if p.Format < 1 || p.Round < 1 || !slices.Contains([]Phase{Searching, Confirming, Done}, p.Phase) {
		return errors.New("its format, round or phase is missing")
	}
	if err := p.Plan.restore(); err != nil {
		return err
	}
	size := len(p.Plan.axes)
	outside := func(x float64) bool { return x < 0 || x > 1 }
	for i, t := range p.Trials {
		badPoint := t.Point != nil && len(t.Point) != size || slices.ContainsFunc(t.Point, outside)
		if t.Number != i+1 || len(t.Values) != size || badPoint {
			return fmt.Errorf("trial %d does not fit the space", i+1)
		}
	}
	for i, f := range p.Finalists {
		if len(f.Values) != size || len(f.Runs) != len(p.Finalists[0].Runs) {
			return fmt.Errorf("finalist %d does not fit the space or the seeds", i+1)
		}
	}
	return nil
}
