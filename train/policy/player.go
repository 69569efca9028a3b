package policy

import (
	"cmp"
	"math/rand/v2"

	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/envs/sides"
	"github.com/ppotui/ppotui/train/internal/stream"
)

const (
	// LongestEpisode is the time limit in play, for an environment that has none.
	LongestEpisode = 100_000
	// longestUsualLimit is the longest time limit that episodes are expected to reach.
	longestUsualLimit = 10_000
)

// OpenEnded reports whether the environment's episodes are not expected to end. A competitive game's are.
func (p *Policy) OpenEnded() bool { return p.MayNotEnd() && p.Spec.Sides == nil }

// MayNotEnd reports whether nothing says that the environment's episodes will end: it has
// no time limit, or a huge one, and the user has set none. An Atari game ends by itself.
func (p *Policy) MayNotEnd() bool {
	if gym.IsGame(p.Spec.Variant) {
		return false
	}
	return p.Config.TimeLimit == 0 && (p.Spec.TimeLimit == 0 || p.Spec.TimeLimit > longestUsualLimit)
}

// Player plays a policy, and does not change it.
type Player struct {
	*Instance
	policy *Policy
	own    *Mover
	// Stochastic samples actions, where the default is the most likely one.
	Stochastic bool
	// Return is the episode's so far. Against an opponent it is that of the policy's side.
	Return float64
	// agentStats has each agent's statistics, once it is done.
	agentStats []StatSums

	// opponent is nil unless the policy plays only one side, which is Side in this episode.
	opponent *Mover
	Side     int

	stream *stream.Stream
	rng    *rand.Rand
}

// NewPlayer returns a player, which the caller must close.
func (p *Policy) NewPlayer() (*Player, error) {
	instance, err := p.instanceForPlay()
	if err != nil {
		return nil, err
	}
	instance.timeLimit = cmp.Or(p.Spec.TimeLimit, LongestEpisode)
	player := &Player{Instance: instance, stream: stream.New()}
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
	p.policy, p.own = next, NewMover(next)
	next.Config.WeighRewards(p.Env)
}

// Begin starts one of a seed's episodes, which does not depend on the others. Against an
// opponent, the policy takes each side in turn.
func (p *Player) Begin(seed int64, episode int) error {
	p.rng = p.stream.Open(seed, stream.Evaluation, episode, 0)
	p.Return = 0
	if p.opponent != nil {
		p.Side = episode % sides.Count(p.sides)
	}
	p.agentStats = p.agentStats[:0]
	for i := range p.Agents {
		p.agentStats = append(p.agentStats, NewStatSums(p.policy.Spec))
		seated := cmp.Or(p.moverOf(i).policy, p.policy)
		p.Agents[i].seat(seated.Members[seated.MemberOf(i)])
	}
	return p.Reset(p.rng.Uint64())
}

// plays reports whether the policy plays an agent, and not an opponent.
func (p *Player) plays(agent int) bool { return p.opponent == nil || p.sides[agent] == p.Side }

func (p *Player) moverOf(agent int) *Mover {
	if p.plays(agent) {
		return p.own
	}
	return p.opponent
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
		if !p.Agents[i].ActsNext() {
			continue
		}
		if err := p.moverOf(i).Move(p.Instance, i, p.Stochastic, p.rng); err != nil {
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
	if p.opponent != nil {
		p.Return = p.SideReturn(p.Side)
	}
	for i := range p.Agents {
		agent := &p.Agents[i]
		if agent.Present && agent.Done {
			p.agentStats[i].Add(agent)
		}
		p.agentStats[i].AddReported(p.Reported)
	}
	return nil
}
