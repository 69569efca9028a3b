package planar

// solveGuess solves as if every row that is not slack could also pull.
func (s *Sim) solveGuess() {
	s.buildFreeSystem()
	rows, crossRows := s.rows, s.crossRows[:0]
	for i := range rows {
		r := &rows[i]
		b := r.body
		switch {
		case *r.slack:
		case r.kind == floorRow:
			b.m.addOuter(r.weight, r.onBody)
			b.x = b.x.plus(r.weight*r.reference, r.onBody)
		case r.kind == limitRow:
			b.m.armature += r.weight
			r.apply(r.weight * r.reference)
		default:
			crossRows = append(crossRows, r)
		}
	}
	s.solveTree()
	if len(crossRows) > 0 {
		s.addCrossRows(crossRows)
	}
}

// addCrossRows brings the rows between two links into the solution, one at a
// time, by the Sherman–Morrison formula.
func (s *Sim) addCrossRows(rows []*row) {
	record := func(motion []spatial) {
		for i := range motion {
			motion[i] = s.bodies[i].x
		}
	}
	solution, responses := s.motions[0], s.motions[1:][:len(rows)]
	record(solution)
	for i, r := range rows {
		s.solveUnitForce(r)
		record(responses[i])
	}

	for i, r := range rows {
		along := func(motion []spatial) float64 {
			return r.onBody.dot(motion[r.body.index]) + r.onOther.dot(motion[r.other.index])
		}
		gain := 1 / (1/r.weight + along(responses[i]))
		correct := func(motion []spatial, target float64) {
			force := gain * (target - along(motion))
			for k := range motion {
				motion[k] = motion[k].plus(force, responses[i][k])
			}
		}
		correct(solution, r.reference)
		for _, later := range responses[i+1:] {
			correct(later, 0)
		}
	}
	for i, x := range solution {
		s.bodies[i].x = x
	}
}

// solveUnitForce finds the accelerations that a unit of a row's force causes.
func (s *Sim) solveUnitForce(r *row) {
	for i := range s.bodies {
		s.bodies[i].x = spatial{}
	}
	r.apply(1)
	s.resolveTree()
}

// correctGuess flips the first row that the acceleration contradicts, or all of
// them, and reports whether there was one.
func (s *Sim) correctGuess(all bool) (corrected bool) {
	rows := s.rows
	for i := range rows {
		r := &rows[i]
		if slack := r.acceleration() >= r.reference; slack != *r.slack {
			*r.slack = slack
			corrected = true
			if !all {
				break
			}
		}
	}
	return corrected
}

// addConstraintForces adds the solved rows' forces to the loads.
func (s *Sim) addConstraintForces() {
	for i := range s.rows {
		if r := &s.rows[i]; !*r.slack {
			force := r.weight * (r.reference - r.acceleration())
			r.body.load = r.body.load.plus(force, r.onBody)
			r.other.load = r.other.load.plus(force, r.onOther)
		}
	}
}
