package dynamics

import (
	"slices"

	"github.com/ppotui/ppotui/envs/internal/lanes"
)

// The rows between two links fall outside the tree. Their forces f solve
//
//	(J·M⁻¹·Jᵀ + 1/weight)·f = reference − J·a
//
// where M and a are those of the tree with its floor contacts and limits. The matrix is
// factored as L·D·Lᵀ a slot at a time, each in a branch within the last, so a slot that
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
	r.solveSlots(r.pairSlots, nil, efforts)
	for i, effort := range efforts.get() {
		r.dofs[i].effort = effort
	}
}

// solveSlots factors the rows of some slots, which come after some earlier rows, and then
// substitutes back through them.
func (r *Robot) solveSlots(slots []*pairSlot, earlier []factoredRow, efforts cells) {
	if len(slots) == 0 {
		return
	}
	slot := slots[0]
	r.g.If(slot.used, func() {
		rows := slices.Clip(earlier)
		for i := range slot.rows {
			rows = append(rows, r.factor(slot, i, rows, efforts.get()))
		}
		r.solveSlots(slots[1:], rows, efforts)

		for _, row := range slices.Backward(rows[len(earlier):]) {
			force := row.force.Get()
			for i, lower := range row.lower {
				rows[i].force.Add(lower.Mul(force).Neg())
			}
			for i, effort := range row.efforts {
				efforts[i].Add(effort.Mul(force))
			}
		}
	})
}

func (r *Robot) factor(slot *pairSlot, edge int, earlier []factoredRow, own []value) (row factoredRow) {
	constraint := &slot.rows[edge]
	var loads []twist
	for _, sign := range slot.signs {
		loads = append(loads, slot.edge(edge).scale(sign))
	}
	row.efforts = r.propagate(loads, make([]value, len(r.dofs)))
	diagonal := r.product(row.efforts, row.efforts).Add(constraint.weight.Inverse())
	row.rhs = constraint.reference.Sub(r.product(row.efforts, own))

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
	row.invDiagonal = constraint.slack.Get().Select(zero, diagonal.Inverse())
	row.force = r.g.Cell(row.rhs.Mul(row.invDiagonal))
	return row
}
