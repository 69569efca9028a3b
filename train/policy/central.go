package policy

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/settings"
)

// With the central-critic setting, an agent's critic also sees the vectors that its teammates'
// actors see (MAPPO; Yu et al., 2022). They follow its own, as values for the critic alone.

// teammatesOf returns the agents whose vectors an agent's critic sees. They start with the next
// agent, so that a network that all share finds each at the same place.
func teammatesOf(c *settings.Config, spec envs.Spec, agent int) (teammates []int) {
	if !c.CentralCritic {
		return nil
	}
	for offset := 1; offset < spec.Agents; offset++ {
		other := (agent + offset) % spec.Agents
		if spec.Sides == nil || spec.Sides[other] == spec.Sides[agent] {
			teammates = append(teammates, other)
		}
	}
	return teammates
}

// observationOf returns what an agent's network observes.
func observationOf(c *settings.Config, spec envs.Spec, agent int) envs.ObservationSpace {
	space := spec.Of(agent).Observation
	for _, teammate := range teammatesOf(c, spec, agent) {
		size := spec.Of(teammate).Observation.ActorSize()
		space.Size += size
		space.CriticOnly += size
	}
	return space
}

// Vector returns the agent's vector observation, with any that a central critic adds.
func (a *Agent) Vector() []float64 {
	if a.centralObs != nil {
		return a.centralObs
	}
	return a.Obs
}

// SetVector puts back what [Agent.Vector] returned.
func (a *Agent) SetVector(vector []float64) {
	copy(a.Obs, vector)
	copy(a.centralObs, vector)
}

// shareObservations gives each agent's critic its teammates' latest, or zeros for one whose episode has ended.
func (in *Instance) shareObservations() {
	for i := range in.Agents {
		a := &in.Agents[i]
		if a.centralObs == nil {
			continue
		}
		rest := a.centralObs[copy(a.centralObs, a.Obs):]
		for _, other := range a.teammates {
			teammate := &in.Agents[other]
			size := teammate.member.Observation.ActorSize()
			if teammate.Done && !teammate.Present {
				clear(rest[:size])
			} else {
				copy(rest[:size], teammate.Obs)
			}
			rest = rest[size:]
		}
	}
}
