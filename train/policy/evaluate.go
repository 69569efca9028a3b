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
	// Step, if not nil, is called in place of [Player.Act], and must call it.
	Step func(episode int, player *Player) error
}

// Evaluation is the raw return and the length of each episode. A team's return is
// its agents' mean.
type Evaluation struct {
	Returns []float64
	Lengths []int
	// Stats holds the means of the environment's own statistics, by name.
	Stats protocol.Metrics
	// Agents holds each agent's mean return and statistics by tag, if there are several.
	Agents protocol.Metrics
}

// Evaluate plays a fixed number of episodes, each to its end.
func (p *Policy) Evaluate(ctx context.Context, o EvalOptions) (e Evaluation, err error) {
	defer Recover(&err)
	player, err := p.NewPlayer()
	if err != nil {
		return e, err
	}
	defer player.Close()
	player.Stochastic = o.Stochastic
	step := o.Step
	if step == nil {
		step = func(_ int, player *Player) error { return player.Act() }
	}

	returns, stats := make([]float64, p.Spec.Agents), make([]StatSums, p.Spec.Agents)
	for i := range stats {
		stats[i] = NewStatSums(p.Spec)
	}
	for episode := range o.Episodes {
		total, err := 0.0, player.Begin(o.Seed, episode)
		for err == nil && !player.Ended() {
			err = cmp.Or(step(episode, player), ctx.Err())
			total += player.Reward
			for i := range player.Agents {
				if a := &player.Agents[i]; a.Acted {
					if returns[i] += a.Reward; a.Done {
						stats[i].Add(a.Stats)
					}
				}
			}
		}
		if err != nil {
			return e, fmt.Errorf("evaluating episode %d: %w", episode, err)
		}
		e.Returns, e.Lengths = append(e.Returns, total), append(e.Lengths, player.Length)
	}

	team := NewStatSums(p.Spec)
	for i := range stats {
		if team.Merge(&stats[i]); len(stats) > 1 {
			prefix := protocol.AgentTag(i, "eval/")
			e.Agents.Add(prefix+"avg_return", returns[i]/float64(o.Episodes))
			stats[i].Report(&e.Agents, prefix+"env/", p.Spec.Stats)
		}
	}
	team.Report(&e.Stats, "", p.Spec.Stats)
	return e, nil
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
	return fmt.Sprintf("return %s ± %s over %s", format.Number(mean), format.Number(std), format.Plural(len(e.Returns), "episode"))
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
	for _, s := range e.Stats {
		m.Add("eval/env/"+s.Tag, s.Value)
	}
	return append(m, e.Agents...)
}
