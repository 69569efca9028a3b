package envs

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ppotui/ppotui/internal/literal"
)

// Spec describes a task.
type Spec struct {
	// Observation is what an agent sees.
	Observation ObservationSpace
	// Action is what an agent does.
	Action ActionSpace
	// Agents is the number of agents; 0 means 1. An agent that ends
	// before the others is ignored from then on, and its actions must be too.
	Agents int
	// Roles, unless it is nil, gives each agent a name and spaces of its own. Observation
	// and Action must then be the first's.
	Roles []Role
	// Turns says that the agents take turns, by [Outcome.Waiting]. The presets go by it.
	Turns bool
	// Sides, unless it is nil, makes the task a competitive game, which trains by self-play. It has each
	// agent's side, counting from 0. The side with the highest mean return wins an episode.
	Sides []int
	// TimeLimit is the number of steps at which an episode is truncated,
	// unless the time-limit setting says otherwise; 0 means none.
	TimeLimit int
	// StepSeconds is the simulated time that a step takes, if there is one.
	StepSeconds float64
	// Stats names the episode statistics that are logged as env/NAME.
	Stats []string
	// Variant chooses among a built-in task's tuned presets, or marks an Atari game.
	// Other environments leave it empty.
	Variant string
}

// Role is one agent of several.
type Role struct {
	Name        string
	Observation ObservationSpace
	Action      ActionSpace
}

// Of returns the spec with one agent's spaces as its Observation and Action.
func (s Spec) Of(agent int) Spec {
	if s.Roles != nil {
		s.Observation, s.Action = s.Roles[agent].Observation, s.Roles[agent].Action
	}
	return s
}

// AgentsAreAlike reports whether all agents have the same spaces, so that one network could play them.
func (s Spec) AgentsAreAlike() bool {
	for _, role := range s.Roles {
		if !role.Observation.IsLike(s.Observation) || role.Observation.Size != s.Observation.Size ||
			!role.Action.IsLike(s.Action) {
			return false
		}
	}
	return true
}

// ObservationSpace is a vector, an image, or both.
type ObservationSpace struct {
	// Size is the length of the vector.
	Size int
	// CriticOnly is how many values at the end of the vector the critic alone sees, such as
	// what a simulator knows and a real robot cannot measure. The critic sees the rest too.
	CriticOnly int
	// Image is the shape of the image. The zero value means none.
	Image ImageShape
	// Layout may be nil, for a vector with no pictures in it.
	Layout *Layout
}

// ActorSize returns how many values at the start of the vector the actor sees.
func (o ObservationSpace) ActorSize() int { return o.Size - o.CriticOnly }

// IsLike reports whether an actor sees the same in two spaces.
func (o ObservationSpace) IsLike(other ObservationSpace) bool {
	return o.ActorSize() == other.ActorSize() && o.Image == other.Image && slices.Equal(o.Grids(), other.Grids())
}

// ImageShape is the shape of an image of bytes.
type ImageShape struct {
	Height, Width, Channels int
}

// ActionSpace is some continuous values, some discrete choices, or both.
type ActionSpace struct {
	// Low and High bound each continuous value. They may be infinite.
	Low, High []float32
	// Integer, unless it is nil, says of each continuous value whether it is rounded.
	Integer []bool
	// Choices is the number of options of each discrete choice.
	Choices []int
	// Masked says that the environment writes [Outcome.Mask], and that no
	// option which that forbids may be taken.
	Masked bool
}

// Box returns the space of n continuous values between low and high.
func Box(n int, low, high float32) ActionSpace {
	space := ActionSpace{Low: make([]float32, n), High: make([]float32, n)}
	for i := range n {
		space.Low[i], space.High[i] = low, high
	}
	return space
}

// Discrete returns the space of one choice for each argument, among that many
// options.
func Discrete(options ...int) ActionSpace {
	return ActionSpace{Choices: options}
}

// IsInteger reports whether the i-th continuous value is rounded.
func (a ActionSpace) IsInteger(i int) bool { return a.Integer != nil && a.Integer[i] }

// IsLike reports whether two spaces are the same.
func (a ActionSpace) IsLike(other ActionSpace) bool {
	sameValues := slices.Equal(a.Low, other.Low) && slices.Equal(a.High, other.High)
	sameChoices := slices.Equal(a.Choices, other.Choices) && a.Masked == other.Masked
	return sameValues && slices.Equal(a.Integer, other.Integer) && sameChoices
}

// MaskSize returns the length of [Outcome.Mask].
func (a ActionSpace) MaskSize() (size int) {
	if !a.Masked {
		return 0
	}
	for _, options := range a.Choices {
		size += options
	}
	return size
}

// NewActions returns the buffers that [Env.Step] reads.
func (s Spec) NewActions() []Action {
	actions := make([]Action, max(s.Agents, 1))
	for i := range actions {
		space := s.Of(i).Action
		actions[i] = Action{
			Continuous: make([]float32, len(space.Low)),
			Discrete:   make([]int, len(space.Choices)),
		}
	}
	return actions
}

// NewOutcomes returns the buffers that [Env.Reset] and [Env.Step] fill.
func (s Spec) NewOutcomes() []Outcome {
	outcomes := make([]Outcome, max(s.Agents, 1))
	for i := range outcomes {
		own := s.Of(i)
		image := own.Observation.Image
		outcomes[i] = Outcome{
			Obs:   make([]float64, own.Observation.Size),
			Image: make([]uint8, image.Height*image.Width*image.Channels),
			Mask:  make([]bool, own.Action.MaskSize()),
			Stats: make([]float64, len(s.Stats)),
		}
	}
	return outcomes
}

func (s Spec) validate() error {
	agents := max(s.Agents, 1)
	if s.Roles != nil && len(s.Roles) != agents {
		return fmt.Errorf("it has %d agents, and %d roles", agents, len(s.Roles))
	}
	for i, role := range s.Roles {
		if err := s.Of(i).validateSpaces(); err != nil {
			return fmt.Errorf("agent %s: %w", literal.Quote(role.Name), err)
		}
	}
	return s.validateSpaces()
}

func (s Spec) validateSpaces() error {
	image := s.Observation.Image
	size, criticOnly := s.Observation.Size, s.Observation.CriticOnly
	switch {
	case min(size, criticOnly, image.Height, image.Width, image.Channels, s.Agents, s.TimeLimit) < 0:
		return errors.New("a size is negative")
	case image != ImageShape{} && image.Height*image.Width*image.Channels == 0:
		return fmt.Errorf("its image of %d×%d×%d is empty", image.Height, image.Width, image.Channels)
	case size == 0 && image.Height*image.Width*image.Channels == 0:
		return errors.New("it has no observation")
	case criticOnly > size:
		return fmt.Errorf("it keeps %d values for the critic, of a vector of %d", criticOnly, size)
	case criticOnly == size && image == ImageShape{}:
		return errors.New("its whole observation is for the critic, which leaves the actor none")
	case len(s.Action.Low) != len(s.Action.High):
		return fmt.Errorf("its action has %d lower bounds and %d upper bounds", len(s.Action.Low), len(s.Action.High))
	case len(s.Action.Low)+len(s.Action.Choices) == 0:
		return errors.New("it has no action")
	case s.Action.Integer != nil && len(s.Action.Integer) != len(s.Action.Low):
		return fmt.Errorf("its action has %d values, and says of %d whether they are integers",
			len(s.Action.Low), len(s.Action.Integer))
	case s.Action.Masked && len(s.Action.Choices) == 0:
		return errors.New("its action is masked, but has no discrete choice")
	}
	for i, low := range s.Action.Low {
		if high := s.Action.High[i]; low > high || math.IsNaN(float64(low)) || math.IsNaN(float64(high)) {
			return fmt.Errorf("action %d has the bounds %v to %v", i, low, high)
		}
	}
	for i, options := range s.Action.Choices {
		if options < 1 {
			return fmt.Errorf("choice %d has %d options", i, options)
		}
	}
	return s.Observation.validateLayout()
}
