package policy

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs"
)

// Agent is one agent's part in an episode.
type Agent struct {
	// Outcome is the last reset's or step's, and Action what the environment got.
	*envs.Outcome
	Action *envs.Action
	// Present says that its episode was under way at the last step, and Acted that it did not wait
	// that step out. Done says that it takes no more. The episode ends when all are done.
	Present, Acted, Done bool
	// Return is the episode's so far.
	Return float64

	// Carried is all that the policy carries from step to step, and starts each episode
	// as zeros. It is State, which is the LSTM's, followed by lastActionReward.
	Carried, State   []float32
	lastActionReward []float32

	// member gives the shapes of what it carries and of its actions.
	member *Member
	// centralObs is nil without a central critic. It is Obs, followed by what the teammates see.
	centralObs []float64
	teammates  []int
}

// seat readies the agent to be played by a member, or by any other of its shape.
func (a *Agent) seat(m *Member) {
	if a.member == m {
		return
	}
	a.member = m
	a.Carried = make([]float32, m.CarriedSize())
	a.State = a.Carried[:m.Net.StateSize()]
	a.lastActionReward = a.Carried[len(a.State):]
}

// ActsNext reports whether the next step takes an action of the agent's.
func (a *Agent) ActsNext() bool { return !a.Done && !a.Waiting }

// Choose sets the next action, from the network's row for it: the continuous
// values, and then the index of each choice.
func (a *Agent) Choose(action []float32) error {
	m := a.member
	remembers := len(a.lastActionReward) > 0
	if remembers {
		m.Net.Encode(a.lastActionReward, action)
	}
	continuous := a.Action.Continuous
	for i, output := range action[:len(continuous)] {
		if math.IsNaN(float64(output)) {
			return errors.New("the policy's action is NaN")
		}
		value := m.ActionMap.Value(i, output)
		if m.clipsActions {
			value = min(max(value, m.Action.Low[i]), m.Action.High[i])
		}
		if remembers {
			a.lastActionReward[i] = m.ActionMap.Output(i, value)
		}
		if m.Action.IsInteger(i) {
			value = float32(math.RoundToEven(float64(value)))
		}
		continuous[i] = value
	}
	for i, option := range action[len(continuous):] {
		a.Action.Discrete[i] = int(option)
	}
	return nil
}

// takeReward counts the last step's reward. The network is shown all that has come since its last action.
func (a *Agent) takeReward() {
	a.Return += a.Reward
	if len(a.lastActionReward) == 0 {
		return
	}
	shown := &a.lastActionReward[len(a.lastActionReward)-1]
	if a.Acted {
		*shown = 0
	}
	*shown = Bound(float64(*shown) + a.Reward)
}

// check refuses a reward or an observation that is not finite in float32, since it
// would spoil the normalisers and the weights, and a mask that leaves the agent nothing to do.
func (a *Agent) check(step int) error {
	notFinite := func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat32) }
	if notFinite(a.Reward) {
		return fmt.Errorf("the reward is %v", a.Reward)
	}
	if i := slices.IndexFunc(a.Obs, notFinite); i >= 0 {
		return fmt.Errorf("observation %d is %v", i, a.Obs[i])
	}
	if a.member.Action.Masked && a.ActsNext() {
		return a.checkMask(step)
	}
	return nil
}

func (a *Agent) checkMask(step int) error {
	mask, choices := a.Mask, a.member.Action.Choices
	for choice, options := range choices {
		if slices.Contains(mask[:options], true) {
			mask = mask[options:]
			continue
		}
		nothing := "no action"
		if len(choices) > 1 {
			nothing = fmt.Sprint("no option of choice ", choice)
		}
		return fmt.Errorf("the action mask allows %s at step %d of an episode that has not ended; "+
			"end the episode there, or always allow one", nothing, step)
	}
	return nil
}
