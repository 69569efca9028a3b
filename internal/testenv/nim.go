package testenv

import (
	"encoding/binary"

	"github.com/ppotui/ppotui/envs"
)

// Nim is a turn-based game. The players take one or more stones from a pile in turn, and whoever takes
// the last gets 1, which the others pay. A player observes the step, and then the pile, one-hot.
// Its arguments are
//
//	players, limit   how many there are, and the time limit
//	pile, spread     the pile starts with pile stones, and up to spread more
//	most             the most stones that a move takes
//	wage             what step t also pays every player, as a multiple of t
//	rivals           whether each player is a side of its own
//	unlike           whether player k has k more observations and k continuous actions
const Nim = "Nim-v0"

type nim struct {
	spec         envs.Spec
	pile, spread int64
	wage         float64
	state        struct{ T, Pile int64 }
}

func init() { envs.Register(Nim, newNim) }

func newNim(a *envs.Args) (envs.Env, error) {
	n := &nim{
		pile:   int64(a.Int("pile", 5, 1, 100)),
		spread: int64(a.Int("spread", 0, 0, 100)),
		wage:   a.Float("wage", 0, 0, 1e6),
		spec:   envs.Spec{Agents: a.Int("players", 2, 2, 10), TimeLimit: a.Int("limit", 0, 0, 1e6), Turns: true},
	}
	most, rivals, unlike := a.Int("most", 3, 1, 10), a.Bool("rivals", true), a.Bool("unlike", false)
	for player := range n.spec.Agents {
		extra := 0
		if unlike {
			extra = player
		}
		role := envs.Role{Name: "player", Action: envs.Box(extra, -2, 4)}
		role.Observation.Size = 2 + int(n.pile+n.spread) + extra
		role.Action.Choices, role.Action.Masked = []int{most}, true
		n.spec.Roles = append(n.spec.Roles, role)
		if rivals {
			n.spec.Sides = append(n.spec.Sides, player)
		}
	}
	n.spec.Observation, n.spec.Action = n.spec.Roles[0].Observation, n.spec.Roles[0].Action
	return n, nil
}

func (n *nim) Spec() envs.Spec { return n.spec }

func (n *nim) mover() int { return int(n.state.T) % n.spec.Agents }

func (n *nim) Reset(seed uint64, out []envs.Outcome) error {
	n.state.T = 0
	n.state.Pile = n.pile + int64(seed%uint64(n.spread+1))
	n.observe(out)
	return nil
}

// observe writes for the player whose turn it is, and leaves the others' buffers alone.
func (n *nim) observe(out []envs.Outcome) {
	for player := range out {
		out[player].Waiting = player != n.mover()
	}
	o := &out[n.mover()]
	clear(o.Obs)
	o.Obs[0] = float64(n.state.T)
	o.Obs[1+n.state.Pile] = 1
	for option := range o.Mask {
		o.Mask[option] = int64(option) < n.state.Pile
	}
}

func (n *nim) Step(actions []envs.Action, out []envs.Outcome) error {
	mover := n.mover()
	n.state.Pile -= int64(actions[mover].Discrete[0] + 1)
	n.state.T++
	n.observe(out)
	for player := range out {
		o := &out[player]
		o.Reward = n.wage * float64(n.state.T)
		o.Terminated = n.state.Pile == 0
		switch {
		case o.Terminated && player == mover:
			o.Reward++
		case o.Terminated:
			o.Reward -= 1 / float64(len(out)-1)
		}
	}
	return nil
}

func (n *nim) AppendBinary(b []byte) ([]byte, error) {
	return binary.Append(b, binary.LittleEndian, &n.state)
}

func (n *nim) UnmarshalBinary(b []byte) error {
	_, err := binary.Decode(b, binary.LittleEndian, &n.state)
	return err
}
