package dynamics

import "github.com/ppotui/ppotui/envs/internal/lanes"

// The rows between two links fall outside the tree. Their forces f solve
//
//	(J·M⁻¹·Jᵀ + 1/weight)·f = reference − J·a
//
// where M and a are those of the tree with its floor contacts and limits. The matrix is
// factored as L·D·Lᵀ a row at a time, each in a branch within the last, so a slot that
// no lane uses costs nothing.

// factoredRow is one row of that system.
type factoredRow struct {
	efforts []value
	// lower is its row of L. invDiagonal is 1/D, or 0 for a slack row, which takes it out.
	lower       []value
	invDiagonal value
	// rhs is after the forward substitution.
	rhs   value
	force lanes.Cell
}

// solveCoupling adds the forces of the slots' rows to an eliminated system.
func (r *Robot) solveCoupling() {
	if len(r.pairSlots) == 0 {
		return
	}
	var own []value
	for _, d := range r.dofs {
		own = append(own, d.effort)
	}
	efforts := newCells(r.g, own)
	r.solveSlotsAfter(nil, efforts)
	for i, effort := range efforts.get() {
		r.dofs[i].effort = effort
	}
}

func (r *Robot) solveSlotsAfter(earlier []factoredRow, efforts cells) {
	if len(earlier) == len(r.pairSlots) {
		return
	}
	slot := r.pairSlots[len(earlier)]
	r.g.If(slot.used, func() {
		row := r.factor(slot, earlier, efforts.get())
		r.solveSlotsAfter(append(earlier, row), efforts)

		force := row.force.Get()
		for i, other := range earlier {
			other.force.Add(row.lower[i].Mul(force).Neg())
		}
		for i, effort := range row.efforts {
			efforts[i].Add(effort.Mul(force))
		}
	})
}

func (r *Robot) factor(slot *pairSlot, earlier []factoredRow, own []value) (row factoredRow) {
	var loads []twist
	for _, sign := range slot.signs {
		loads = append(loads, slot.load.scale(sign))
	}
	row.efforts = r.propagate(loads, make([]value, len(r.dofs)))
	diagonal := r.product(row.efforts, row.efforts).Add(slot.weight.Inverse())
	row.rhs = slot.reference.Sub(r.product(row.efforts, own))

	var scaled []value // its row of L·D
	for _, other := range earlier {
		entry := r.product(row.efforts, other.efforts)
		for i, lower := range other.lower {
			entry = entry.Minus(scaled[i], lower)
		}
		lower := entry.Mul(other.invDiagonal)
		scaled, row.lower = append(scaled, entry), append(row.lower, lower)
		diagonal = diagonal.Minus(entry, lower)
		row.rhs = row.rhs.Minus(lower, other.rhs)
	}
	row.invDiagonal = slot.slack.Get().Select(zero, diagonal.Inverse())
	row.force = r.g.Cell(row.rhs.Mul(row.invDiagonal))
	return row
}
