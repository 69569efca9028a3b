package tune

import (
	"fmt"

	"github.com/ppotui/ppotui/cli/internal/estimate"
	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
)

// Console prints a tuning's course, as lines for people or as JSON lines. Each
// method returns the writer's error.
type Console struct {
	supervisor.Printer

	// told holds the runs whose end has been printed, or came before this pass.
	told map[runKey]bool
}

// runKey is a trial, or a finalist's run.
type runKey struct {
	name string
	seed int64
}

// Preview lists a plan's space.
func (c *Console) Preview(p *Plan) error {
	return c.Print(p.preview(), struct {
		Space    []string          `json:"space"`
		Baseline map[string]string `json:"baseline"`
	}{p.Space, p.valuesByName(p.baselineValues())})
}

// Start tells what is about to be trained.
func (c *Console) Start(p *Progress, jobs int) error {
	c.told = map[runKey]bool{}
	for _, run := range p.endedRuns() {
		c.told[runKey{run.Name, run.Seed}] = true
	}
	text := fmt.Sprintf("writing to %s\nsearching %s for %s, with trials of %s steps (about %s), %d at a time\n",
		format.Printable(p.Dir), format.Plural(len(p.Plan.axes), "setting"), clock(max(p.Plan.Budget-p.Spent, 0)),
		format.Count(p.Plan.Steps), clock(p.Plan.Expected), jobs)
	return c.Print(text, p.object("start"))
}

// Update tells of the runs that have ended since the last call.
func (c *Console) Update(p *Progress) error {
	for _, run := range p.endedRuns() {
		key := runKey{run.Name, run.Seed}
		if c.told[key] {
			continue
		}
		c.told[key] = true
		if err := c.Print(fmt.Sprintf("[%s] %s\n", format.Clock(p.Spent), run.text), run); err != nil {
			return err
		}
	}
	return nil
}

// Done tells the results.
func (c *Console) Done(p *Progress) error {
	text := p.Report(format.TerminalWidth(c.Out))
	if c.told != nil {
		text = "\n" + text
	}
	return c.Print(text, p.doneObject("done"))
}

type runObject struct {
	Event  string            `json:"event"`
	Name   string            `json:"name"`
	Values map[string]string `json:"values"`
	Seed   int64             `json:"seed"`
	State  sweep.State       `json:"state"`
	Step   int64             `json:"step"`
	Return format.Figure     `json:"return"`
	Score  format.Figure     `json:"score"`
	Error  string            `json:"error,omitempty"`
	// text is the line for people.
	text string
}

// endedRuns returns those that no later pass goes on with.
func (p *Progress) endedRuns() (runs []runObject) {
	add := func(event, name string, values []string, o *Outcome, text string) {
		if o.State.Ended() && o.State != sweep.Stopped {
			runs = append(runs, runObject{
				Event: event, Name: name, Values: p.Plan.valuesByName(values), Seed: o.Seed, State: o.State, Step: o.Step,
				Return: format.Figure(o.Evaluation.Get(protocol.TagEvalReturn)), Score: format.Figure(p.score(o)),
				Error: o.Error, text: text,
			})
		}
	}
	for _, t := range p.Trials {
		text := t.name() + " " + p.outcome(&t.Outcome)
		if changed := p.Plan.differences(t.Values); changed != "" && t.State == sweep.Finished {
			text += " with " + changed
		}
		add("trial", t.name(), t.Values, &t.Outcome, text)
	}
	for _, f := range p.Finalists {
		for _, run := range f.Runs {
			add("confirmation", f.Name, f.Values, &run, fmt.Sprintf("%s on seed %d %s", f.Name, run.Seed, p.outcome(&run)))
		}
	}
	return runs
}

func (p *Plan) valuesByName(values []string) map[string]string {
	named := map[string]string{}
	for i, axis := range p.axes {
		named[axis.Key()] = values[i]
	}
	return named
}

type progressObject struct {
	Event  string  `json:"event"`
	Dir    string  `json:"tune_dir"`
	Phase  Phase   `json:"phase"`
	Budget float64 `json:"budget_seconds"`
	Spent  float64 `json:"spent_seconds"`
	Steps  int64   `json:"steps"`
	Trials int     `json:"trials"`
	Pruned int     `json:"pruned"`
	Failed int     `json:"failed"`
}

func (p *Progress) object(event string) progressObject {
	return progressObject{
		Event: event, Dir: p.Dir, Phase: p.Phase, Budget: p.Plan.Budget.Seconds(), Spent: p.Spent.Seconds(),
		Steps: p.Plan.Steps, Trials: len(p.Trials), Pruned: p.countTrials(Pruned), Failed: p.countTrials(sweep.Failed),
	}
}

type standingObject struct {
	Name   string            `json:"name"`
	Values map[string]string `json:"values"`
	Mean   format.Figure     `json:"mean"`
	Margin format.Figure     `json:"ci95_margin"`
	Return format.Figure     `json:"return"`
	Scores []float64         `json:"scores"`
	Failed int               `json:"failed"`
}

type doneObject struct {
	progressObject
	State    protocol.State   `json:"state"`
	RankedBy sweep.Measure    `json:"ranked_by"`
	Verdict  verdict          `json:"verdict"`
	Lead     format.Figure    `json:"lead"`
	Margin   format.Figure    `json:"lead_margin"`
	Config   string           `json:"config,omitempty"`
	Table    []standingObject `json:"table"`
}

func (p *Progress) doneObject(event string) doneObject {
	r := p.result()
	object := doneObject{
		progressObject: p.object(event), State: p.Standing(), RankedBy: p.Plan.RankBy,
		Verdict: r.verdict, Lead: format.Figure(r.lead), Margin: format.Figure(r.margin),
		Config: p.bestPath(&r), Table: []standingObject{},
	}
	for _, s := range r.standings {
		object.Table = append(object.Table, standingObject{
			Name: s.name, Values: p.Plan.valuesByName(s.values), Mean: format.Figure(s.mean),
			Margin: format.Figure(estimate.MeanMargin(s.scores)), Return: format.Figure(s.meanReturn),
			Scores: append([]float64{}, s.scores...), Failed: s.lacking,
		})
	}
	return object
}

// StatusObject returns what `ctl status` prints as JSON.
func (p *Progress) StatusObject() any {
	return struct {
		doneObject
		supervisor.Process
	}{p.doneObject("status"), supervisor.ProcessOf(p.Dir)}
}
