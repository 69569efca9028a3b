package spatial

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// New returns a robot at rest in its reference pose. Only the first root may
// have a free joint, and a root must have a joint. A cylinder never touches the
// floor or another cylinder, and must stay upright.
func New(model *physics.Model) (*Sim, error) {
	if len(model.Roots) == 0 {
		return nil, errors.New("the robot has no body")
	}
	// The parts point at each other, so their slices must never move.
	bodies, joints, geoms := countParts(model.Roots)
	b := builder{Sim: &Sim{
		timestep:     model.Timestep,
		integrator:   model.Integrator,
		gravity:      model.Gravity,
		fluid:        model.Fluid,
		controlLimit: model.ControlLimit,
		links:        make([]link, 0, bodies),
		bodies:       make([]body, 0, bodies),
		dofs:         make([]dof, 0, joints+freeDOFs),
		geoms:        make([]geom, 0, geoms),
	}}
	b.world.frame = identity
	for i := range model.Roots {
		if err := b.addBody(&model.Roots[i], pose{link: &b.world, frame: identity}); err != nil {
			return nil, err
		}
	}
	s := b.Sim
	s.computeMasses(model.TotalMass)
	motors := slices.Clone(s.motors)
	for i, motor := range model.MotorOrder {
		s.motors[i] = motors[motor]
	}

	s.stage = newStage(len(b.rest), len(s.dofs))
	s.State = physics.NewState(b.rest, len(s.dofs), 0)
	rows := s.planConstraints(model, s.measureInvWeights())
	s.State = physics.NewState(b.rest, len(s.dofs), rows)
	s.rows = make([]row, 0, rows)
	s.coupling = newCoupling(len(s.pairs), len(s.dofs))
	return s, nil
}

func countParts(tree []physics.Body) (bodies, joints, geoms int) {
	for _, body := range tree {
		b, j, g := countParts(body.Children)
		bodies += 1 + b
		joints += len(body.Joints) + j
		geoms += len(body.Geoms) + g
	}
	return bodies, joints, geoms
}

type builder struct {
	*Sim
	// rest is the reference pose.
	rest []float64
}

// pose is where a body is in its link's frame.
type pose struct {
	link   *link
	frame  frame
	origin vec
}

func (b *builder) addBody(described *physics.Body, at pose) error {
	at.origin = at.origin.Add(at.frame.apply(described.Pos))
	at.frame.turn(vec{Y: 1}, described.Pitch)
	free := slices.ContainsFunc(described.Joints, func(j physics.Joint) bool { return j.Kind == physics.Free })
	switch {
	case free && (len(b.links) > 0 || len(described.Joints) > 1 || described.Pitch != 0):
		return fmt.Errorf("body %s is free, so it must be the first root, level, and have no other joint", described.Name)
	case free:
		b.addFreeLink(&at)
	case len(described.Joints) > 0:
		b.addLink(described.Joints, &at)
	case at.link == &b.world:
		return fmt.Errorf("body %s is a root, so it must have a joint", described.Name)
	}

	b.bodies = append(b.bodies, body{index: len(b.bodies), link: at.link, origin: at.origin})
	own := &b.bodies[len(b.bodies)-1]
	for _, g := range described.Geoms {
		g.Center = at.origin.Add(at.frame.apply(g.Center))
		g.Axis = at.frame.apply(g.Axis)
		b.geoms = append(b.geoms, geom{Geom: g, body: own, link: at.link})
	}
	for i := range described.Children {
		if err := b.addBody(&described.Children[i], at); err != nil {
			return err
		}
	}
	return nil
}

// addFreeLink adds three slides along the world's axes, and three turns about the body's.
func (b *builder) addFreeLink(at *pose) {
	b.free = true
	b.rest = []float64{at.origin.X, at.origin.Y, at.origin.Z, 1, 0, 0, 0}
	for range freeDOFs {
		b.dofs = append(b.dofs, dof{Joint: physics.Joint{Kind: physics.Free}})
	}
	at.origin = vec{}
	b.closeLink(0, at)
}

func (b *builder) addLink(joints []physics.Joint, at *pose) {
	first := len(b.dofs)
	for _, j := range joints {
		offset := at.origin.Add(at.frame.apply(j.Anchor))
		at.origin = at.origin.Sub(offset)
		b.dofs = append(b.dofs, dof{Joint: j, position: len(b.rest), offset: offset, axis: at.frame.apply(j.Axis).Unit()})
		b.rest = append(b.rest, j.Ref)
	}
	b.closeLink(first, at)
}

// closeLink makes a link of the degrees of freedom from first on.
func (b *builder) closeLink(first int, at *pose) {
	up := at.link.last()
	for i := first; i < len(b.dofs); i++ {
		d := &b.dofs[i]
		d.index = i
		d.up = up
		up = d
		if d.Gear != 0 {
			b.motors = append(b.motors, d)
		}
	}
	b.links = append(b.links, link{up: at.link, dofs: b.dofs[first:]})
	at.link = &b.links[len(b.links)-1]
}

// last returns the link's outermost degree of freedom, or nil for the world.
func (l *link) last() *dof {
	if len(l.dofs) == 0 {
		return nil
	}
	return &l.dofs[len(l.dofs)-1]
}
