package envs

import (
	"errors"
	"slices"

	"github.com/ppotui/ppotui/envs/gym"
)

// zooEnv is a PettingZoo environment as an [Env]. A step is one step of a parallel
// game, or one move of a turn-based one.
type zooEnv struct {
	gymEnv
	// values and choices hold the joint action.
	values  []float32
	choices []int
}

func rolesOf(described []gym.Role) (roles []Role) {
	for _, role := range described {
		roles = append(roles, Role{
			Name:        role.Name,
			Observation: observationSpaceOf(&role.ObservationLayout),
			Action:      actionSpaceOf(&role.Spaces),
		})
	}
	return roles
}

func (z *zooEnv) Reset(seed uint64, out []Outcome) error {
	outcome, err := z.env.Reset(seed)
	if err != nil {
		return err
	}
	return copyOutcomes(out, outcome.Agents)
}

func (z *zooEnv) Step(actions []Action, out []Outcome) error {
	z.Queue(actions)
	outcome, err := z.env.Await()
	if err != nil {
		return err
	}
	return copyOutcomes(out, outcome.Agents)
}

// Queue gives the next Step its actions early, so that the instances of a process
// can share a round trip.
func (z *zooEnv) Queue(actions []Action) {
	z.values = z.values[:0]
	z.choices = z.choices[:0]
	for _, action := range actions {
		z.values = append(z.values, action.Continuous...)
		z.choices = append(z.choices, action.Discrete...)
	}
	z.env.Queue(z.values, z.choices)
}

func copyOutcomes(out []Outcome, agents []gym.Outcome) error {
	if len(out) != len(agents) {
		return errors.New("its number of agents differs from one instance to the next")
	}
	for i := range out {
		if err := copyOutcome(&out[i], &agents[i]); err != nil {
			return err
		}
	}
	return nil
}

// Starts returns the value that Python gets for the first option of each of an agent's choices.
func (z *zooEnv) Starts(agent int) []int { return z.env.Roles[agent].Starts }

// Notes returns what the user should know of how the game is read. What holds for several agents is said once.
func (z *zooEnv) Notes() []string {
	notes := slices.Clone(z.env.Notes)
	for _, role := range z.env.Roles {
		for _, note := range role.Notes {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}
