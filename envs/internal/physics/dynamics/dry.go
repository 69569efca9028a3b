package dynamics

import "github.com/ppotui/ppotui/envs/internal/lanes"

// dryFriction is a joint's friction loss: the force weight·(reference − a), within ±loss.
type dryFriction struct {
	loss, damping     float64
	weight, reference value
	// direction is the solver's guess: 0 where the joint sticks, and otherwise the force's sign.
	direction lanes.Cell
}

// planDryFriction first guesses that each joint keeps its velocity.
func (r *Robot) planDryFriction(qvel []value) {
	for _, d := range r.dofs {
		if d.FrictionLoss > 0 {
			spring := newSpring(d.Friction, r.model.Timestep, d.invWeight)
			f := &dryFriction{loss: d.FrictionLoss, damping: spring.damping}
			f.weight, _ = spring.at(zero)
			f.evaluate(qvel[d.index])
			f.direction = r.g.Cell(f.directionOf(f.demand(zero)))
			d.dry = f
		}
	}
}

func (f *dryFriction) evaluate(rate value) { f.reference = rate.Scale(-f.damping) }

// demand returns the force at an acceleration, if there were no bound to it.
func (f *dryFriction) demand(accel value) value { return f.weight.Mul(f.reference.Sub(accel)) }

// force returns the friction, once the system is solved.
func (f *dryFriction) force(d *dof) value { return f.demand(d.accel).Clamp(-f.loss, f.loss) }

func (f *dryFriction) directionOf(demand value) value {
	return lanes.Const(f.loss).Less(demand.Abs()).Keep(demand.Sign())
}

// constrain adds the friction to a system: as armature where the joint is guessed to stick, and
// elsewhere as a torque.
func (f *dryFriction) constrain(d *dof, s system) {
	direction := f.direction.Get()
	weight := direction.Equal(zero).Keep(f.weight)
	s.armatures[d.index] = s.armatures[d.index].Add(weight)
	s.torques[d.index] = s.torques[d.index].Plus(weight, f.reference).Add(direction.Scale(f.loss))
}

// correct changes the guess where it is wrong and may change, and returns where it was wrong.
//
// A joint that was wrong to slip one way next sticks, since a jump to the other way can cycle.
// Where bold is set it does jump, if sticking would take too much force with its parent held.
func (f *dryFriction) correct(d *dof, mayChange, bold mask) (wrong mask) {
	guess := f.direction.Get()
	found := f.directionOf(f.demand(d.accel))
	wrong = found.Equal(guess).Not()

	frictionless := d.accel.Minus(d.invInertia, guess.Scale(f.loss))
	toStick := f.demand(frictionless).Div(one.Plus(f.weight, d.invInertia))
	afterSlipping := bold.Keep(f.directionOf(toStick))
	next := guess.Equal(zero).Select(found, afterSlipping)
	f.direction.Set(wrong.And(mayChange).Select(next, guess))
	return wrong
}
