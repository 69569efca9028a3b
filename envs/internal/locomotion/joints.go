package locomotion

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
)

// gains give a joint the torque kp·(target − q) − kd·v.
type gains struct{ kp, kd float64 }

// drivenJoint is one that an action moves.
type drivenJoint struct {
	physics.TreeJoint
	gains
	// softRange is the middle of its range, which a gait should keep within.
	softRange physics.Range
}

// findDrivenJoints gives each joint that has a position servo or a torque motor an action, in the
// order of the actuators. Any other actuator keeps a control of 0.
func (r *robot) findDrivenJoints(given gains) error {
	mechanism, err := dynamics.New(r.model)
	if err != nil {
		return err
	}
	for _, body := range mechanism.Constants(1) {
		r.weight += body.Mass * -r.model.Gravity.Z
	}
	inertias := mechanism.JointInertias()

	var servos, others []physics.Actuator
	var motors []gains
	for _, a := range r.model.Actuators {
		joint := r.tree.Joints[a.Joint]
		switch {
		case slices.ContainsFunc(servos, func(s physics.Actuator) bool { return s.Joint == a.Joint }):
			others = append(others, a)
			continue
		case a.Gain*a.Gear != 0 && a.Stiffness > 0:
			a = retargeted(a)
		case a.Gain*a.Gear != 0 && a.Stiffness == 0 && a.Damping == 0:
			a = asServo(a, r.gainsFor(a, inertias[joint.Velocity], given))
			motors = append(motors, gainsOf(a))
		default:
			others = append(others, a)
			continue
		}
		servos = append(servos, a)
		r.joints = append(r.joints, drivenJoint{joint, gainsOf(a), r.softRange(joint)})
	}
	if len(servos) == 0 {
		return errors.New("the robot has no position servo and no torque motor")
	}
	if len(motors) == 0 && given != (gains{}) {
		return errors.New("kp and kd are for torque motors, and this robot's file gives its servos their own")
	}
	r.model.Actuators = slices.Concat(servos, others)
	r.typicalGain = medianGain(r.joints)
	r.noteActuators(motors, len(others))
	return nil
}

func gainsOf(servo physics.Actuator) gains {
	return gains{kp: servo.Stiffness * servo.Gear * servo.Gear, kd: servo.Damping * servo.Gear * servo.Gear}
}

// retargeted returns a position servo whose control is the position that it makes for.
func retargeted(a physics.Actuator) physics.Actuator {
	perTarget := a.Stiffness * a.Gear
	a.ControlRange = mapped(a.ControlRange, a.Gain/perTarget, a.Bias/perTarget)
	a.Gain, a.Bias = perTarget, 0
	return a
}

// asServo returns a torque motor under a controller that has some gains.
func asServo(motor physics.Actuator, g gains) physics.Actuator {
	return physics.Actuator{
		Name: motor.Name, Joint: motor.Joint, Gear: 1,
		Gain: g.kp, Stiffness: g.kp, Damping: g.kd,
		ForceRange: torqueRange(motor), Explicit: true,
	}
}

// torqueRange returns the torques that a motor can give its joint.
func torqueRange(motor physics.Actuator) physics.Range {
	forces := mapped(motor.ControlRange, motor.Gain, motor.Bias)
	if forces.Limited() {
		forces = physics.Range{motor.ForceRange.Clamp(forces[0]), motor.ForceRange.Clamp(forces[1])}
	}
	return mapped(cmp.Or(forces, motor.ForceRange), motor.Gear, 0)
}

// mapped returns the range of scale·x + offset.
func mapped(r physics.Range, scale, offset float64) physics.Range {
	if !r.Limited() {
		return r
	}
	a, b := scale*r[0]+offset, scale*r[1]+offset
	return physics.Range{min(a, b), max(a, b)}
}

// gainsFor returns a torque motor's gains, given the inertia that its joint moves.
//
// They make it stiff enough to stand and quick enough to step, as far as its torque and the
// time step allow, with half of the critical damping.
func (r *robot) gainsFor(motor physics.Actuator, inertia float64, given gains) gains {
	const (
		sag             = 0.4 // radians under the stance torque
		leastFrequency  = 20  // radians a second
		saturatingError = 0.5 // radians
	)
	h := r.model.Timestep
	kp := max(r.stanceTorque()/sag, inertia*leastFrequency*leastFrequency)
	for _, torques := range []physics.Range{torqueRange(motor), r.tree.Joints[motor.Joint].ActuatorRange} {
		if torques.Limited() {
			kp = min(kp, max(-torques[0], torques[1])/saturatingError)
		}
	}
	kp = cmp.Or(given.kp, rounded(min(kp, inertia/(4*h*h))))
	kd := min(math.Sqrt(kp*inertia), inertia/(2*h))
	return gains{kp: kp, kd: cmp.Or(given.kd, rounded(kd))}
}

// suitableActionScale returns the change of target that gives a typical joint the stance torque, within reason.
func (r *robot) suitableActionScale() float64 {
	return rounded(min(max(r.stanceTorque()/r.typicalGain, 0.25), 0.5))
}

func medianGain(joints []drivenJoint) float64 {
	byGain := func(a, b drivenJoint) int { return cmp.Compare(a.kp, b.kp) }
	return slices.SortedFunc(slices.Values(joints), byGain)[len(joints)/2].kp
}

// rounded keeps two digits of a positive number, so that it is easy to copy to a robot.
func rounded(x float64) float64 {
	digits := math.Pow10(1 - int(math.Floor(math.Log10(x))))
	return math.Round(x*digits) / digits
}

// softRange leaves out a twentieth at each end of a joint's range, but never its home.
func (r *robot) softRange(j physics.TreeJoint) physics.Range {
	if !j.Range.Limited() {
		return j.Range
	}
	margin, home := (j.Range[1]-j.Range[0])/20, r.home[j.Position]
	return physics.Range{min(j.Range[0]+margin, home), max(j.Range[1]-margin, home)}
}

func (r *robot) noteActuators(motors []gains, idle int) {
	span := func(of func(gains) float64) string {
		byGain := func(a, b gains) int { return cmp.Compare(of(a), of(b)) }
		low, high := of(slices.MinFunc(motors, byGain)), of(slices.MaxFunc(motors, byGain))
		if low == high {
			return fmt.Sprint(low)
		}
		return fmt.Sprint(low, " to ", high)
	}
	if len(motors) > 0 {
		kp, kd := span(func(g gains) float64 { return g.kp }), span(func(g gains) float64 { return g.kd })
		r.note("the torque motors follow their targets with kp %s and kd %s", kp, kd)
	}
	if idle > 0 {
		r.note("no action drives %d of the actuators, which are velocity servos or share a joint", idle)
	}
}
