package dynamics

import "github.com/ppotui/ppotui/envs/internal/lanes"

const (
	// blockPivots is how many times the solver just flips every wrong row. That is the quickest
	// way, and nearly always enough. It then turns to Newton's method.
	blockPivots = 4
	// maxPivots ends a tie that rounding has made, in which either choice
	// gives the same acceleration.
	maxPivots = 200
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
// Given which rows are slack, that is one linear system. It solves that, and guesses again
// until the answer contradicts no row in any lane.
func (r *Robot) solve() {
	pivots := r.g.Cell(zero)
	r.g.Loop(func() mask {
		r.solveGuess()
		isEarly := pivots.Get().Less(lanes.Const(blockPivots))
		wrong := r.checkGuess(isEarly)
		r.g.If(wrong.AndNot(isEarly), func() { r.newtonStep(pivots.Get().Equal(lanes.Const(blockPivots))) })
		pivots.Add(one)
		return wrong.And(pivots.Get().Less(lanes.Const(maxPivots)))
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

// checkGuess returns where the acceleration contradicts the guess. Where flips is set, it also
// changes each row that is wrong.
func (r *Robot) checkGuess(flips mask) mask {
	var inJoints mask
	for _, d := range r.dofs {
		if l := d.limit; l != nil {
			inJoints = inJoints.Or(l.check(l.along(d), l.present, flips))
		}
		if d.dry != nil {
			inJoints = inJoints.Or(d.dry.check(d, flips))
		}
	}

	anywhere := r.g.Flag(inJoints)
	r.eachContact(func(c contact, accel twist) { anywhere.Set(anywhere.Get().Or(c.check(accel, flips))) })
	return anywhere.Get()
}

// eachContact traces body for every contact, in the lanes where it touches. It gives it the
// solved acceleration that the contact resists.
func (r *Robot) eachContact(body func(c contact, accel twist)) {
	for _, l := range r.links {
		r.eachFloorContact(l, func(_ *floorGeom, c *floorContact) { body(c, l.accel) })
	}
	for _, s := range r.pairSlots {
		r.g.If(s.used, func() { body(s, s.relativeAccel(r.links)) })
	}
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
				onDOFs[d.index].Add(d.dry.force(d.accel))
			}
		}
		for _, l := range r.links {
			r.eachFloorContact(l, func(f *floorGeom, c *floorContact) {
				onBodies[f.body.number].add(c.solvedLoad(l.accel).values())
			})
		}
		for _, s := range r.pairSlots {
			r.g.If(s.used, func() {
				load := s.solvedLoad(s.relativeAccel(r.links))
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
