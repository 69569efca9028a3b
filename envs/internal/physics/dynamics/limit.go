package dynamics

import "github.com/ppotui/ppotui/envs/internal/lanes"

// limit keeps a joint within its range.
type limit struct {
	row
	spring  spring
	present mask
	// inward is the direction of the way back, as 1 or −1.
	inward value
}

func (r *Robot) planLimits() {
	for _, d := range r.dofs {
		if d.Range.Limited() {
			d.limit = &limit{row: newRow(r.g), spring: newSpring(d.Limit, r.model.Timestep, d.invWeight)}
		}
	}
}

// evaluate finds how far a joint is into either end of its range. Clear of both, the row has no weight.
func (l *limit) evaluate(d *dof, q, rate value) {
	pastHigh, pastLow := q.Shift(d.Margin-d.Range[1]), lanes.Const(d.Range[0]+d.Margin).Sub(q)
	depth := pastHigh.Max(pastLow)
	l.present = zero.Less(depth)
	l.inward = pastLow.Less(pastHigh).Select(one.Neg(), one)
	weight, restAccel := l.spring.at(depth)
	l.weight = l.present.Keep(weight)
	l.reference = l.spring.reference(restAccel, l.inward.Mul(rate))
}

// constrain adds the limit to a system, as armature that pulls towards the reference.
func (l *limit) constrain(d *dof, s system) {
	weight := l.activeWeight()
	s.armatures[d.index] = s.armatures[d.index].Add(weight)
	s.torques[d.index] = s.torques[d.index].Plus(weight, l.inward.Mul(l.reference))
}

// along returns J·a, once the system is solved.
func (l *limit) along(d *dof) value { return l.inward.Mul(d.accel) }
