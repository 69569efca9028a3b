package sides

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/envs"
)

// Random play goes on for mostEpisodes, or for usualSteps. It may go on for mostSteps while no
// agent has had any return, as after the draws of random chess, or while their sum is constant,
// or while no two sides have had a return in one episode, and that may still be chance.
const (
	mostEpisodes   = 60
	usualSteps     = 3000
	mostSteps      = 10_000
	longestEpisode = 1000
)

// Findings is what random play shows of an environment.
type Findings struct {
	// Sides has each agent's side if what one side gains the others lose, and is otherwise nil.
	Sides []int
	// TimeLimit is the length of the longest episode that the environment truncated, or 0.
	TimeLimit int
}

// Detect plays an environment of several agents at random, with the same seeds every time.
func Detect(env envs.Env) (found Findings, err error) {
	spec := env.Spec()
	rng := rand.New(rand.NewPCG(0, 0))
	var played returns
	for steps := 0; !played.areEnough(spec, steps); {
		e, err := playEpisode(env, rng)
		if err != nil {
			return Findings{}, err
		}
		played = append(played, e.returns)
		steps += e.length
		if e.truncated {
			found.TimeLimit = max(found.TimeLimit, e.length)
		}
	}
	for _, sides := range played.candidates(spec) {
		if Count(sides) > 1 && played.areOpposed(sides) {
			found.Sides = sides
			break
		}
	}
	return found, nil
}

// returns has a row for each episode, with each agent's return.
type returns [][]float64

type episode struct {
	returns   []float64
	length    int
	truncated bool
}

func playEpisode(env envs.Env, rng *rand.Rand) (episode, error) {
	spec := env.Spec()
	actions, outcomes := spec.NewActions(), spec.NewOutcomes()
	if err := env.Reset(rng.Uint64(), outcomes); err != nil {
		return episode{}, err
	}
	e := episode{returns: make([]float64, spec.Agents)}
	done := make([]bool, spec.Agents)
	for ; e.length < longestEpisode && slices.Contains(done, false); e.length++ {
		for agent := range outcomes {
			o := &outcomes[agent]
			spec.Of(agent).Action.Sample(&actions[agent], o.Mask, rng)
			o.Reward = 0
			o.Terminated, o.Truncated, o.Waiting = false, false, false
		}
		if err := env.Step(actions, outcomes); err != nil {
			return episode{}, err
		}
		for agent, o := range outcomes {
			if !done[agent] {
				e.returns[agent] += o.Reward
				e.truncated = o.Truncated && !o.Terminated
				done[agent] = o.Terminated || o.Truncated
			}
		}
	}
	return e, nil
}

// candidates returns the ways to part the agents that their names and their returns suggest, the likelier first.
func (r returns) candidates(spec envs.Spec) [][]int {
	named := ByName(spec)
	areAllies := func(a, b int) bool { return named[a] == named[b] || r.areEqual(a, b) && r.hasBeatenAnother(a) }
	return [][]int{group(spec.Agents, areAllies), group(spec.Agents, r.areEqual)}
}

func (r returns) areEnough(spec envs.Spec, steps int) bool {
	isInDoubt := func(sides []int) bool {
		missing := r.missingOverlaps(sides)
		return 0 < missing && missing < convincingOverlaps
	}
	switch {
	case r.rewarded() == 0:
		return steps >= mostSteps
	case r.areShared():
		return true
	case r.haveConstantSum():
		return len(r) >= mostEpisodes || steps >= mostSteps
	case slices.ContainsFunc(r.candidates(spec), isInDoubt):
		return steps >= mostSteps
	}
	return len(r) >= mostEpisodes || steps >= usualSteps
}

// rewarded counts the episodes in which some agent's return was not 0.
func (r returns) rewarded() (count int) {
	for _, episode := range r {
		if floats.Norm(episode, 1) > 0 {
			count++
		}
	}
	return count
}

// areShared reports whether all agents have always had one return, which has taken several
// values. Draws are shared too, but they pay the same each time.
func (r returns) areShared() bool {
	const convincing = 3
	values := map[float64]bool{}
	for _, episode := range r {
		if slices.Min(episode) != slices.Max(episode) {
			return false
		}
		values[episode[0]] = true
	}
	return len(values) >= convincing
}

// haveConstantSum reports whether the agents' returns add up to the same in every episode.
func (r returns) haveConstantSum() bool { return r.allSumTo(floats.Sum(r[0])) }

func (r returns) allSumTo(sum float64) bool {
	const rounding = 1e-6
	return !slices.ContainsFunc(r, func(episode []float64) bool {
		return math.Abs(floats.Sum(episode)-sum) > rounding*floats.Norm(episode, 1)
	})
}

// areEqual reports whether two agents had the same return in every episode.
func (r returns) areEqual(a, b int) bool {
	return !slices.ContainsFunc(r, func(episode []float64) bool { return episode[a] != episode[b] })
}

// hasBeatenAnother reports whether an agent has ever had a higher return than some other. Rivals
// that have only lost have equal returns too.
func (r returns) hasBeatenAnother(agent int) bool {
	return slices.ContainsFunc(r, func(episode []float64) bool { return episode[agent] > slices.Min(episode) })
}

// Unrelated sides avoid convincingOverlaps expected overlaps once in 400 times.
const convincingOverlaps = 6

// missingOverlaps is for games that pay only the winner, and nobody after a draw. An overlap is an episode in
// which two sides have a return. It returns how many unrelated sides would have had, or 0 if there was any.
func (r returns) missingOverlaps(sides []int) (expected float64) {
	timesPaid := make([]float64, Count(sides))
	for _, episode := range r {
		const nobody = -1
		paid := nobody
		for agent, own := range episode {
			if own == 0 || sides[agent] == paid {
				continue
			}
			if paid != nobody {
				return 0
			}
			paid = sides[agent]
			timesPaid[paid]++
		}
	}
	for side, times := range timesPaid {
		expected += times * floats.Sum(timesPaid[:side]) / float64(len(r))
	}
	return expected
}

// areOpposed reports whether what one side gains, the others lose.
func (r returns) areOpposed(sides []int) bool {
	if r.rewarded() > 0 && r.allSumTo(0) {
		return true
	}
	if r.missingOverlaps(sides) >= convincingOverlaps {
		return true
	}

	// With each side's returns scaled to a variance of 1, their sum has a variance of 1 a side if
	// they are unrelated, and 0 if they cancel. Two unrelated sides pass in 20 episodes once in 400 times.
	const leastEpisodes, mostVariance = 20, 0.4
	sums := make([]float64, len(r))
	for side := range Count(sides) {
		own := make([]float64, len(r))
		for i, episode := range r {
			own[i] = Mean(sides, side, func(agent int) float64 { return episode[agent] })
		}
		if slices.Min(own) == slices.Max(own) {
			return false
		}
		floats.AddScaled(sums, 1/stat.PopStdDev(own, nil), own)
	}
	return len(r) >= leastEpisodes && stat.PopVariance(sums, nil) < mostVariance*float64(Count(sides))
}
