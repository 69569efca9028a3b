package sweep

import (
	"path/filepath"

	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
)

type progressObject struct {
	Event    string        `json:"event"`
	Dir      string        `json:"sweep_dir"`
	Runs     int           `json:"runs"`
	Finished int           `json:"finished"`
	Failed   int           `json:"failed"`
	Running  int           `json:"running"`
	Progress format.Figure `json:"progress"`
}

func (p *Progress) object(event string) progressObject {
	return progressObject{
		Event: event, Dir: p.Dir, Runs: len(p.Runs), Progress: format.Figure(p.Share),
		Finished: p.Count(Finished), Failed: p.Count(Failed), Running: p.Count(Running),
	}
}

type runObject struct {
	Event  string            `json:"event"`
	Dir    string            `json:"run_dir"`
	Env    string            `json:"env"`
	Values map[string]string `json:"values"`
	Seed   int64             `json:"seed"`
	State  State             `json:"state"`
	Step   int64             `json:"step"`
	Return format.Figure     `json:"return"`
	Score  format.Figure     `json:"score"`
	Error  string            `json:"error,omitempty"`
}

func (p *Progress) runObject(r *Run) runObject {
	return runObject{
		Event: "run", Dir: r.Dir, Env: r.Combination.config.Env, Values: p.Plan.values(r.Combination), Seed: r.Seed,
		State: r.State, Step: r.Step, Error: r.Error,
		Return: format.Figure(r.finalReturn()), Score: format.Figure(p.score(r)),
	}
}

type combinationObject struct {
	Env     string            `json:"env"`
	Values  map[string]string `json:"values"`
	Command string            `json:"command"`
}

func (p *Plan) object(c *Combination) combinationObject {
	return combinationObject{c.config.Env, p.values(c), c.Command()}
}

// values returns a combination's values by their variables' keys.
func (p *Plan) values(c *Combination) map[string]string {
	values := map[string]string{}
	for i, v := range p.Variables {
		values[v.Key()] = c.Values[i]
	}
	return values
}

type rowObject struct {
	Rank *int `json:"rank"`
	combinationObject
	Dir      string        `json:"dir"`
	Mean     format.Figure `json:"mean"`
	IQM      format.Figure `json:"iqm"`
	Std      format.Figure `json:"std"`
	Low      format.Figure `json:"ci95_low"`
	High     format.Figure `json:"ci95_high"`
	Finished int           `json:"finished"`
	Failed   []int64       `json:"failed_seeds"`
	Missing  []int64       `json:"missing_seeds"`
	Unscored []int64       `json:"unscored_seeds"`
	Group    string        `json:"group"`
	Return   format.Figure `json:"return"`
	// Stats holds the mean of each statistic, under env/NAME.
	Stats map[string]format.Figure `json:"stats"`
}

func (p *Progress) rowObject(r *row, group string, stats []string) rowObject {
	object := rowObject{
		combinationObject: p.Plan.object(r.Combination), Dir: filepath.Join(p.Dir, r.Name), Group: group,
		Mean: format.Figure(r.mean), IQM: format.Figure(r.iqm), Std: format.Figure(r.std),
		Low: format.Figure(r.low), High: format.Figure(r.high),
		Finished: len(r.runs), Return: format.Figure(r.meanOf(protocol.TagEvalReturn)), Stats: map[string]format.Figure{},
		// An empty list is not null.
		Failed:   append([]int64{}, r.failed...),
		Missing:  append([]int64{}, r.missing...),
		Unscored: append([]int64{}, r.unscored...),
	}
	if r.rank > 0 {
		object.Rank = &r.rank
	}
	for _, name := range stats {
		object.Stats[name] = format.Figure(r.meanOf(evalPrefix + name))
	}
	return object
}

type doneObject struct {
	progressObject
	State    protocol.State `json:"state"`
	RankedBy Measure        `json:"ranked_by"`
	Table    []rowObject    `json:"table"`
}

func (p *Progress) doneObject(event string) doneObject {
	object := doneObject{progressObject: p.object(event), State: p.Standing(), RankedBy: p.Plan.RankBy}
	stats := p.stats()
	for _, g := range p.groups() {
		for i := range g.rows {
			object.Table = append(object.Table, p.rowObject(&g.rows[i], g.name, stats))
		}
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
