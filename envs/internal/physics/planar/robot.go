package planar

import (
	"errors"
	"fmt"
	"math"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

const (
	// Link 0 stands for the world, so that every other link has a parent.
	world = 0
	root  = 1
	// hingeOffset takes a link's number to its hinge's joint coordinate, which
	// follows the root's two slides.
	hingeOffset = 1
)

// robot is a compiled [physics.Model].
type robot struct {
	timestep     float64
	integrator   physics.Integrator
	gravity      Vec
	controlLimit float64
	origin       Vec // the root's anchor when its slides are at 0
	rest         []float64

	links   []link
	motors  []int // the link that each control drives
	limited []int // the links whose hinges have a range
	geoms   []geom
	pairs   []pair
	rows    int // how many constraint rows can exist at once
}

// link is a body and its hinge. Its frame's origin is the hinge's anchor.
type link struct {
	physics.Joint
	parent int
	sign   float64 // the turn in the plane for a unit of joint position
	offset Vec     // the anchor, in the parent's frame

	mass, inertia float64 // inertia is about center
	center        Vec

	invWeight, jointInvWeight float64
	limit                     physics.Spring
	row                       int
}

// geom is a capsule in its link's frame, and the parameters of its contact with the floor.
type geom struct {
	link         int
	center, half Vec // the ends are center ± half
	radius       float64
	surface      physics.Surface

	floor   physics.Surface
	pyramid [pyramidRows]edge
	spring  physics.Spring
	row     int
}

// reach returns the distance from the centre to the furthest point.
func (g *geom) reach() float64 { return math.Hypot(g.half.X, g.half.Z) + g.radius }

// edge is a direction in which a contact can push, and how many of the
// pyramid's edges it stands for.
type edge struct {
	direction Vec
	count     float64
}

// pair is two geoms that can touch.
type pair struct {
	a, b   int
	margin float64
	reach  float64 // the furthest apart that their centres can be in contact
	spring physics.Spring
	row    int
}

// New returns a robot at rest in its reference pose. It must be one tree of
// capsules on the floor z = 0, with its motors in order. The root must have a
// slide along x, a slide along z and a hinge, and every other body one hinge,
// all about ±y.
func New(model *physics.Model) (*Sim, error) {
	floorAtZero := model.Floor != nil && model.Floor.Height == 0
	inVacuum := model.Fluid == physics.Fluid{}
	if len(model.Roots) != 1 || !floorAtZero || !inVacuum || model.MotorOrder != nil {
		return nil, errors.New("a planar robot must be one tree, on a floor at 0 and in no fluid, with its motors in order")
	}
	joints := model.Roots[0].Joints
	if len(joints) != 3 || !isSlide(joints[0], physics.Vec{X: 1}) || !isSlide(joints[1], physics.Vec{Z: 1}) {
		return nil, errors.New("a planar robot's root must slide along x and z, and then turn")
	}
	r := &robot{
		timestep:     model.Timestep,
		integrator:   model.Integrator,
		gravity:      flatten(model.Gravity),
		controlLimit: model.ControlLimit,
		rest:         []float64{joints[0].Ref, joints[1].Ref},
		links:        []link{world: {}},
	}
	if err := r.addBody(&model.Roots[0], joints[2:], world, Vec{}); err != nil {
		return nil, err
	}
	r.origin = r.links[root].offset.sub(Vec{r.rest[0], r.rest[1]})
	r.links[root].offset = Vec{}
	if model.TotalMass != 0 {
		r.scaleMass(model.TotalMass)
	}
	r.measureInvWeights()
	r.planConstraints(model)
	return newSim(r), nil
}

func isSlide(joint physics.Joint, axis physics.Vec) bool {
	return joint.Kind == physics.Slide && joint.Axis == axis
}

func (r *robot) addBody(body *physics.Body, joints []physics.Joint, parent int, parentAnchor Vec) error {
	if len(joints) != 1 || joints[0].Kind != physics.Hinge || math.Abs(joints[0].Axis.Y) != 1 {
		return fmt.Errorf("body %s of a planar robot must have one hinge, about y", body.Name)
	}
	index := len(r.links)
	anchor := flatten(joints[0].Anchor)
	l := link{
		Joint:  joints[0],
		parent: parent,
		sign:   -joints[0].Axis.Y,
		offset: flatten(body.Pos).add(anchor).sub(parentAnchor),
	}
	var moment Vec
	for _, capsule := range body.Geoms {
		center := flatten(capsule.Center).sub(anchor)
		mass, _, inertia := capsule.Inertia()
		l.mass += mass
		l.inertia += inertia + mass*center.dot(center)
		moment = moment.add(center.scale(mass))
		r.geoms = append(r.geoms, geom{
			link:    index,
			center:  center,
			half:    flatten(capsule.Axis).scale(capsule.HalfLength),
			radius:  capsule.Radius,
			surface: capsule.Surface,
		})
	}
	l.center = moment.scale(1 / l.mass)
	l.inertia -= l.mass * l.center.dot(l.center)

	r.links = append(r.links, l)
	r.rest = append(r.rest, l.Ref)
	if l.Gear != 0 {
		r.motors = append(r.motors, index)
	}
	for i := range body.Children {
		child := &body.Children[i]
		if err := r.addBody(child, child.Joints, index, anchor); err != nil {
			return err
		}
	}
	return nil
}

func (r *robot) scaleMass(total float64) {
	sum := 0.0
	for _, l := range r.links {
		sum += l.mass
	}
	for i := range r.links {
		r.links[i].mass *= total / sum
		r.links[i].inertia *= total / sum
	}
}

// measureInvWeights finds each link's and hinge's acceleration under a unit force
// in the reference pose, which sets the scale of its constraints.
func (r *robot) measureInvWeights() {
	s := newSim(r)
	s.forwardKinematics(s.Qpos, s.Qvel)
	s.buildFreeSystem()
	s.solveTree()
	invWeight := func(b, other *body, onBody, onOther spatial) float64 { // J·M⁻¹·Jᵀ
		probe := row{body: b, other: other, onBody: onBody, onOther: onOther}
		s.solveUnitForce(&probe)
		return probe.acceleration()
	}
	for i := root; i < len(r.links); i++ {
		l, b := &r.links[i], &s.bodies[i]
		alongX := invWeight(b, b, forceAt(l.center, Vec{X: 1}), spatial{})
		alongZ := invWeight(b, b, forceAt(l.center, Vec{Z: 1}), spatial{})
		l.invWeight = (alongX + alongZ) / 3 // MuJoCo counts y too, though nothing moves along it.
		l.jointInvWeight = invWeight(b, b.up, spatial{angular: 1}, spatial{angular: -1})
	}
}

// planConstraints gives every possible constraint its spring and its row numbers.
func (r *robot) planConstraints(model *physics.Model) {
	reserveRows := func(rows int) int {
		r.rows += rows
		return r.rows - rows
	}
	for i := range r.links {
		if l := &r.links[i]; l.Limited() {
			l.limit = l.Limit.Spring(r.timestep, l.jointInvWeight)
			l.row = reserveRows(1)
			r.limited = append(r.limited, i)
		}
	}
	for i := range r.geoms {
		g := &r.geoms[i]
		g.floor = g.surface.Combine(model.Floor.Surface)
		mu := g.floor.Friction
		g.pyramid = [...]edge{{Vec{mu, 1}, 1}, {Vec{-mu, 1}, 1}, {Vec{0, 1}, 2}}
		invWeight := physics.PyramidInvWeight(r.links[g.link].invWeight, mu)
		g.spring = g.floor.Softness.Spring(r.timestep, invWeight)
		g.row = reserveRows(2 * pyramidRows)
	}
	if !model.SelfCollision {
		return
	}
	for b, second := range r.geoms {
		for a, first := range r.geoms[:b] {
			if first.link == second.link || first.link == r.links[second.link].parent {
				continue
			}
			surface := first.surface.Combine(second.surface)
			invWeight := r.links[first.link].invWeight + r.links[second.link].invWeight
			r.pairs = append(r.pairs, pair{
				a: a, b: b, margin: surface.Margin, reach: first.reach() + second.reach() + surface.Margin,
				spring: surface.Softness.Spring(r.timestep, invWeight), row: reserveRows(1),
			})
		}
	}
}
