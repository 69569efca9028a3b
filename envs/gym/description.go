package gym

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Description is an environment's spaces, flattened, and its clock.
type Description struct {
	// Spaces are empty, but for their Notes, if there are Roles.
	Spaces
	// Roles has each agent of a PettingZoo environment, and is nil for any other.
	Roles []Role
	// Turns says that those agents move one at a time.
	Turns bool
	// ResetHasMask is whether a reset gives a mask, or nil if there was no need to know.
	ResetHasMask *bool `json:"reset_has_mask"`
	// ActionNotes tell the user of a mask that is left out.
	ActionNotes []string `json:"action_notes"`
	TimeLimit   int      `json:"time_limit"`
	StepSeconds float64  `json:"step_seconds"`
	// Batch is nil unless the environment is a VectorEnv.
	Batch *BatchLayout
	// Game is nil unless the environment is an Atari game.
	Game *Game
}

// Role is one agent of a PettingZoo environment.
type Role struct {
	Name string
	Spaces
}

// Spaces are what one agent sees and does.
type Spaces struct {
	ObservationLayout
	// Low and High bound each continuous value of an action.
	Low, High []bound
	// Integer says of each of them whether it is rounded. It is nil if none is.
	Integer []bool
	// Choices is the number of options of each choice, and Starts the value that
	// the environment gets for its first.
	Choices, Starts []int
	// Masked says that each outcome has a mask.
	Masked bool
	// ObservationTree and ActionTree are the spaces before flattening, as python/ppotui_trees.py writes them.
	ObservationTree json.RawMessage `json:"observation_tree,omitempty"`
	ActionTree      json.RawMessage `json:"action_tree,omitempty"`
}

// bound is a float32 by its bits, since JSON has no infinity.
type bound uint32

// Bounds returns Low and High as numbers.
func (s *Spaces) Bounds() (low, high []float32) {
	for i := range s.Low {
		low = append(low, math.Float32frombits(uint32(s.Low[i])))
		high = append(high, math.Float32frombits(uint32(s.High[i])))
	}
	return low, high
}

func parseDescription(data []byte) (d Description, err error) {
	if err := json.Unmarshal(data, &d); err != nil {
		return d, errGarbled
	}
	if d.Batch != nil && (d.Batch.Lanes < 1 || d.Batch.Size < 0) {
		return d, errors.New("its num_envs must be 1 or more")
	}
	size, ok := d.largestSize()
	if !ok {
		return d, errGarbled
	}
	if size > largestSpace {
		return d, fmt.Errorf("one of its spaces flattens to %.0f values, and ppotui takes %d at most", size, largestSpace)
	}
	for i := range d.Roles {
		own, ok := d.Roles[i].largestSize()
		if !ok {
			return d, errGarbled
		}
		size += own
	}
	if size > largestSpace {
		return d, fmt.Errorf("its agents' spaces flatten to %.0f values, and ppotui takes %d at most", size, largestSpace)
	}
	return d, nil
}

// largestSize returns how many values the vector, the image or the action has, whichever is most.
// It reports whether the spaces are well formed.
func (s *Spaces) largestSize() (size float64, ok bool) {
	if len(s.Low) != len(s.High) || len(s.Choices) != len(s.Starts) || min(s.Size, slices.Min(s.Image[:])) < 0 {
		return 0, false
	}
	outputs := float64(len(s.Low))
	for _, options := range s.Choices {
		if options < 0 {
			return 0, false
		}
		outputs += float64(options)
	}
	pixels := float64(s.Image[0]) * float64(s.Image[1]) * float64(s.Image[2])
	return max(float64(s.Size), pixels, outputs), true
}
