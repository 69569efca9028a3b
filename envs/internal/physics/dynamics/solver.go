package dynamics

import "github.com/ppotui/ppotui/envs/internal/lanes"

const (
	// blockPivots is how many times the solver corrects every wrong row at
	// once. That nearly always ends at once but can cycle, so it then corrects
	// only the first wrong row (Murty's rule), which cannot.
	blockPivots = 8
	// maxPivots ends a tie that rounding has made, in which either choice
	// gives the same acceleration.
	maxPivots = 100
)

// evaluate finds the loads and the constraints at a state.
func (r *Robot) evaluate(qpos, qvel []value) {
	r.place(qpos)
	r.computeLoads(qpos, qvel)
	r.constrained = mask{}
	for _, d := range r.dofs {
		if d.limit != nil {
			d.limit.evaluate(d, qpos[d.position], qvel[d.index])
			r.constrained = r.constrained.Or(d.limit.present)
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
		corrected := r.correctGuess(pivots.Get().Less(lanes.Const(blockPivots)))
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
	}
	r.eliminate(s)
	r.solveCoupling()
	r.substitute()
}

// correctGuess flips the first row that the acceleration contradicts, or all of
// them, and returns where there was one.
func (r *Robot) correctGuess(all mask) mask {
	// correct takes where an earlier row was wrong, and returns where any has been.
	correct := func(row *row, present mask, along value, earlier mask) mask {
		slack := row.slack.Get()
		wrong := present.And(slack.Xor(row.reference.LessOrEqual(along)))
		row.slack.Set(slack.Xor(wrong.AndNot(earlier.AndNot(all))))
		return earlier.Or(wrong)
	}
	var inLimits mask
	for _, d := range r.dofs {
		if l := d.limit; l != nil {
			inLimits = correct(&l.row, l.present, l.along(d), inLimits)
		}
	}
	corrected, always := r.g.Flag(inLimits), lanes.Bool(true)
	for _, l := range r.links {
		for _, c := range l.floor {
			r.g.If(c.touching, func() {
				soFar := corrected.Get()
				for i, along := range c.alongEdges(l.accel) {
					soFar = correct(&c.rows[i], always, along, soFar)
				}
				corrected.Set(soFar)
			})
		}
	}
	for _, s := range r.pairSlots {
		r.g.If(s.used, func() { corrected.Set(correct(&s.row, always, s.along(r.links), corrected.Get())) })
	}
	return corrected.Get()
}

// constraintForces returns the solved contacts' load on each body, and each limit's torque.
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
		}
		for _, l := range r.links {
			for _, c := range l.floor {
				r.g.If(c.touching, func() { onBodies[c.geom.body.number].add(c.load().values()) })
			}
		}
		for _, s := range r.pairSlots {
			r.g.If(s.used, func() {
				force := s.force(s.along(r.links))
				for number, sums := range onBodies {
					sums.add(s.load.scale(signOf(number, s.record.bodies).Mul(force)).values())
				}
			})
		}
	})
	for _, sums := range onBodies {
		loads = append(loads, twistOf(sums.get()))
	}
	return loads, onDOFs.get()
}
