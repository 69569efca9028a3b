package dynamics

import "github.com/ppotui/ppotui/envs/internal/physics"

// actuator is a motor or a servo.
type actuator struct {
	*physics.Actuator
	dof *dof
	// drive is its force at rest in the position 0, and strength is its gear at the program's scale.
	drive, strength value
}

// control gives each actuator its control.
func (r *Robot) control(controls []value, scale value) {
	for i, a := range r.actuators {
		a.drive = clamped(controls[i], a.ControlRange).Scale(a.Gain).Shift(a.Bias)
		a.strength = scale.Scale(a.Gear)
	}
}

// actuate finds the actuators' torque on each degree of freedom.
func (r *Robot) actuate(qpos, qvel []value) {
	for _, d := range r.dofs {
		d.motor, d.servoDamping = zero, zero
	}
	for _, a := range r.actuators {
		d := a.dof
		spring := qpos[d.position].Scale(a.Stiffness * a.Gear)
		damper := qvel[d.index].Scale(a.Damping * a.Gear)
		asked := a.drive.Sub(spring).Sub(damper)
		force := clamped(asked, a.ForceRange)
		d.motor = d.motor.Plus(a.strength, force)
		if !a.Explicit {
			// While the force is clamped, it does not depend on the velocity.
			damping := a.strength.Scale(a.Damping * a.Gear)
			d.servoDamping = d.servoDamping.Add(force.Equal(asked).Keep(damping))
		}
	}
	for _, d := range r.dofs {
		d.motor = clamped(d.motor, d.ActuatorRange)
	}
}

func clamped(v value, bounds physics.Range) value {
	if !bounds.Limited() {
		return v
	}
	return v.Clamp(bounds[0], bounds[1])
}
