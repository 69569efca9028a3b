package sb3

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs"
)

// model is what model.save wrote, as python/read.py describes it.
type model struct {
	// Algorithm is PPO, MaskablePPO, A2C or TRPO.
	Algorithm string
	Steps     int64
	// Hyperparameters has those that are set, by Stable-Baselines3's names. A schedule is nil.
	Hyperparameters map[string]*float64
	// RecentReturns are those of the last training episodes.
	RecentReturns []float64 `json:"recent_returns"`
	// HadNormalizer says that it was trained under a VecNormalize.
	HadNormalizer bool `json:"had_normalizer"`

	// Observation is in the order of the networks' inputs.
	Observation []part
	Action      envs.ActionSpace

	Activation    string
	Actor, Critic []layer
	LogStd        []float32 `json:"log_std"`
}

const maskablePPO = "MaskablePPO"

func (m *model) isPPO() bool { return m.Algorithm == "PPO" || m.Algorithm == maskablePPO }

// layer is a dense layer. Weight has a row for each output.
type layer struct {
	Weight [][]float32
	Bias   []float32
}

// checkLayers refuses layers that do not lead from one to the next, starting at some inputs.
func checkLayers(layers []layer, inputs int) error {
	for _, l := range layers {
		if len(l.Bias) == 0 || len(l.Weight) != len(l.Bias) || len(l.Weight[0]) != inputs {
			return errors.New("its layers do not fit its observation, or each other")
		}
		inputs = len(l.Bias)
	}
	return nil
}

// normalizer is what VecNormalize.save wrote.
type normalizer struct {
	Observation []normalizedPart
	// Returns is nil without norm_reward.
	Returns *statistics
	ClipObs float64 `json:"clip_obs"`
	Epsilon float64
}

type normalizedPart struct {
	part
	// Statistics is nil for a part that is passed on as it is.
	Statistics *statistics
}

type statistics struct {
	Mean, Var []float64
	Count     float64
}

func (n *normalizer) normalizesObservations() bool {
	return slices.ContainsFunc(n.Observation, func(p normalizedPart) bool { return p.Statistics != nil })
}

// statisticsOf returns those of the part of some name, or nil if it is not normalised.
func (n *normalizer) statisticsOf(name string) *statistics {
	for _, p := range n.Observation {
		if p.Name == name {
			return p.Statistics
		}
	}
	return nil
}

// part is a whole observation, or one key of a Dict. Its first fields are as in [envs.Part].
type part struct {
	Name           string
	Shape, Options []int
	// Image says that Stable-Baselines3 took it for one, and so gave it its channels first.
	Image bool
}

// wholeObservation is the name of the only part of an observation that has no keys.
const wholeObservation = "observation"

func (p part) isOneHot() bool { return len(p.Options) > 0 }

// size returns the number of the network's inputs that the part takes.
func (p part) size() int {
	if p.isOneHot() {
		sum := 0
		for _, options := range p.Options {
			sum += options
		}
		return sum
	}
	size := 1
	for _, side := range p.Shape {
		size *= side
	}
	return size
}

// String describes the part's space, after any key.
func (p part) String() string {
	space := fmt.Sprint("an array of shape ", p.Shape)
	if p.isOneHot() {
		space = describeChoices(p.Options)
	}
	if p.Name == wholeObservation {
		return space
	}
	return strings.TrimPrefix(p.Name, wholeObservation) + " as " + space
}

func describeParts(parts []part) string {
	var texts []string
	for _, p := range parts {
		texts = append(texts, p.String())
	}
	return strings.Join(texts, ", ")
}

func describeChoices(options []int) string {
	if len(options) == 1 {
		return fmt.Sprintf("Discrete(%d)", options[0])
	}
	return fmt.Sprintf("MultiDiscrete(%v)", options)
}
