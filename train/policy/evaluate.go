package policy

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
)

// EvalOptions say how to evaluate.
type EvalOptions struct {
	Episodes   int
	Seed       int64
	Stochastic bool
	// Limit, unless it is 0, cuts the episodes of an open-ended task at that step.
	// MostCut, unless it is 0, ends the evaluation when so many have been cut.
	Limit, MostCut int
	// Step, if not nil, is called in place of [Player.Act], and must call it.
	Step func(episode int, player *Player) error
}

// Evaluation is the raw return and the length of each episode. A team's return is
// its agents' mean.
type Evaluation struct {
	Returns []float64
	Lengths []int
	// Cut counts the episodes that the evaluation cut short of the task's own end, at step CutAt.
	Cut, CutAt int
	// Stats holds the means of the environment's own statistics, by name.
	Stats protocol.Metrics
	// Agents holds each agent's mean return and statistics by tag, if there are several.
	Agents protocol.Metrics
}

// newPlayerFor returns a player that acts as some options say.
func (p *Policy) newPlayerFor(o EvalOptions) (*Player, error) {
	player, err := p.NewPlayer()
	if err != nil {
		return nil, err
	}
	player.Stochastic = o.Stochastic
	if p.OpenEnded() && o.Limit > 0 {
		player.timeLimit = min(cmp.Or(p.Spec.TimeLimit, o.Limit), o.Limit)
	}
	return player, nil
}

// Evaluate plays a fixed number of episodes, each to its end.
func (p *Policy) Evaluate(ctx context.Context, o EvalOptions) (e Evaluation, err error) {
	defer Recover(&err)
	player, err := p.newPlayerFor(o)
	if err != nil {
		return e, err
	}
	defer player.Close()

	totals := make([]agentTotals, p.Spec.Agents)
	for i := range totals {
		totals[i].stats = NewStatSums(p.Spec)
	}
	for episode := range o.Episodes {
		episodeReturn, err := o.play(ctx, player, episode, totals)
		if err != nil {
			return e, fmt.Errorf("evaluating episode %d: %w", episode, err)
		}
		e.Returns = append(e.Returns, episodeReturn)
		e.Lengths = append(e.Lengths, player.Length)
		if player.TimedOut && player.Length != p.Spec.TimeLimit {
			e.Cut++
			e.CutAt = player.Length
		}
		if o.MostCut > 0 && e.Cut == o.MostCut {
			break
		}
	}

	team := NewStatSums(p.Spec)
	for i := range totals {
		team.Merge(&totals[i].stats)
		if len(totals) > 1 {
			prefix := protocol.AgentTag(i, "eval/")
			e.Agents.Add(prefix+"avg_return", totals[i].rewards/float64(len(e.Returns)))
			totals[i].stats.Report(&e.Agents, prefix+"env/")
		}
	}
	team.Report(&e.Stats, "")
	return e, nil
}

// agentTotals adds up one agent's episodes.
type agentTotals struct {
	rewards float64
	stats   StatSums
}

// play plays an episode to its end, adds it to each agent's totals, and returns its return.
func (o *EvalOptions) play(ctx context.Context, player *Player, episode int, totals []agentTotals) (float64, error) {
	if err := player.Begin(o.Seed, episode); err != nil {
		return 0, err
	}
	episodeReturn := 0.0
	for !player.Ended() {
		if err := cmp.Or(o.act(episode, player), ctx.Err()); err != nil {
			return 0, err
		}
		episodeReturn += player.Reward
		for i := range player.Agents {
			agent := &player.Agents[i]
			if agent.Acted {
				totals[i].rewards += agent.Reward
			}
			if agent.Acted && agent.Done {
				totals[i].stats.Add(agent)
			}
		}
	}
	return episodeReturn, nil
}

func (o *EvalOptions) act(episode int, player *Player) error {
	if o.Step != nil {
		return o.Step(episode, player)
	}
	return player.Act()
}

// MeanStd returns the mean and the population standard deviation of the returns.
func (e *Evaluation) MeanStd() (mean, std float64) {
	if len(e.Returns) == 1 {
		return e.Returns[0], 0
	}
	return stat.PopMeanStdDev(e.Returns, nil)
}

// String describes the returns in a few words.
func (e *Evaluation) String() string {
	mean, std := e.MeanStd()
	episodes := format.Plural(len(e.Returns), "episode")
	text := fmt.Sprintf("return %s ± %s over %s", format.Number(mean), format.Number(std), episodes)
	if e.Cut > 0 {
		text += fmt.Sprintf(", %d cut at step %s", e.Cut, format.Count(int64(e.CutAt)))
	}
	return text
}

// Metrics returns the evaluation under its eval/ tags.
func (e *Evaluation) Metrics() (m protocol.Metrics) {
	mean, std := e.MeanStd()
	steps := 0
	for _, length := range e.Lengths {
		steps += length
	}
	m.Add(protocol.TagEvalReturn, mean)
	m.Add(protocol.TagEvalStd, std)
	m.Add(protocol.TagEvalLength, float64(steps)/float64(len(e.Lengths)))
	if e.Cut > 0 {
		m.Add(protocol.TagEvalCut, float64(e.Cut))
	}
	for _, s := range e.Stats {
		m.Add("eval/env/"+s.Tag, s.Value)
	}
	return append(m, e.Agents...)
}
