package dynamics

import (
	"cmp"
	"math"

	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// floorGeom is a geom that can touch the floor, at a fixed number of points.
type floorGeom struct {
	*geom
	margin float64
	// These are the coefficients of friction.
	sliding, spinning, rolling value
	// coneSlope is an elliptic cone's slope, over its sliding friction.
	coneSlope float64
	spring    spring
	contacts  []*floorContact

	// near is true where it may touch. Its contacts can be used only in an If on that.
	near mask
}

// floorContact is one point of a geom against the floor.
type floorContact struct {
	touching mask
	// These can be used only in an If on touching.
	point vec
	contact
}

// contact is a [pyramid] or a [cone]. The accelerations that it takes are its link's, once solved.
type contact interface {
	place(contactPlace)
	// asInertia returns what it adds to its link, as it is guessed to act.
	asInertia() (inertia, twist)
	// check returns where the guess is wrong, and changes it there if flips is set.
	check(accel twist, flips mask) mask
	solvedLoad(accel twist) twist
	terms(accel twist) []term
}

// contactPlace is where a geom touches the floor, with its link's velocity and what its spring gives.
type contactPlace struct {
	geom              *floorGeom
	point             vec
	velocity          twist
	weight, restAccel value
}

// frictionOf returns a coefficient of friction at the program's scale.
func frictionOf(coefficient float64, scale value) value {
	const least = 1e-5
	return scale.Scale(max(coefficient, least))
}

// pyramidSpring returns a contact's spring, given the sum of its two bodies' inverse weights.
func (r *Robot) pyramidSpring(s physics.Surface, sliding, invWeight value) spring {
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
		f.spring = r.pyramidSpring(surface, f.sliding, g.body.invWeight)
		newContact := func() contact { return newPyramid(r.g, surface.Dimensions) }
		if r.model.Elliptic && surface.Dimensions > 1 {
			f.spring = newSpring(surface.Softness, r.model.Timestep, g.body.invWeight)
			f.coneSlope = 1 / math.Sqrt(cmp.Or(r.model.ImpedanceRatio, 1))
			newContact = func() contact { return newCone(r.g, surface.Dimensions) }
		}
		for range g.lowPointCount() {
			f.contacts = append(f.contacts, &floorContact{contact: newContact()})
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
			c.point = low.locate()
			c.point.z = floor.Add(gap.Scale(0.5)) // midway between the surfaces
			weight, restAccel := f.spring.at(gap.Neg().Shift(f.margin))
			c.place(contactPlace{f, c.point, l.velocity, weight, restAccel})
		})
	}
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
		extraInertia, extraLoad := c.asInertia()
		inertias.add(extraInertia.values())
		loads.add(extraLoad.values())
	})
	return inertiaOf(inertias.get()), twistOf(loads.get())
}
