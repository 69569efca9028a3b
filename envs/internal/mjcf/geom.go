package mjcf

import (
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// geomSettings holds a geom's attributes.
type geomSettings struct {
	kind   string
	size   [3]float64
	at     placement
	fromTo segment
	// meshName is the geom's mesh, or the one that a primitive is fitted to at fitScale.
	meshName string
	fitScale float64

	group         int
	density, mass float64
	hasMass       bool
	isShell       bool
	fluidShape    string

	contactType, affinity int
	surface               surfaceSettings
	priority              int
	mix                   float64
}

func defaultGeom() geomSettings {
	return geomSettings{
		kind:        "sphere",
		fitScale:    1,
		density:     physics.Water,
		contactType: 1,
		affinity:    1,
		surface:     defaultSurface(1, 0.005, 0.0001),
		mix:         1,
	}
}

func (s *geomSettings) read(e *element) {
	e.keyword("type", &s.kind, "plane", "hfield", "sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh", "sdf")
	e.leading("size", s.size[:])
	s.at.read(e)
	s.fromTo.read(e)
	if e.has("mesh") {
		s.meshName = e.text("mesh")
	}
	e.amount("fitscale", &s.fitScale)

	e.integer("group", &s.group)
	e.amount("density", &s.density)
	if e.amount("mass", &s.mass) {
		s.hasMass = true
	}
	e.boolean("shellinertia", &s.isShell)
	e.keyword("fluidshape", &s.fluidShape, "none", "ellipsoid")

	e.integer("contype", &s.contactType)
	e.integer("conaffinity", &s.affinity)
	e.integer("priority", &s.priority)
	e.amount("solmix", &s.mix)
	s.surface.read(e, 3)
	e.refuseUnlessZero("surfacevel")
	e.finish("name", "material", "rgba", "user", "hfield", "fluidcoef")
}

func (s *geomSettings) filter() physics.Filter {
	return physics.Filter{Type: uint32(s.contactType), Affinity: uint32(s.affinity)}
}

// geom is a <geom>.
type geom struct {
	*element
	geomSettings
	body *body
	// pose is in the body's frame.
	pose physics.Pose
	// touches says that it is in a contact.
	touches bool
	// resolvedSurface is set by the first call of ownSurface.
	resolvedSurface *physics.Surface
	// built is nil for a geom that the model lacks. number is its place among the others.
	built  *physics.Geom
	number int
	// solid is its mass at a density of 1, in the body's frame.
	solid physics.Inertial
}

func (l *loader) readGeom(e *element, in scope) *geom {
	g := &geom{element: e, body: in.body, geomSettings: l.classOf(e, "class", in.class).geom}
	g.read(e)
	pose := g.at.Pose
	if g.fromTo.given {
		pose = g.stretch()
	}
	g.pose = in.frame.Then(pose)
	return g
}

// stretch sizes the geom to reach along its fromto, and returns its pose.
func (g *geom) stretch() physics.Pose {
	span := g.fromTo.span()
	switch g.kind {
	case "capsule", "cylinder":
		g.size[1] = span.Length() / 2
	case "box", "ellipsoid":
		g.size = [3]float64{g.size[0], g.size[0], span.Length() / 2}
	default:
		g.fail("fromto needs a capsule, a cylinder, a box or an ellipsoid, and this is a %s", g.kind)
	}
	if g.at.Pos != (physics.Vec{}) {
		g.fail("it has both pos and fromto")
	}
	return physics.Pose{Pos: g.fromTo.middle(), Rot: towards(g.direction("fromto", span))}
}

func (g *geom) isRound() bool { return g.kind == "sphere" || g.kind == "capsule" }

// shapeGeoms gives a shape to each geom of the model, and to those that only add mass.
func (l *loader) shapeGeoms() {
	fluid := l.file.Model.Fluid
	for _, g := range l.geoms {
		inModel := g.body != l.world && !g.body.dropped
		switch {
		case l.fault != nil:
			return
		case g.kind == "plane" && g.body.link != l.world:
			g.fail("a plane cannot be on a body that moves")
		case g.kind == "plane":
		case g.kind == "hfield" || g.kind == "sdf":
			if g.touches || l.weighs(g) {
				g.refuse("a geom of type %s is not supported", g.kind)
			}
		case g.kind == "mesh" || g.meshName != "":
			if g.touches || l.weighs(g) {
				l.shapeFromMesh(g)
			}
		case inModel || l.weighs(g):
			g.shapePrimitive()
		}
		if inModel && g.fluidShape == "ellipsoid" && (fluid.Density > 0 || fluid.Viscosity > 0) {
			l.simplify(g.element, "the ellipsoid model of drag", "drag acts on each body as on a box")
		}
	}
}

// shapePrimitive builds the geom from its size.
func (g *geom) shapePrimitive() {
	built := g.newBuilt()
	sizes := 3
	switch g.kind {
	case "sphere":
		sizes = 1
		built.Shape = physics.Capsule
	case "capsule":
		sizes = 2
		built.Shape = physics.Capsule
	case "cylinder":
		sizes = 2
		built.Shape = physics.Cylinder
	case "box":
		built.Shape = physics.Box
	case "ellipsoid":
		built.Shape = physics.Ellipsoid
	}
	if slices.Min(g.size[:sizes]) < tiny {
		g.fail("a %s needs a size of %d positive numbers", g.kind, sizes)
	}
	clear(g.size[sizes:])
	if sizes == 3 {
		built.HalfSides = vectorOf(g.size[:])
	} else {
		built.Radius, built.HalfLength = g.size[0], g.size[1]
	}

	g.built = built
	unitDensity := *built
	unitDensity.Density = 1
	g.solid = unitDensity.Inertial()
}

// newBuilt returns the geom as the model has it, but for its shape. Its body holds its mass.
func (g *geom) newBuilt() *physics.Geom {
	built := &physics.Geom{Name: g.text("name"), Pos: g.pose.Pos, Rot: g.pose.Rot}
	if g.touches {
		built.Filter = g.filter()
		built.Surface = g.ownSurface()
	}
	return built
}
