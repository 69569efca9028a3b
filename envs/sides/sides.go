// Package sides tells which agents of a game play together, and which against each other.
//
// This package is not part of ppotui's stable API, and may change.
package sides

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs"
)

// Count returns how many sides there are, given each agent's.
func Count(sides []int) int { return slices.Max(sides) + 1 }

// Check refuses a list that does not part some agents into sides 0, 1 and so on.
func Check(sides []int, agents int) error {
	if len(sides) != agents {
		return fmt.Errorf("it gives the sides of %d agents, and there are %d", len(sides), agents)
	}
	if slices.Min(sides) < 0 || Count(sides) < 2 {
		return fmt.Errorf("a game needs sides 0 and 1 at least, and it has %v", sides)
	}
	for side := range Count(sides) {
		if !slices.Contains(sides, side) {
			return fmt.Errorf("side %d has no agent in %v", side, sides)
		}
	}
	return nil
}

// ByName puts agents on one side if their names differ only by a number at the end, as red_0
// and red_1 do. Agents with no names are all on side 0.
func ByName(spec envs.Spec) []int {
	stem := func(agent int) string { return strings.TrimRight(spec.Roles[agent].Name, "0123456789") }
	return group(spec.Agents, func(a, b int) bool { return spec.Roles == nil || stem(a) == stem(b) })
}

// Likeliest returns the sides of a game that is known to be competitive: those of [ByName] if
// there are several, and otherwise one for each agent.
func Likeliest(spec envs.Spec) []int {
	if named := ByName(spec); Count(named) > 1 {
		return named
	}
	return Apart(spec.Agents)
}

// Apart gives each of some agents a side of its own.
func Apart(agents int) []int { return group(agents, func(a, b int) bool { return a == b }) }

// group gives each agent the side of the first that it belongs with, or else a new one.
func group(agents int, together func(a, b int) bool) []int {
	sides := make([]int, max(agents, 1))
	count := 0
	for agent := range sides {
		first := 0
		for first < agent && !together(first, agent) {
			first++
		}
		if first < agent {
			sides[agent] = sides[first]
			continue
		}
		sides[agent] = count
		count++
	}
	return sides
}

// Mean returns a side's mean of a value that each agent has.
func Mean(sides []int, side int, valueOf func(agent int) float64) float64 {
	var sum, count float64
	for agent, own := range sides {
		if own == side {
			sum += valueOf(agent)
			count++
		}
	}
	return sum / count
}
