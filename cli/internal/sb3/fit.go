package sb3

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/train/policy"
)

// fit returns the model's input for each element of an environment's vector, if it can play there.
func fit(m *model, env envs.Env, wantsMasks bool) ([]input, error) {
	spec := env.Spec()
	if err := checkKind(spec); err != nil {
		return nil, err
	}
	inputs, err := matchInputs(m.Observation, partsOf(spec.Observation))
	if err != nil {
		return nil, err
	}
	if m.Algorithm == maskablePPO && wantsMasks && !spec.Action.Masked {
		return nil, errors.New("MaskablePPO needs action masks, and the environment has no action_masks()")
	}
	if slices.ContainsFunc(policy.Starts(env, 0), func(start int) bool { return start != 0 }) {
		return nil, errors.New("the model's actions count from 0, and the environment's have another start")
	}
	return inputs, checkAction(m.Action, spec.Action)
}

// checkKind refuses an environment of a kind that no imported policy can play.
func checkKind(spec envs.Spec) error {
	switch {
	case spec.Agents > 1:
		return fmt.Errorf("the environment has %d agents, and the model plays one", spec.Agents)
	case spec.Observation.Image != envs.ImageShape{}:
		return errors.New("the environment's observation has an image, which is not supported")
	case spec.Observation.CriticOnly > 0:
		return errors.New("the environment keeps some of its observation from the actor, which is not supported")
	}
	return nil
}

// checkAction refuses an environment's action that is not the model's.
func checkAction(trained, space envs.ActionSpace) error {
	if len(trained.Low) != len(space.Low) || !slices.Equal(trained.Choices, space.Choices) {
		return fmt.Errorf("the model's action is %s, and the environment's is %s",
			describeAction(trained), describeAction(space))
	}
	for i := range space.Low {
		if space.IsInteger(i) {
			return errors.New("the model's action is of floats, and the environment's is of integers")
		}
		if !isSameBound(trained.Low[i], space.Low[i]) || !isSameBound(trained.High[i], space.High[i]) {
			return fmt.Errorf("the model's action %d has the bounds %v to %v, and the environment's has %v to %v",
				i, trained.Low[i], trained.High[i], space.Low[i], space.High[i])
		}
	}
	return nil
}

// isSameBound allows for rounding to float32, whose largest value stands for infinity in a model.
func isSameBound(trained, bound float32) bool {
	const rounding = 1e-6
	finite := min(max(float64(bound), -math.MaxFloat32), math.MaxFloat32)
	return math.Abs(float64(trained)-finite) <= rounding*math.Abs(finite)
}

func describeAction(space envs.ActionSpace) string {
	values := format.Plural(len(space.Low), "continuous value")
	switch {
	case len(space.Choices) == 0:
		return values
	case len(space.Low) == 0:
		return describeChoices(space.Choices)
	}
	return values + " with " + describeChoices(space.Choices)
}

// partsOf returns the parts of an environment's vector, in its order.
func partsOf(space envs.ObservationSpace) (parts []part) {
	if len(space.Parts()) == 0 {
		return []part{{Name: wholeObservation, Shape: []int{space.Size}}}
	}
	for _, p := range space.Parts() {
		if p.Input == envs.VectorInput {
			parts = append(parts, part{Name: p.Name, Shape: p.Shape, Options: p.Options})
		}
	}
	return parts
}

// input is one of a model's inputs.
type input struct {
	// column is its place in the first layer's weights.
	column int
	// part names the part of the observation that it is in, and index is its place there.
	part  string
	index int
}

// matchInputs returns the model's input for each element of an environment's vector. The two
// may have a Dict's keys in different orders.
func matchInputs(trained, observed []part) (inputs []input, err error) {
	misfit := fmt.Errorf("the model observes %s, and the environment gives %s",
		describeParts(trained), describeParts(observed))
	if len(trained) != len(observed) {
		return nil, misfit
	}
	for _, given := range observed {
		wanted, start := findPart(trained, given.Name)
		indices := matchElements(wanted, given)
		if start < 0 || indices == nil {
			return nil, misfit
		}
		for _, index := range indices {
			inputs = append(inputs, input{column: start + index, part: given.Name, index: index})
		}
	}
	return inputs, nil
}

// findPart returns the part of some name and its first input, or −1 if there is none.
func findPart(parts []part, name string) (found part, start int) {
	for _, p := range parts {
		if p.Name == name {
			return p, start
		}
		start += p.size()
	}
	return part{}, -1
}

// matchElements returns the place in a model's part of each element of an environment's,
// or nil if they are not alike.
func matchElements(wanted, given part) []int {
	if wanted.size() != given.size() || !slices.Equal(wanted.Options, given.Options) {
		return nil
	}
	isFlattened := len(wanted.Shape) <= 1 || len(given.Shape) <= 1
	switch {
	case slices.Equal(wanted.Shape, given.Shape), isFlattened && !wanted.Image:
		return channelsFirst(given.size(), 1)
	case wanted.Image && slices.Equal(given.Shape, []int{wanted.Shape[1], wanted.Shape[2], wanted.Shape[0]}):
		return channelsFirst(given.size()/wanted.Shape[0], wanted.Shape[0])
	}
	return nil
}

// channelsFirst returns where each value of an image goes when its channels move from last
// to first. With one channel, nothing moves.
func channelsFirst(pixels, channels int) (places []int) {
	for pixel := range pixels {
		for channel := range channels {
			places = append(places, channel*pixels+pixel)
		}
	}
	return places
}

// checkNormalizer refuses statistics that are not of a model's observation.
func checkNormalizer(n *normalizer, trained []part) error {
	for _, normalized := range n.Observation {
		wanted, start := findPart(trained, normalized.Name)
		if normalized.Statistics == nil || start >= 0 && slices.Equal(wanted.Shape, normalized.Shape) {
			continue
		}
		return fmt.Errorf("it normalises %s, and the model observes %s", normalized.part, describeParts(trained))
	}
	return nil
}
