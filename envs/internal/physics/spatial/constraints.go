package spatial

// pyramidRows is the number of edges of a friction pyramid.
const pyramidRows = 4

// row is a one-sided soft constraint. It costs ½·weight·min(0, J·a − reference)².
type row struct {
	slack *bool // in Sim.Slack
	// A limit pushes dof in the direction inward.
	dof    *dof
	inward float64
	// For each unit of its force, a contact puts load on body and the opposite on
	// other, which is nil for the floor.
	body, other *body
	load        twist

	weight, reference float64
	// force is the solution.
	force float64
}

// evaluate finds the loads and the constraints at a state.
func (s *Sim) evaluate(qpos, qvel []float64) {
	s.forwardKinematics(qpos)
	s.computeLoads(qpos, qvel)
	s.rows = s.rows[:0]
	s.addLimitRows(qpos, qvel)
	s.collideFloor()
	s.collideSelf()
}

func (s *Sim) addRow(id int, weight, reference float64) *row {
	s.rows = s.rows[:len(s.rows)+1]
	r := &s.rows[len(s.rows)-1]
	r.slack = &s.Slack[id]
	r.weight, r.reference = weight, reference
	return r
}

func (r *row) setContact(b, other *body, point, direction vec) {
	r.dof = nil
	r.body, r.other = b, other
	r.load.angular = point.Cross(direction)
	r.load.linear = direction
}

// addLimitRows adds a row for each joint that is at an end of its range.
func (s *Sim) addLimitRows(qpos, qvel []float64) {
	for _, d := range s.limited {
		if depth, inward := d.Violation(qpos[d.position]); depth > 0 {
			weight, restAccel := d.limit.At(depth)
			r := s.addRow(d.row, weight, d.limit.Reference(restAccel, inward*qvel[d.index]))
			r.dof, r.inward = d, inward
		}
	}
}

func (g *geom) locate() {
	f := &g.link.frame
	g.center = g.link.anchor.Add(f.apply(g.Center))
	g.half = f.apply(g.Axis.Scale(g.HalfLength))
}

// collideFloor collides the sphere at each end of each capsule with the floor.
func (s *Sim) collideFloor() {
	for _, g := range s.colliding {
		g.locate()
	}
	floor := s.floorHeight - s.origin.Z
	for _, g := range s.floorGeoms {
		clearance := g.center.Z - g.Radius - floor
		if gap := clearance + g.half.Z; gap < g.floor.Margin {
			s.addFloorContact(g, g.center.Add(g.half), gap, g.row)
		}
		if gap := clearance - g.half.Z; gap < g.floor.Margin && g.HalfLength > 0 {
			s.addFloorContact(g, g.center.Sub(g.half), gap, g.row+pyramidRows)
		}
	}
}

func (s *Sim) addFloorContact(g *geom, end vec, gap float64, id int) {
	point := vec{X: end.X, Y: end.Y, Z: end.Z - g.Radius - gap/2} // midway between the surfaces
	velocity := g.link.velocity.at(point)
	weight, restAccel := g.spring.At(g.floor.Margin - gap)

	// The pyramid is aligned with the capsule's projection on the floor.
	t := vec{X: g.half.X, Y: g.half.Y}
	if length := t.Length(); length > 1e-15*g.HalfLength {
		t = t.Scale(g.floor.Friction / length)
	} else {
		t = vec{Y: g.floor.Friction}
	}
	for i, lean := range &[pyramidRows][2]float64{{t.X, t.Y}, {-t.X, -t.Y}, {-t.Y, t.X}, {t.Y, -t.X}} {
		edge := vec{X: lean[0], Y: lean[1], Z: 1}
		r := s.addRow(id+i, weight, g.spring.Reference(restAccel, edge.Dot(velocity)))
		r.setContact(g.body, nil, point, edge)
		if g.floor.Friction == 0 {
			break
		}
	}
}

// collideSelf collides the robot's geoms with each other, without friction.
func (s *Sim) collideSelf() {
	for i := range s.pairs {
		p := &s.pairs[i]
		if apart := p.b.center.Sub(p.a.center); apart.Dot(apart) <= p.reach*p.reach {
			s.collide(p)
		}
	}
}

func (s *Sim) collide(p *pair) {
	var near, normal vec
	var distance float64
	if p.b.Flat {
		near, normal, distance = nearCylinder(p.a, p.b, p.a.Radius+p.margin)
	} else {
		near, normal, distance = nearCapsule(p.a, p.b, p.a.Radius+p.margin)
	}
	gap := distance - p.a.Radius
	if gap >= p.margin {
		return
	}
	point := near.Plus(p.a.Radius+gap/2, normal)
	weight, restAccel := p.spring.At(p.margin - gap)
	speed := normal.Dot(p.b.link.velocity.at(point).Sub(p.a.link.velocity.at(point)))
	r := s.addRow(p.row, weight, p.spring.Reference(restAccel, speed))
	r.setContact(p.b.body, p.a.body, point, normal)
}
