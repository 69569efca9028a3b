package dynamics

import "github.com/ppotui/ppotui/envs/internal/lanes"

// dryFriction is a joint's friction loss: the force weight·(reference − a), within ±loss.
type dryFriction struct {
	loss, damping     float64
	weight, reference value
	// direction is the solver's guess: 0 where the joint sticks, and otherwise the force's sign.
	direction lanes.Cell
	iterate
}

// planDryFriction first guesses that each joint keeps its velocity.
func (r *Robot) planDryFriction(qvel []value) {
	for _, d := range r.dofs {
		if d.FrictionLoss > 0 {
			spring := newSpring(d.Friction, r.model.Timestep, d.invWeight)
			f := &dryFriction{loss: d.FrictionLoss, damping: spring.damping, iterate: newIterate(r.g)}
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

func (f *dryFriction) force(accel value) value { return f.demand(accel).Clamp(-f.loss, f.loss) }

func (f *dryFriction) guessedForce(accel value) value {
	direction := f.direction.Get()
	return direction.Equal(zero).Select(f.demand(accel), direction.Scale(f.loss))
}

func (f *dryFriction) stiffness(accel value) value {
	return f.demand(accel).Abs().LessOrEqual(lanes.Const(f.loss)).Keep(f.weight)
}

func (f *dryFriction) guessFrom(accel value) { f.direction.Set(f.directionOf(f.demand(accel))) }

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

// check returns where the guess is wrong, and changes it there if flips is set. A joint that was
// wrong to slip one way next sticks, unless that would take too much force with its parent held.
func (f *dryFriction) check(d *dof, flips mask) (wrong mask) {
	guess := f.direction.Get()
	demand := f.demand(d.accel)
	wrong = f.directionOf(demand).Equal(guess).Not()

	frictionless := d.accel.Minus(d.invInertia, guess.Scale(f.loss))
	toStick := f.demand(frictionless).Div(one.Plus(f.weight, d.invInertia))
	next := f.directionOf(guess.Equal(zero).Select(demand, toStick))
	f.direction.Set(wrong.And(flips).Select(next, guess))
	return wrong
}
