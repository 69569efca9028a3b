package teams

import (
	"math/rand/v2"
	"slices"
)

const maxStages = 8

type subtask uint8

const (
	twoLandmarks subtask = iota
	doubleActivate
	lemonHunt
	crafting
	machining
	dropping
	subtaskCount
)

var subtaskNames = [subtaskCount]string{"landmarks", "double_activate", "lemon_hunt", "crafting", "machine", "drop_off"}

// What may stand at each place in a tree. A tree of one stage has only a last.
var (
	firstSubtasks  = []subtask{crafting, machining, doubleActivate, twoLandmarks}
	middleSubtasks = []subtask{crafting, machining, doubleActivate}
	lastSubtasks   = []subtask{crafting, machining, lemonHunt, dropping}
)

func (s subtask) inputs() int {
	switch s {
	case twoLandmarks:
		return 0
	case crafting:
		return 2
	default:
		return 1
	}
}

// appearance is an object's shape and colour, counted from 1. Zero is no object.
type appearance uint8

const (
	colorCount      = 3
	appearanceCount = int(shapeCount) * colorCount
)

func (l appearance) shape() shape        { return shape((l - 1) / colorCount) }
func (l appearance) color() paletteIndex { return paletteIndex((l - 1) % colorCount) }

type stage struct {
	Kind subtask
	// Inputs appear when the stage begins, and are used up when it ends. Outputs are the next one's inputs.
	Inputs, Outputs [2]appearance
	// Lemon is what a lemon hunt's input becomes.
	Lemon appearance
}

// takesTwo says whether forced cooperation changes a stage.
func (s stage) takesTwo() bool {
	return s.Kind == twoLandmarks || s.Kind == doubleActivate || s.Kind == lemonHunt
}

// drawTree fills a tree. With forced cooperation, at least one of its stages takes two agents.
func drawTree(tree []stage, forced bool, rng *rand.Rand) {
	for {
		drawTreeBackwards(tree, rng)
		if !forced || slices.ContainsFunc(tree, stage.takesTwo) {
			return
		}
	}
}

func drawTreeBackwards(tree []stage, rng *rand.Rand) {
	var needed [2]appearance
	for k := len(tree) - 1; k >= 0; k-- {
		s := &tree[k]
		*s = stage{Kind: drawSubtask(k, tree[k+1:], rng), Outputs: needed}
		for i := range s.Kind.inputs() {
			s.Inputs[i] = s.newAppearance(rng)
		}
		switch {
		case s.Kind == lemonHunt:
			s.Lemon = s.newAppearance(rng)
		case s.Kind == machining && k == len(tree)-1:
			s.Outputs[0] = s.newAppearance(rng)
		}
		needed = s.Inputs
	}
}

// drawSubtask draws the kind of stage k, given the stages after it.
func drawSubtask(k int, later []stage, rng *rand.Rand) subtask {
	choices := middleSubtasks
	if len(later) == 0 {
		choices = lastSubtasks
	} else if k == 0 {
		choices = firstSubtasks
	}
	for {
		kind := choices[rng.IntN(len(choices))]
		if kind == crafting || !slices.ContainsFunc(later, func(s stage) bool { return s.Kind == kind }) {
			return kind
		}
	}
}

// newAppearance draws an appearance that the stage does not use yet.
func (s *stage) newAppearance(rng *rand.Rand) appearance {
	for {
		l := appearance(1 + rng.IntN(appearanceCount))
		if !slices.Contains(s.Inputs[:], l) && !slices.Contains(s.Outputs[:], l) {
			return l
		}
	}
}
