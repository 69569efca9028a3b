package teams

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs"
)

// Landmarks and Signal both take place in a room with coloured zones.
const (
	roomSize = 200.0
	// roomSight takes in the whole room from any corner.
	roomSight = 270.0
	maxZones  = 6
	// zoneSize is how many values a zone takes in a vector: its sighting, and whether a partner is in it.
	zoneSize = sightingSize + 1
)

func readZoneCount(args *envs.Args) int { return args.Int("num_landmarks", 4, 2, maxZones) }

func zoneShape(zones, timeLimit int, stats ...string) taskShape {
	return taskShape{
		floor: oneRoom(roomSize, roomSize), sight: roomSight,
		ownValues: zones * zoneSize, continuous: turn + 1, timeLimit: timeLimit, stats: stats,
	}
}

// zoneRadius sizes zones that stand some angle apart on a circle, so that they all but touch.
func zoneRadius(circle, apart float64) float64 {
	const most = 36
	return min(0.95*circle*math.Sin(apart/2), most)
}

// zone returns the kth zone. An agent is in it when its centre is.
func zone(k int, at r2.Vec, radius float64) entity {
	return entity{at: at, radius: radius, reach: radius, color: paletteIndex(k)}
}

func (a *agent) in(zone entity) bool { return !a.Hidden && zone.reachedFrom(a.Pose.At) }

func (t *team) observeZones(self int, zones []entity, o *envs.Outcome) {
	v := t.viewer(self, o)
	if !t.pixels {
		first, agents := t.agentsWith(self)
		before, after := agents[:self-first], agents[self-first+1:]
		for _, z := range zones {
			inside := func(a agent) bool { return a.in(z) }
			v.sighting(z)
			v.add(indicator(slices.ContainsFunc(before, inside) || slices.ContainsFunc(after, inside)))
		}
	}
	t.observe(self, zones, &v, o.Image)
}
