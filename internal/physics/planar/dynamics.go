package planar

import (
	"math"

	"github.com/ppotui/ppotui/internal/physics"
)

// pose is a link's place in the world.
type pose struct {
	angle   float64
	heading Vec // cosine and sine of angle
	lever   Vec // from the parent's anchor to this link's
	anchor  Vec
}

// place computes the links' poses and the velocity in world coordinates.
func (s *Sim) place(qpos, qvel *vector) {
	links := s.robot.links
	s.velocity[len(links)], s.velocity[len(links)+1] = qvel[0], qvel[1]
	for i := range links {
		l, p := &links[i], &s.poses[i]
		angle, spin := l.sign*(qpos[firstHinge+i]-l.Ref), l.sign*qvel[firstHinge+i]
		if l.parent < 0 {
			p.anchor = s.robot.origin.add(Vec{qpos[0], qpos[1]})
		} else {
			parent := &s.poses[l.parent]
			angle += parent.angle
			spin += s.velocity[l.parent]
			p.lever = l.offset.turn(parent.heading)
			p.anchor = parent.anchor.add(p.lever)
		}
		p.angle, s.velocity[i] = angle, spin
		p.heading.Z, p.heading.X = math.Sincos(angle)
	}
}

// unconstrained computes the mass matrix, and the forces of gravity and of the
// links' spin. With H a link's moment and L the lever by which an ancestor
// carries it, their entry in the matrix is L·H, and each feels the other's
// centripetal force through L×H.
func (s *Sim) unconstrained() {
	links := s.robot.links
	x, z := len(links), len(links)+1
	s.mass = s.robot.fixed
	pull := Vec{Z: -physics.Gravity * s.robot.mass}
	for i := range links {
		moment := links[i].moment.turn(s.poses[i].heading)
		spin2 := s.velocity[i] * s.velocity[i]
		s.mass[x][i], s.mass[z][i] = -moment.Z, moment.X
		pull = pull.add(moment.scale(spin2))
		torque := -physics.Gravity * moment.X
		for child, k := i, links[i].parent; k >= 0; child, k = k, links[k].parent {
			lever := s.poses[child].lever
			cross := lever.cross(moment)
			s.mass[i][k] += lever.dot(moment)
			s.force[k] += spin2 * cross
			torque -= s.velocity[k] * s.velocity[k] * cross
		}
		s.force[i] = torque
	}
	s.force[x], s.force[z] = pull.X, pull.Z
}

// addJacobian adds the row that maps velocities to the speed, along direction,
// of the point of a link that lies at arm from its anchor.
func (s *Sim) addJacobian(jacobian *vector, link int, arm, direction Vec) {
	links := s.robot.links
	jacobian[len(links)] += direction.X
	jacobian[len(links)+1] += direction.Z
	for k := link; k >= 0; k = links[k].parent {
		jacobian[k] += arm.cross(direction)
		arm = s.poses[k].lever
	}
}

// locate returns a geom's centre, and the vector from there to one end.
func (s *Sim) locate(g *geom) (center, half Vec) {
	p := &s.poses[g.link]
	return p.anchor.add(g.center.turn(p.heading)), g.half.turn(p.heading)
}
