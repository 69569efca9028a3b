package dynamics

import (
	"cmp"

	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// floorGeom is a geom that can touch the floor, at a fixed number of points.
type floorGeom struct {
	*geom
	margin float64
	// These are the coefficients of friction.
	sliding, spinning, rolling value
	spring                     spring
	contacts                   []*floorContact

	// near is true where it may touch. Its contacts can be used only in an If on that.
	near mask
}

// floorContact is one point of a geom against the floor. It has a row for each edge of its
// friction pyramid, or without friction one row.
type floorContact struct {
	pyramid
	rows     []row
	touching mask
}

// frictionOf returns a coefficient of friction at the program's scale.
func frictionOf(coefficient float64, scale value) value {
	const least = 1e-5
	return scale.Scale(max(coefficient, least))
}

// contactSpring returns a contact's spring, given the sum of its two bodies' inverse weights.
func (r *Robot) contactSpring(s physics.Surface, sliding, invWeight value) spring {
	if s.Dimensions > 1 {
		square := sliding.Square()
		invWeight = invWeight.Mul(square.Shift(1)).Mul(square.Scale(2 / cmp.Or(r.model.ImpedanceRatio, 1)))
	}
	return newSpring(s.Softness, r.model.Timestep, invWeight)
}

func (r *Robot) planFloorContacts(frictionScale value) {
	for _, c := range r.model.Contacts {
		g, surface := r.geoms[c.B], c.Surface
		if c.A != physics.Floor || g.body.link == r.world {
			continue
		}
		f := &floorGeom{
			geom:     g,
			margin:   surface.Margin,
			sliding:  frictionOf(surface.Sliding, frictionScale),
			spinning: frictionOf(surface.Spinning, frictionScale),
			rolling:  frictionOf(surface.Rolling, frictionScale),
		}
		f.spring = r.contactSpring(surface, f.sliding, g.body.invWeight)
		for range g.lowPointCount() {
			f.contacts = append(f.contacts, &floorContact{rows: newRows(r.g, edgeCount(surface.Dimensions))})
		}
		g.body.link.floor = append(g.body.link.floor, f)
	}
}

// collideFloor finds the contacts of one link that touch, and their rows.
func (r *Robot) collideFloor(l *link) {
	floor := r.origin.z.Neg().Shift(r.model.FloorHeight)
	l.nearFloor = mask{}
	for _, f := range l.floor {
		if f.Shape == physics.Capsule { // Its ends are as quick to test as a bound would be.
			f.near = lanes.Bool(true)
			r.collideGeom(f, floor)
			for _, c := range f.contacts {
				l.nearFloor = l.nearFloor.Or(c.touching)
			}
			continue
		}
		f.near = f.lowestBound().Less(floor.Shift(f.margin))
		r.g.If(f.near, func() { r.collideGeom(f, floor) })
		l.nearFloor = l.nearFloor.Or(f.near)
	}
	r.constrained = r.constrained.Or(l.nearFloor)
}

func (r *Robot) collideGeom(f *floorGeom, floor value) {
	l := f.body.link
	for i, low := range f.lowPoints() {
		c := f.contacts[i]
		c.touching = low.height.Less(floor.Shift(low.radius + f.margin))
		r.g.If(c.touching, func() {
			gap := low.height.Sub(floor).Shift(-low.radius)
			point := low.locate()
			point.z = floor.Add(gap.Scale(0.5)) // midway between the surfaces
			c.pyramid = f.pyramidAt(point, len(c.rows))
			weight, restAccel := f.spring.at(gap.Neg().Shift(f.margin))
			for i, speed := range c.alongEdges(l.velocity) {
				c.rows[i].weight, c.rows[i].reference = weight, f.spring.reference(restAccel, speed)
			}
		})
	}
}

// pyramidAt returns the pyramid at a point. A capsule's is turned to its projection on the floor.
func (f *floorGeom) pyramidAt(point vec, edges int) pyramid {
	first := identity.y
	if f.Shape == physics.Capsule {
		projection := f.body.link.frame.times(f.half).level()
		// A quarter turn gives the same pyramid, so one that stays along an axis need not be turned.
		if !isZero(projection.x) && !isZero(projection.y) {
			length := projection.length()
			isTilted := lanes.Const(1e-15 * f.HalfLength).Less(length)
			first = choose(isTilted, projection.scale(length.Inverse()), first)
		}
	}
	second := identity.z.cross(first)
	slides := []vec{first.scale(f.sliding), second.scale(f.sliding)}
	spins := []vec{{z: f.spinning}, first.scale(f.rolling), second.scale(f.rolling)}
	return newPyramid(point, identity.z, slides, spins, edges)
}

// eachFloorContact traces body for each of a link's contacts, in the lanes where it touches.
func (r *Robot) eachFloorContact(l *link, body func(*floorGeom, *floorContact)) {
	r.g.If(l.nearFloor, func() {
		for _, f := range l.floor {
			r.g.If(f.near, func() {
				for _, c := range f.contacts {
					r.g.If(c.touching, func() { body(f, c) })
				}
			})
		}
	})
}

// addFloorContacts is a system's constrain.
func (r *Robot) addFloorContacts(l *link, m inertia, load twist) (inertia, twist) {
	if len(l.floor) == 0 {
		return m, load
	}
	inertias, loads := newCells(r.g, m.values()), newCells(r.g, load.values())
	r.eachFloorContact(l, func(_ *floorGeom, c *floorContact) {
		weights, forces := make([]value, len(c.rows)), make([]value, len(c.rows))
		for i := range c.rows {
			weights[i] = c.rows[i].activeWeight()
			forces[i] = weights[i].Mul(c.rows[i].reference)
		}
		inertias.add(c.inertia(weights).values())
		loads.add(c.load(forces).values())
	})
	return inertiaOf(inertias.get()), twistOf(loads.get())
}

// solvedLoad returns the contact's load on its link, once the system is solved.
func (c *floorContact) solvedLoad(l *link) twist {
	return c.load(forcesOf(c.rows, c.alongEdges(l.accel)))
}
