package dynamics

import "github.com/ppotui/ppotui/envs/internal/lanes"

const (
	// boldPivots is how many times a joint's dry friction may reverse without sticking first.
	boldPivots = 3
	// blockPivots is how many times the solver corrects every wrong row at
	// once. That nearly always ends at once but can cycle, so it then corrects
	// only the first wrong row (Murty's rule), which cannot.
	blockPivots = 8
	// maxPivots ends a tie that rounding has made, in which either choice
	// gives the same acceleration. A robot that lands on many geoms at once can need hundreds, and
	// a guess that is cut short can give any acceleration.
	maxPivots = 5000
)

// evaluate finds the loads and the constraints at a state.
func (r *Robot) evaluate(qpos, qvel []value) {
	r.place(qpos)
	r.actuate(qpos, qvel)
	r.computeLoads(qpos, qvel)
	r.constrained = mask{}
	for _, d := range r.dofs {
		if d.limit != nil {
			d.limit.evaluate(d, qpos[d.position], qvel[d.index])
			r.constrained = r.constrained.Or(d.limit.present)
		}
		if d.dry != nil {
			d.dry.evaluate(qvel[d.index])
			r.constrained = lanes.Bool(true)
		}
	}
	for _, l := range r.links {
		r.collideFloor(l)
	}
	r.collidePairs()
}

// solve finds the acceleration a that minimises ½aᵀMa − fᵀa plus the cost of each row.
//
// Given which rows are slack, that is one linear system. It solves that, and flips the rows
// that the answer contradicts, until there are none in any lane.
func (r *Robot) solve() {
	pivots := r.g.Cell(zero)
	r.g.Loop(func() mask {
		r.solveGuess()
		corrected := r.correctGuess(pivots.Get())
		pivots.Add(one)
		return corrected.And(pivots.Get().Less(lanes.Const(maxPivots)))
	})
}

// solveGuess solves as if every row that is not slack could also pull.
func (r *Robot) solveGuess() {
	s := r.unconstrained()
	s.constrain = r.addFloorContacts
	for _, d := range r.dofs {
		if d.limit != nil {
			d.limit.constrain(d, s)
		}
		if d.dry != nil {
			d.dry.constrain(d, s)
		}
	}
	r.eliminate(s)
	r.solveCoupling()
	r.substitute()
}

// correctGuess flips the rows that the acceleration contradicts, or after many pivots the
// first of them, and returns where there was one.
func (r *Robot) correctGuess(pivots value) mask {
	isLate := lanes.Const(blockPivots).LessOrEqual(pivots)
	// correct takes where an earlier row was wrong, and returns where any has been.
	correct := func(row *row, present mask, along value, earlier mask) mask {
		slack := row.slack.Get()
		wrong := present.And(slack.Xor(row.reference.LessOrEqual(along)))
		row.slack.Set(slack.Xor(wrong.AndNot(earlier.And(isLate))))
		return earlier.Or(wrong)
	}
	var inJoints mask
	for _, d := range r.dofs {
		if l := d.limit; l != nil {
			inJoints = correct(&l.row, l.present, l.along(d), inJoints)
		}
		if d.dry != nil {
			bold := pivots.Less(lanes.Const(boldPivots))
			inJoints = inJoints.Or(d.dry.correct(d, inJoints.And(isLate).Not(), bold))
		}
	}

	corrected := r.g.Flag(inJoints)
	correctAll := func(rows []row, along []value) {
		soFar := corrected.Get()
		for i := range rows {
			soFar = correct(&rows[i], lanes.Bool(true), along[i], soFar)
		}
		corrected.Set(soFar)
	}
	for _, l := range r.links {
		r.eachFloorContact(l, func(_ *floorGeom, c *floorContact) { correctAll(c.rows, c.alongEdges(l.accel)) })
	}
	for _, s := range r.pairSlots {
		r.g.If(s.used, func() { correctAll(s.rows, s.along(r.links)) })
	}
	return corrected.Get()
}

// constraintForces returns the solved contacts' load on each body, and the torque of each
// joint's limit and dry friction.
func (r *Robot) constraintForces() (loads []twist, torques []value) {
	var onBodies []cells
	for range r.bodies {
		onBodies = append(onBodies, newCells(r.g, twist{}.values()))
	}
	onDOFs := newCells(r.g, make([]value, len(r.dofs)))
	r.g.If(r.constrained, func() {
		for _, d := range r.dofs {
			if l := d.limit; l != nil {
				onDOFs[d.index].Set(l.inward.Mul(l.force(l.along(d))))
			}
			if d.dry != nil {
				onDOFs[d.index].Add(d.dry.force(d))
			}
		}
		for _, l := range r.links {
			r.eachFloorContact(l, func(f *floorGeom, c *floorContact) {
				onBodies[f.body.number].add(c.solvedLoad(l).values())
			})
		}
		for _, s := range r.pairSlots {
			r.g.If(s.used, func() {
				load := s.load(forcesOf(s.rows, s.along(r.links)))
				for number, sums := range onBodies {
					sums.add(load.scale(signOf(number, s.bodies)).values())
				}
			})
		}
	})
	for _, sums := range onBodies {
		loads = append(loads, twistOf(sums.get()))
	}
	return loads, onDOFs.get()
}
