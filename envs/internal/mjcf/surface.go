package mjcf

import (
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// leastFriction is MuJoCo's floor for a coefficient of friction.
const leastFriction = 1e-5

// surfaceSettings holds the attributes that a geom and a <pair> have in common.
type surfaceSettings struct {
	dimensions int
	// friction is sliding, spinning and rolling for a geom. A pair has the first and the last twice.
	friction [5]float64
	margin   float64
	softness softness
}

func defaultSurface(friction ...float64) surfaceSettings {
	s := surfaceSettings{dimensions: 3, softness: defaultSoftness()}
	copy(s.friction[:], friction)
	return s
}

// read takes up to some number of coefficients of friction. A gap only reports contacts that exert no force.
func (s *surfaceSettings) read(e *element, coefficients int) {
	e.integer("condim", &s.dimensions)
	if !slices.Contains([]int{1, 3, 4, 6}, s.dimensions) {
		e.fail("condim must be 1, 3, 4 or 6")
	}
	e.leading("friction", s.friction[:coefficients])
	e.number("margin", &s.margin)
	s.softness.read(e, "")
	e.refuseUnlessZero("adhesion")
	var gap float64
	e.number("gap", &gap)
	if gap < 0 {
		e.refuse("a negative gap is not supported")
	}
}

func (s *surfaceSettings) resolve(e *element, sliding, spinning, rolling float64) physics.Surface {
	return physics.Surface{
		Dimensions: s.dimensions,
		Sliding:    max(sliding, leastFriction),
		Spinning:   max(spinning, leastFriction),
		Rolling:    max(rolling, leastFriction),
		Margin:     s.margin,
		Softness:   s.softness.resolve(e),
	}
}

// ownSurface returns what the geom brings to a contact.
func (g *geom) ownSurface() physics.Surface {
	if g.resolvedSurface == nil {
		friction := g.surface.friction
		surface := g.surface.resolve(g.element, friction[0], friction[1], friction[2])
		surface.Priority = g.priority
		surface.Mix = g.mix
		g.resolvedSurface = &surface
	}
	return *g.resolvedSurface
}

// combine returns the surface of a contact between two geoms.
func (l *loader) combine(a, b *geom) physics.Surface {
	first, second := a.ownSurface(), b.ownSurface()
	if first.Priority == second.Priority && first.Softness.Power != second.Softness.Power {
		l.simplify(b.element, "the mean of its power in solimp and that of "+a.place(), roundedPowers)
	}
	return first.Combine(second)
}

// pairSettings holds the attributes of a <pair>, which takes nothing from its geoms.
type pairSettings struct {
	surfaceSettings
	// frictionSoftness is solreffriction, which only elliptic cones use, and only if it is not 0.
	frictionSoftness []float64
}

func defaultPair() pairSettings {
	return pairSettings{surfaceSettings: defaultSurface(1, 1, 0.005, 0.0001, 0.0001)}
}

func (s *pairSettings) read(e *element) {
	s.surfaceSettings.read(e, len(s.friction))
	if given := e.list("solreffriction"); len(given) > 0 {
		s.frictionSoftness = given
	}
	e.finish("name")
}

func (s *pairSettings) surface(e *element) physics.Surface {
	f := s.friction
	if s.dimensions >= 3 && f[0] != f[1] || s.dimensions == 6 && f[3] != f[4] {
		e.loader.simplify(e, "friction that differs by direction", "friction is the same in every direction")
	}
	isSet := func(x float64) bool { return x != 0 }
	if s.dimensions > 1 && e.loader.file.Model.Elliptic && slices.ContainsFunc(s.frictionSoftness, isSet) {
		e.loader.simplify(e, "solreffriction", "friction is as soft as its contact")
	}
	return s.resolve(e, (f[0]+f[1])/2, f[2], (f[3]+f[4])/2)
}
