package mjcf

import (
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// negligibleMass is the mass up to which MuJoCo leaves a geom out of its body's.
const negligibleMass = 1e-14

// needsMass reports whether a body's mass matters. That of a dropped one counts towards settotalmass.
func (l *loader) needsMass(b *body) bool {
	return b != l.world && (!b.dropped || l.compiler.totalMass > 0)
}

// weighs reports whether a geom adds to a mass that matters.
func (l *loader) weighs(g *geom) bool {
	c := &l.compiler
	fromGeoms := c.inertiaFromGeoms == "true" || c.inertiaFromGeoms == "auto" && g.body.explicit == nil
	inGroups := float64(g.group) >= c.inertiaGroups[0] && float64(g.group) <= c.inertiaGroups[1]
	isHeavy := g.hasMass && g.mass > 0 || !g.hasMass && g.density > 0
	return l.needsMass(g.body) && fromGeoms && inGroups && isHeavy && g.kind != "plane"
}

// weighBodies gives each body its mass.
func (l *loader) weighBodies() {
	var total float64
	for _, b := range l.bodies {
		if l.needsMass(b) {
			l.weighBody(b)
			total += b.inertial.Mass
		}
	}
	if l.compiler.totalMass > 0 {
		for _, b := range l.bodies {
			b.inertial = scaled(b.inertial, max(tiny, l.compiler.totalMass/max(tiny, total)))
		}
	}
	for _, b := range l.bodies {
		if len(b.joints) > 0 && !b.dropped && !b.isMassive() {
			b.fail("a body that moves needs mass and inertia; give it a geom or an <inertial>")
		}
	}
}

// isMassive reports whether the body, or one that is welded to it, has mass and inertia about every axis.
func (b *body) isMassive() bool {
	moments := b.inertial.Moments
	if min(b.inertial.Mass, moments.X, moments.Y, moments.Z) >= tiny {
		return true
	}
	return slices.ContainsFunc(b.children, func(child *body) bool { return len(child.joints) == 0 && child.isMassive() })
}

func scaled(inertial physics.Inertial, factor float64) physics.Inertial {
	inertial.Mass *= factor
	inertial.Moments = inertial.Moments.Scale(factor)
	return inertial
}

func (l *loader) weighBody(b *body) {
	var parts []physics.Inertial
	for _, g := range b.geoms {
		if !l.weighs(g) || g.solid.Mass <= negligibleMass && g.hasMass {
			continue
		}
		if g.isShell {
			g.refuse("shellinertia is not supported; give the body an <inertial>")
		}
		density := g.density
		if g.hasMass {
			density = g.mass / g.solid.Mass
		}
		if density*g.solid.Mass > negligibleMass {
			parts = append(parts, scaled(g.solid, density))
		}
	}

	blamed := b.element
	switch {
	case len(parts) > 0:
		b.inertial = physics.Weld(parts...)
	case b.explicit != nil:
		blamed = b.explicit
		b.inertial = readInertial(b.explicit)
	default: // MuJoCo does this, and it shows once boundmass gives the body a mass.
		b.inertial = physics.Inertial{Center: b.pose.Pos, Rot: b.pose.Rot}
	}
	l.compiler.bound(&b.inertial, blamed)
}

func readInertial(e *element) physics.Inertial {
	e.required("pos")
	e.required("mass")
	pose := e.pose()
	inertial := physics.Inertial{Center: pose.Pos, Rot: pose.Rot}
	e.amount("mass", &inertial.Mass)
	e.vector("diaginertia", &inertial.Moments)

	var full [6]float64
	if e.numbers("fullinertia", full[:]) {
		if inertial.Moments != (physics.Vec{}) || pose.Rot != (physics.Quat{}) {
			e.fail("fullinertia cannot go with diaginertia or an orientation")
		}
		xx, yy, zz := full[0], full[1], full[2]
		xy, xz, yz := full[3], full[4], full[5]
		inertial = physics.Principal(inertial.Mass, pose.Pos, physics.Tensor{{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}})
		if inertial.Moments.Z < negligibleMass {
			e.fail("fullinertia must be positive definite")
		}
	}
	e.finish()
	return inertial
}

// bound applies boundmass, boundinertia and balanceinertia.
func (c *compiler) bound(inertial *physics.Inertial, e *element) {
	inertial.Mass = max(inertial.Mass, c.leastMass)
	x := max(inertial.Moments.X, c.leastInertia)
	y := max(inertial.Moments.Y, c.leastInertia)
	z := max(inertial.Moments.Z, c.leastInertia)
	inertial.Moments = physics.Vec{X: x, Y: y, Z: z}

	const rounding = 1e-12
	sum := x + y + z
	switch {
	case 2*max(x, y, z) <= sum*(1+rounding):
	case c.balancesInertia:
		inertial.Moments = physics.Vec{X: sum / 3, Y: sum / 3, Z: sum / 3}
	default:
		e.fail(`no two moments of inertia may add up to less than the third; <compiler balanceinertia="true"/> mends that`)
	}
}
