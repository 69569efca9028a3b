package planar

const (
	// blockPivots is how many times the solver corrects every wrong row at
	// once. That nearly always ends at once but can cycle, so it then corrects
	// only the first wrong row (Murty's rule), which cannot.
	blockPivots = 8
	// maxPivots ends a tie that rounding has made, in which either choice
	// gives the same acceleration.
	maxPivots = 100
)

// solve finds the acceleration a that minimises ½aᵀMa − fᵀa plus the rows'
// costs. Given which rows are slack that is one linear system, so it guesses,
// solves, and corrects the guess until it agrees with the answer.
func (s *Sim) solve() {
	for pivots := range maxPivots {
		hessian := s.mass
		s.accel = s.force
		for i := range s.rows {
			r := &s.rows[i]
			if s.slack[r.id] {
				continue
			}
			hessian.addOuter(&r.jacobian, r.weight, s.dof)
			push := r.weight * r.reference
			for k, j := range r.jacobian[:s.dof] {
				s.accel[k] += push * j
			}
		}
		hessian.solve(&s.accel, s.dof)
		if !s.correctGuess(pivots < blockPivots) {
			return
		}
	}
}

// correctGuess flips the first row that the acceleration contradicts, or all of
// them, and reports whether there was one.
func (s *Sim) correctGuess(all bool) (corrected bool) {
	for i := range s.rows {
		r := &s.rows[i]
		if slack := r.jacobian.dot(&s.accel, s.dof) >= r.reference; slack != s.slack[r.id] {
			s.slack[r.id], corrected = slack, true
			if !all {
				break
			}
		}
	}
	return corrected
}

// addConstraintForces adds the solved rows' forces to the others.
func (s *Sim) addConstraintForces() {
	for i := range s.rows {
		r := &s.rows[i]
		if s.slack[r.id] {
			continue
		}
		push := r.weight * (r.reference - r.jacobian.dot(&s.accel, s.dof))
		for k, j := range r.jacobian[:s.dof] {
			s.force[k] += push * j
		}
	}
}
