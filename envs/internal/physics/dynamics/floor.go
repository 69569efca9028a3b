package dynamics

import (
	"github.com/ppotui/ppotui/envs/internal/lanes"
)

// floorContact is the sphere at one end of a capsule, against the floor. It has a row for each
// edge of its friction pyramid, or without friction one row.
type floorContact struct {
	geom *geom
	// end is in the link's frame.
	end      vec
	margin   float64
	friction value
	spring   spring
	rows     []row

	touching mask
	// These, and the rows' values, can be used only in an If on touching. The edges are
	// up ± tangents[0] and up ± tangents[1].
	point    vec
	tangents [2]vec
}

func (r *Robot) planFloorContacts(frictionScale value) {
	if r.model.Floor == nil {
		return
	}
	for _, g := range r.geoms {
		if g.NoContact || g.Flat {
			continue
		}
		surface := g.Surface.Combine(r.model.Floor.Surface)
		friction := frictionScale.Scale(surface.Friction)
		invWeight, edges := g.body.invWeight, 1
		if surface.Friction > 0 {
			square := friction.Square()
			invWeight, edges = invWeight.Mul(square.Shift(1)).Mul(square.Scale(2)), 4
		}
		ends := []vec{g.center.add(g.half).snapped(), g.center.sub(g.half).snapped()}
		if g.HalfLength == 0 {
			ends = ends[:1]
		}
		for _, end := range ends {
			c := &floorContact{geom: g, end: end, margin: surface.Margin, friction: friction}
			c.spring = newSpring(surface.Softness, r.model.Timestep, invWeight)
			for range edges {
				c.rows = append(c.rows, row{slack: r.g.Flag(mask{})})
			}
			g.body.link.floor = append(g.body.link.floor, c)
		}
	}
}

// collideFloor finds the contacts of one link that touch, and their rows.
func (r *Robot) collideFloor(l *link) {
	for _, c := range l.floor {
		floor := r.origin.z.Neg().Shift(r.model.Floor.Height)
		height := l.heightOf(c.end)
		c.touching = height.Less(floor.Shift(c.geom.Radius + c.margin))
		r.constrained = r.constrained.Or(c.touching)
		r.g.If(c.touching, func() {
			gap := height.Sub(floor).Shift(-c.geom.Radius)
			c.point = l.locate(c.end)
			c.point.z = floor.Add(gap.Scale(0.5)) // midway between the surfaces
			c.alignPyramid(l.frame.times(c.geom.half).level())
			weight, restAccel := c.spring.at(gap.Neg().Shift(c.margin))
			for i, speed := range c.alongEdges(l.velocity) {
				c.rows[i].weight, c.rows[i].reference = weight, c.spring.reference(restAccel, speed)
			}
		})
	}
}

// alignPyramid turns the pyramid to the capsule's projection on the floor.
func (c *floorContact) alignPyramid(projection vec) {
	t := vec{y: c.friction}
	// A quarter turn gives the same pyramid, so one that stays along an axis need not be turned.
	if !isZero(projection.x) && !isZero(projection.y) {
		length := projection.length()
		isTilted := lanes.Const(1e-15 * c.geom.HalfLength).Less(length)
		t = choose(isTilted, projection.scale(c.friction.Div(length)), t)
	}
	c.tangents = [2]vec{t, {x: t.y.Neg(), y: t.x}}
}

// alongEdges returns each row's part of a link's velocity or acceleration.
func (c *floorContact) alongEdges(motion twist) []value {
	v := motion.at(c.point)
	first, second := c.tangents[0].dot(v), c.tangents[1].dot(v)
	return []value{v.z.Add(first), v.z.Sub(first), v.z.Add(second), v.z.Sub(second)}[:len(c.rows)]
}

// sumOfEdges returns Σ amount·edge.
func (c *floorContact) sumOfEdges(amount func(row int) value) vec {
	var a [4]value
	for i := range c.rows {
		a[i] = amount(i)
	}
	sum := vec{z: a[0].Add(a[1]).Add(a[2].Add(a[3]))}
	return sum.plus(a[0].Sub(a[1]), c.tangents[0]).plus(a[2].Sub(a[3]), c.tangents[1])
}

// asInertia returns what the rows that are not slack add to their link: the inertia
// Σ weight·edge·edgeᵀ at the point, and the force Σ weight·reference·edge.
func (c *floorContact) asInertia() (inertia, twist) {
	var w [4]value
	for i := range c.rows {
		w[i] = c.rows[i].activeWeight()
	}
	sum := c.sumOfEdges(func(i int) value { return w[i] })
	mass := symmetric{diagonal: vec{z: sum.z}, off: vec{y: sum.x, z: sum.y}}
	mass = mass.plusOuter(w[0].Add(w[1]), c.tangents[0]).plusOuter(w[2].Add(w[3]), c.tangents[1])
	force := c.sumOfEdges(func(i int) value { return w[i].Mul(c.rows[i].reference) })
	return inertiaAt(c.point, mass), forceAt(c.point, force)
}

// addFloorContacts is a system's constrain.
func (r *Robot) addFloorContacts(l *link, m inertia, load twist) (inertia, twist) {
	if len(l.floor) == 0 {
		return m, load
	}
	inertias, loads := newCells(r.g, m.values()), newCells(r.g, load.values())
	for _, c := range l.floor {
		r.g.If(c.touching, func() {
			extraInertia, extraLoad := c.asInertia()
			inertias.add(extraInertia.values())
			loads.add(extraLoad.values())
		})
	}
	return inertiaOf(inertias.get()), twistOf(loads.get())
}

// load returns the contact's load on its link, once the system is solved.
func (c *floorContact) load() twist {
	along := c.alongEdges(c.geom.body.link.accel)
	return forceAt(c.point, c.sumOfEdges(func(i int) value { return c.rows[i].force(along[i]) }))
}
