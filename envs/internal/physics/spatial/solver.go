package spatial

import (
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// solve finds the accelerations, and each row's force.
func (s *Sim) solve() { physics.Pivot(s.solveGuess, s.correctGuess) }

// solveGuess solves as if every row that is not slack could also pull.
func (s *Sim) solveGuess() {
	s.buildFreeSystem()
	c := &s.coupling
	c.rows = c.rows[:0]
	for i := range s.rows {
		r := &s.rows[i]
		switch {
		case *r.slack:
		case r.dof != nil:
			r.dof.armature += r.weight
			r.dof.effort += r.inward * r.weight * r.reference
		case r.other == nil:
			r.body.link.m.addOuter(r.weight, &r.load)
			r.body.link.x.add(r.weight*r.reference, &r.load)
		default:
			c.rows = append(c.rows, r)
		}
	}
	s.eliminate()
	if len(c.rows) > 0 {
		s.solveCoupling()
	}
	s.substitute()
}

// coupling is the rows between two links that are not slack, which fall outside
// the tree.
type coupling struct {
	rows []*row
	// efforts has a stretch for each row, and then one for the tree's own loads.
	efforts []float64
	// matrix is the rows' system, with its right-hand side as a last column.
	matrix []float64
}

func newCoupling(pairs, dofs int) coupling {
	const usual = 24 // More contacts than a robot has with itself; it grows if need be.
	n := min(pairs, usual)
	return coupling{make([]*row, 0, pairs), make([]float64, (n+1)*dofs), make([]float64, n*(n+1))}
}

// solveCoupling solves (J·M⁻¹·Jᵀ + 1/weight)·f = reference − J·a for the forces of the
// rows between links, and adds those to the eliminated system.
func (s *Sim) solveCoupling() {
	c := &s.coupling
	dofs := len(s.dofs)
	n := len(c.rows)
	c.efforts = slices.Grow(c.efforts[:0], (n+1)*dofs)[:(n+1)*dofs]
	c.matrix = slices.Grow(c.matrix[:0], n*(n+1))[:n*(n+1)]
	clear(c.efforts)
	efforts := func(i int) []float64 { return c.efforts[i*dofs:][:dofs] }
	equation := func(i int) []float64 { return c.matrix[i*(n+1):][:n+1] }
	own := efforts(n)
	for k := range s.dofs {
		own[k] = s.dofs[k].effort
	}
	for i, r := range c.rows {
		propagateLoad(efforts(i), r.body.link.last(), r.load)
		propagateLoad(efforts(i), r.other.link.last(), twist{r.load.angular.Scale(-1), r.load.linear.Scale(-1)})
		for j := range i + 1 {
			equation(j)[i] = s.product(efforts(i), efforts(j))
		}
		equation(i)[i] += 1 / r.weight
		equation(i)[n] = r.reference - s.product(efforts(i), own)
	}

	// The system is positive definite, so Gaussian elimination needs neither
	// pivoting nor the lower triangle.
	for i := range n {
		top := equation(i)
		for j := i + 1; j < n; j++ {
			below := equation(j)
			ratio := top[j] / top[i]
			for k := j; k <= n; k++ {
				below[k] -= ratio * top[k]
			}
		}
	}
	for i := n - 1; i >= 0; i-- {
		force := equation(i)[n] / equation(i)[i]
		for j := range i {
			equation(j)[n] -= force * equation(j)[i]
		}
		for k, effort := range efforts(i) {
			s.dofs[k].effort += force * effort
		}
	}
}

// correctGuess flips the first row that the acceleration contradicts, or all of
// them, and reports whether there was one.
func (s *Sim) correctGuess(all bool) (corrected bool) {
	for i := range s.rows {
		r := &s.rows[i]
		var along float64
		if r.dof != nil {
			along = r.inward * s.stage.qacc[r.dof.index]
		} else {
			along = r.load.dot(&r.body.link.x)
			if r.other != nil {
				along -= r.load.dot(&r.other.link.x)
			}
		}
		slack := along >= r.reference
		r.force = 0
		if !slack {
			r.force = r.weight * (r.reference - along)
		}
		if slack != *r.slack && (all || !corrected) {
			*r.slack = slack
			corrected = true
		}
	}
	return corrected
}

// addConstraintForces adds the solved rows' forces to the linear system's loads.
func (s *Sim) addConstraintForces() {
	for i := range s.rows {
		r := &s.rows[i]
		if r.dof != nil {
			r.dof.effort += r.inward * r.force
			continue
		}
		r.body.link.x.add(r.force, &r.load)
		if r.other != nil {
			r.other.link.x.add(-r.force, &r.load)
		}
	}
}
