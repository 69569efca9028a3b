package policy

import (
	"cmp"
	"math/rand/v2"

	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/internal/stream"
)

const (
	// LongestEpisode is the time limit in play, for an environment that has none.
	LongestEpisode = 100_000
	// longestUsualLimit is the longest time limit that episodes are expected to reach.
	longestUsualLimit = 10_000
)

// OpenEnded reports whether nothing says that the environment's episodes will end: it has
// no time limit, or a huge one, and the user has set none. An Atari game ends by itself.
func (p *Policy) OpenEnded() bool {
	if gym.IsGame(p.Spec.Variant) {
		return false
	}
	return p.Config.TimeLimit == 0 && (p.Spec.TimeLimit == 0 || p.Spec.TimeLimit > longestUsualLimit)
}

// Player plays a policy, and does not change it.
type Player struct {
	*Instance
	policy *Policy
	actors []*model.Actor // one for each member
	// Stochastic samples actions, where the default is the most likely one.
	Stochastic bool
	// Return is the episode's so far.
	Return float64
	// agentReturns has each agent's own, and agentStats its statistics once it is done.
	agentReturns []float64
	agentStats   []StatSums

	stream *stream.Stream
	rng    *rand.Rand
	input  device.Inputs
	action []float32
}

// NewPlayer returns a player, which the caller must close.
func (p *Policy) NewPlayer() (*Player, error) {
	instance, err := p.instanceForPlay()
	if err != nil {
		return nil, err
	}
	instance.timeLimit = cmp.Or(p.Spec.TimeLimit, LongestEpisode)
	player := &Player{
		Instance: instance,
		stream:   stream.New(),
		input:    instance.shape.NewInputs(1),
		action:   make([]float32, instance.shape.ActionSize()),
	}
	player.Follow(p)
	return player, nil
}

func (p *Policy) instanceForPlay() (*Instance, error) {
	if p.Borrowed != nil {
		return p.newInstance(p.Borrowed, nil)
	}
	return p.NewInstance()
}

// Close releases the environment, unless it is borrowed.
func (p *Player) Close() {
	if p.policy.Borrowed == nil {
		p.Instance.Close()
	}
}

// Follow swaps the policy for a later version of it, and takes up its reward weights.
func (p *Player) Follow(next *Policy) {
	p.policy, p.actors = next, nil
	next.Config.WeighRewards(p.Env)
	for _, m := range next.Members {
		p.actors = append(p.actors, model.NewActor(m.Net))
	}
}

// Begin starts one of a seed's episodes, which does not depend on the others.
func (p *Player) Begin(seed int64, episode int) error {
	p.rng = p.stream.Open(seed, stream.Evaluation, episode, 0)
	p.Return = 0
	p.agentReturns, p.agentStats = p.agentReturns[:0], p.agentStats[:0]
	for range p.Agents {
		p.agentReturns = append(p.agentReturns, 0)
		p.agentStats = append(p.agentStats, NewStatSums(p.policy.Spec))
	}
	return p.Reset(p.rng.Uint64())
}

// Act takes one step.
func (p *Player) Act() error {
	if err := p.chooseActions(); err != nil {
		return err
	}
	return p.takeActions()
}

func (p *Player) chooseActions() error {
	for i := range p.Agents {
		a, member := &p.Agents[i], p.policy.MemberOf(i)
		if a.Done {
			continue
		}
		p.policy.Members[member].Input(&p.input, 0, a)
		distribution, err := p.actors[member].Act(nil, p.input)
		if err != nil {
			return err
		}
		copy(a.State, p.input.States.Data)
		if p.Stochastic {
			p.actors[member].Sample(p.action, distribution.Data, p.rng)
		} else {
			p.actors[member].Mode(p.action, distribution.Data)
		}
		if err := p.Choose(i, p.action); err != nil {
			return err
		}
	}
	p.Queue()
	return nil
}

func (p *Player) takeActions() error {
	if err := p.Step(); err != nil {
		return err
	}
	p.Return += p.Reward
	for i := range p.Agents {
		agent := &p.Agents[i]
		if agent.Acted {
			p.agentReturns[i] += agent.Reward
		}
		if agent.Acted && agent.Done {
			p.agentStats[i].Add(agent)
		}
	}
	return nil
}
