package teams

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
)

const gridSpacing = 50.0

// ground is where things may be put in four rooms.
type ground struct {
	// slots are for stations: the middle of each room's two outer walls.
	slots [8]r2.Vec
	// spots are for objects: a grid, less the points at which one would touch a slot.
	// An agent covers one at most, and at any size there are more than maxAgents+1.
	spots []r2.Vec
}

func newGround(half r2.Vec) ground {
	var g ground
	for room, sign := range [...]r2.Vec{{X: 1, Y: 1}, {X: -1, Y: 1}, {X: -1, Y: -1}, {X: 1, Y: -1}} {
		g.slots[2*room] = r2.Vec{X: sign.X * half.X / 2, Y: sign.Y * (half.Y - stationRadius)}
		g.slots[2*room+1] = r2.Vec{X: sign.X * (half.X - stationRadius), Y: sign.Y * half.Y / 2}
	}
	columns, rows := math.Floor(half.X/gridSpacing), math.Floor(half.Y/gridSpacing)
	for row := 0.5 - rows; row < rows; row++ {
		for column := 0.5 - columns; column < columns; column++ {
			spot := r2.Vec{X: gridSpacing * column, Y: gridSpacing * row}
			touches := func(slot r2.Vec) bool { return within(slot, spot, stationRadius+objectRadius) }
			if !slices.ContainsFunc(g.slots[:], touches) {
				g.spots = append(g.spots, spot)
			}
		}
	}
	return g
}

// covered says whether an object on a spot would touch an agent.
func covered(spot r2.Vec, agents []agent) bool {
	for i := range agents {
		if within(agents[i].Pose.At, spot, agentRadius+objectRadius) {
			return true
		}
	}
	return false
}

// nearestSpot returns the uncovered spot that is nearest to a point.
func (g *ground) nearestSpot(point r2.Vec, agents []agent) r2.Vec {
	best := r2.Vec{X: math.Inf(1)}
	for _, spot := range g.spots {
		if nearer(spot, best, point) && !covered(spot, agents) {
			best = spot
		}
	}
	return best
}

// anySpot draws an uncovered spot other than one.
func (g *ground) anySpot(except r2.Vec, agents []agent, rng *rand.Rand) r2.Vec {
	for {
		spot := g.spots[rng.IntN(len(g.spots))]
		if spot != except && !covered(spot, agents) {
			return spot
		}
	}
}
