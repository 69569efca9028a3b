package robots

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

const degree = math.Pi / 180

type vec = physics.Vec

var (
	alongX, alongY, alongZ = vec{X: 1}, vec{Y: 1}, vec{Z: 1}
	earthGravity           = vec{Z: -9.81}
)

func xyz(x, y, z float64) vec { return vec{X: x, Y: y, Z: z} }

// xz is a point in the plane of a planar robot.
func xz(x, z float64) vec { return vec{X: x, Z: z} }

// material is what a robot's geoms are made of. Its own shape is ignored.
type material physics.Geom

// These filters are for geoms that touch the floor alone, and for those that touch each other too.
var (
	floorOnly  = physics.Filter{Type: 1}
	everything = physics.Filter{Type: 1, Affinity: 1}
)

// noContact is a material that touches nothing.
func noContact(density float64) material { return material{Density: density} }

// onFloor gives a model its contacts, with a floor that has friction and between its own geoms.
func onFloor(model *physics.Model, floor physics.Surface) *physics.Model {
	floor.Dimensions = 3
	model.Contacts = model.PairGeoms(everything, floor)
	return model
}

// motors returns those of the joints that are numbered from first on, with a gear for each and
// with controls within ±limit.
func motors(first int, limit float64, gears ...float64) (all []physics.Actuator) {
	for i, gear := range gears {
		all = append(all, physics.Actuator{Joint: first + i, Gear: gear, Gain: 1, ControlRange: physics.Range{-limit, limit}})
	}
	return all
}

// times returns a gear so many times.
func times(count int, gear float64) []float64 { return slices.Repeat([]float64{gear}, count) }

// tilted returns a capsule that leans from upright towards x.
func (m material) tilted(center vec, tilt, radius, halfLength float64) physics.Geom {
	m.Pos = center
	m.Rot = physics.Turn(alongY, tilt)
	m.Radius = radius
	m.HalfLength = halfLength
	return physics.Geom(m)
}

// rod returns the capsule around a segment.
func (m material) rod(from, to vec, radius float64) physics.Geom {
	span := to.Sub(from)
	m.Pos = from.Plus(0.5, span)
	m.Rot = physics.Towards(span)
	m.Radius = radius
	m.HalfLength = span.Length() / 2
	return physics.Geom(m)
}

// crossbar returns a capsule along y.
func (m material) crossbar(center vec, halfLength, radius float64) physics.Geom {
	return m.rod(center.Plus(-halfLength, alongY), center.Plus(halfLength, alongY), radius)
}

func (m material) ball(center vec, radius float64) physics.Geom {
	return m.tilted(center, 0, radius, 0)
}

// cylinder returns an upright cylinder.
func (m material) cylinder(radius, halfHeight float64) physics.Geom {
	m.Shape = physics.Cylinder
	return m.tilted(vec{}, 0, radius, halfHeight)
}

// jointDefaults is what some of a robot's joints have in common.
type jointDefaults physics.Joint

// hinge returns a joint with a range, unless both ends are 0.
func (j jointDefaults) hinge(axis vec, low, high float64) physics.Joint {
	j.Axis = axis
	j.Range = physics.Range{low, high}
	j.Limit = physics.DefaultSoftness()
	return physics.Joint(j)
}

func (j jointDefaults) slide(axis vec, low, high float64) physics.Joint {
	j.Kind = physics.Slide
	return j.hinge(axis, low, high)
}

func joints(all ...physics.Joint) []physics.Joint { return all }
func geoms(all ...physics.Geom) []physics.Geom    { return all }

// chain hangs each body from the one before, and returns the first.
func chain(bodies ...physics.Body) physics.Body {
	if len(bodies) > 1 {
		bodies[0].Children = append(bodies[0].Children, chain(bodies[1:]...))
	}
	return bodies[0]
}

// bodyNames lists the bodies of some trees, depth first.
func bodyNames(trees []physics.Body) (all []string) {
	for _, body := range trees {
		all = append(all, body.Name)
		all = append(all, bodyNames(body.Children)...)
	}
	return all
}
