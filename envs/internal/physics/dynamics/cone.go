package dynamics

import "github.com/ppotui/ppotui/envs/internal/lanes"

// cone is a contact with the floor whose cone of friction is elliptic.
//
// Its residual u is J·a − reference along some axes, each scaled by its friction, and the normal
// one by slope. It costs ½·weight times the square of u's distance from the cone
// u₀ ≥ slope·|u₁…|. That is not quadratic where the contact slides, so there the solver takes
// Newton steps until the force has settled.
type cone struct {
	// guess is a [hessian], which each evaluation of a step hands to the next.
	guess    cells
	progress []iterate

	// axes are the loads of a unit of force along each, the normal first.
	axes          []twist
	point         vec
	slope, weight value
	reference     []value
}

// hessian is a cone's cost's, over its weight: normal·g·gᵀ + across·(I − t·tᵀ), where t is the
// heading of its slip, I is for the axes of friction, and g = (1, −slope·t). The force at u is
// −weight·H·u. A contact that sticks has no heading.
type hessian struct {
	normal, across value
	heading        []value
}

func (h hessian) values() []value { return append([]value{h.normal, h.across}, h.heading...) }

func hessianOf(values []value) hessian { return hessian{values[0], values[1], values[2:]} }

func sticking(dimensions int) hessian { return hessian{one, one, make([]value, dimensions-1)} }

func newCone(g *lanes.Graph, dimensions int) *cone {
	c := &cone{guess: newCells(g, sticking(dimensions).values())}
	for range dimensions {
		c.progress = append(c.progress, newIterate(g))
	}
	return c
}

func (c *cone) place(at contactPlace) {
	f := at.geom
	c.point, c.slope = at.point, f.sliding.Scale(f.coneSlope)
	c.axes = []twist{
		forceAt(c.point, vec{z: c.slope}), forceAt(c.point, vec{x: f.sliding}), forceAt(c.point, vec{y: f.sliding}),
		{angular: vec{z: f.spinning}}, {angular: vec{x: f.rolling}}, {angular: vec{y: f.rolling}},
	}[:len(c.progress)]
	c.weight = at.weight.Div(c.slope.Square())
	c.reference = nil
	for _, axis := range c.axes {
		c.reference = append(c.reference, axis.dot(at.velocity).Scale(-f.spring.damping))
	}
	c.reference[0] = c.reference[0].Plus(c.slope, at.restAccel)
}

func dot(a, b []value) (sum value) {
	for i := range a {
		sum = sum.Plus(a[i], b[i])
	}
	return sum
}

func (c *cone) residual(accel twist) (u []value) {
	for i, axis := range c.axes {
		u = append(u, axis.dot(accel).Sub(c.reference[i]))
	}
	return u
}

// hessianAt returns the Hessian at a residual.
func (c *cone) hessianAt(u []value) hessian {
	slip := dot(u[1:], u[1:]).Sqrt()
	sticks := slip.Plus(c.slope, u[0]).LessOrEqual(zero)
	slides := u[0].Less(c.slope.Mul(slip)).AndNot(sticks)
	perSlip := slides.Keep(slip.Inverse())
	normal := slides.Keep(c.slope.Square().Shift(1).Inverse())
	across := normal.Mul(c.slope).Mul(c.slope.Minus(u[0], perSlip))
	return hessian{
		normal:  sticks.Select(one, normal),
		across:  sticks.Select(one, across),
		heading: plus(make([]value, len(u)-1), perSlip, u[1:]),
	}
}

// force returns −weight·H·u.
func (c *cone) force(h hessian, u []value) []value {
	ahead := dot(h.heading, u[1:])
	push := c.weight.Mul(h.normal).Mul(c.slope.Mul(ahead).Sub(u[0]))
	across := c.weight.Mul(h.across)
	perHeading := across.Mul(ahead).Minus(c.slope, push)
	force := []value{push}
	for i, heading := range h.heading {
		force = append(force, perHeading.Mul(heading).Minus(across, u[1+i]))
	}
	return force
}

func (c *cone) guessedForce(u []value) []value { return c.force(hessianOf(c.guess.get()), u) }

// sumOfAxes returns Σ amount·axis.
func sumOfAxes(axes []twist, amounts []value) (sum twist) {
	for i, axis := range axes {
		sum = sum.plus(amounts[i], axis)
	}
	return sum
}

func (c *cone) asInertia() (inertia, twist) {
	h := hessianOf(c.guess.get())
	normal, across := c.weight.Mul(h.normal), c.weight.Mul(h.across)
	heading := sumOfAxes(c.axes[1:], h.heading)
	gradient := c.axes[0].plus(c.slope.Neg(), heading)

	m := inertia{}.minusOuter(gradient.scale(normal.Neg()), gradient).minusOuter(heading.scale(across), heading)
	for _, axis := range c.axes[1:] {
		m = m.minusOuter(axis.scale(across.Neg()), axis)
	}
	return m, sumOfAxes(c.axes, c.guessedForce(c.residual(twist{})))
}

func (c *cone) solvedLoad(accel twist) twist {
	return sumOfAxes(c.axes, c.guessedForce(c.residual(accel)))
}

// check takes a guess for wrong if its force is off by more than a tolerance. One that has slid
// the wrong way next sticks, since it would otherwise overshoot to and fro.
func (c *cone) check(accel twist, flips mask) mask {
	const tolerance = 1e-6
	u, guess := c.residual(accel), hessianOf(c.guess.get())
	found := c.hessianAt(u)
	force := c.force(found, u)
	miss := plus(force, one.Neg(), c.force(guess, u))
	wrong := dot(force, force).Scale(tolerance * tolerance).Less(dot(miss, miss))

	reverses := dot(guess.heading, found.heading).Less(zero)
	stuck, changes := sticking(len(u)).values(), wrong.And(flips)
	for i, next := range found.values() {
		c.guess[i].Set(changes.Select(reverses.Select(stuck[i], next), c.guess[i].Get()))
	}
	return wrong
}

func (c *cone) terms(accel twist) []term { return []term{coneTerm{c, accel}} }

// coneTerm is a cone's part of the cost, given the solved acceleration of its link.
type coneTerm struct {
	*cone
	accel twist
}

func (t coneTerm) aim(isFirst mask) {
	u := t.residual(t.accel)
	for i, force := range t.guessedForce(u) {
		t.progress[i].aim(isFirst, u[i], force)
	}
}

func (t coneTerm) derivatives(share value) (slope, curvature value) {
	var u, step []value
	for i := range t.progress {
		p := &t.progress[i]
		along, blended := p.at(share)
		u, step = append(u, along), append(step, p.alongStep)
		slope, curvature = slope.Plus(p.alongStep, blended), curvature.Plus(p.alongStep, p.blendedStep)
	}
	h := t.hessianAt(u)
	return slope.Sub(dot(step, t.force(h, u))), curvature.Sub(dot(step, t.force(h, step)))
}

func (t coneTerm) advance(share value) {
	var u []value
	for i := range t.progress {
		u = append(u, t.progress[i].advance(share))
	}
	t.guess.set(t.hessianAt(u).values())
}
