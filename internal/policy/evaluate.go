package policy

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/internal/device"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/model"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/stream"
)

// longestEpisode is the time limit in play, for an environment that has none.
const longestEpisode = 100_000

// Player plays a policy in an environment of its own, and changes neither.
type Player struct {
	*Instance
	policy *Policy
	actor  *model.Actor
	// Stochastic samples actions, where the default is the most likely one.
	Stochastic bool

	stream *stream.Stream
	rng    *rand.Rand
	input  device.Matrix
	action []float32
}

// NewPlayer returns a player, which the caller must close.
func (p *Policy) NewPlayer() (*Player, error) {
	instance, err := p.NewInstance()
	if err != nil {
		return nil, err
	}
	instance.timeLimit = cmp.Or(instance.timeLimit, longestEpisode)
	return &Player{
		Instance: instance, policy: p, actor: model.NewActor(p.Net), stream: stream.New(),
		input: device.NewMatrix(1, p.Net.Inputs), action: make([]float32, p.Net.ActionSize()),
	}, nil
}

// Follow swaps the policy for a later version of it.
func (p *Player) Follow(next *Policy) {
	p.policy, p.actor = next, model.NewActor(next.Net)
}

// Begin starts one of a seed's episodes, which does not depend on the others.
func (p *Player) Begin(seed int64, episode int) error {
	p.rng = p.stream.Open(seed, stream.Evaluation, episode, 0)
	return p.Reset(p.rng.Uint64())
}

// Act takes one step.
func (p *Player) Act() error {
	p.policy.Input(p.input.Data, p.Obs)
	distribution, err := p.actor.Policy(p.input)
	if err != nil {
		return err
	}
	if p.Stochastic {
		p.actor.Sample(p.action, distribution.Data, p.rng)
	} else {
		p.actor.Mode(p.action, distribution.Data)
	}
	return p.Step(p.action)
}

// EvalOptions say how to evaluate.
type EvalOptions struct {
	Episodes   int
	Seed       int64
	Stochastic bool
	// Step, if not nil, is called in place of [Player.Act], and must call it.
	Step func(episode int, player *Player) error
}

// Evaluation is the raw return and the length of each episode.
type Evaluation struct {
	Returns []float64
	Lengths []int
	// Stats holds the means of the environment's own statistics, by name.
	Stats protocol.Metrics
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

	stats := NewStatSums(p.Spec)
	for episode := range o.Episodes {
		total, err := 0.0, player.Begin(o.Seed, episode)
		for err == nil && !player.Ended() {
			err = cmp.Or(step(episode, player), ctx.Err())
			total += player.Reward
		}
		if err != nil {
			return e, fmt.Errorf("evaluating episode %d: %w", episode, err)
		}
		e.Returns, e.Lengths = append(e.Returns, total), append(e.Lengths, player.Length)
		stats.Add(player.Stats)
	}
	for i, name := range p.Spec.Stats {
		if mean, ok := stats.Mean(i); ok {
			e.Stats.Add(name, mean)
		}
	}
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
	return fmt.Sprintf("return %s ± %s over %d episodes", format.Number(mean), format.Number(std), len(e.Returns))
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
	return m
}
