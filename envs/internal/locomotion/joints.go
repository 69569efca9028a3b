package locomotion

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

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

func isServo(a physics.Actuator) bool { return a.Gain*a.Gear != 0 && a.Stiffness > 0 }
func isMotor(a physics.Actuator) bool {
	return a.Gain*a.Gear != 0 && a.Stiffness == 0 && a.Damping == 0
}

// chooseDrivers gives an action to each joint's first position servo, or else to its first torque
// motor, in the order of the actuators. Any other actuator keeps a control of 0.
func (r *robot) chooseDrivers() error {
	all := r.model.Actuators
	for i, a := range all {
		first := func(is func(physics.Actuator) bool) int {
			return slices.IndexFunc(all, func(other physics.Actuator) bool { return other.Joint == a.Joint && is(other) })
		}
		if first(isServo) == i || first(isServo) < 0 && first(isMotor) == i {
			r.drivers = append(r.drivers, a)
		} else {
			r.idlers = append(r.idlers, a)
		}
	}
	if len(r.drivers) == 0 {
		return errors.New("the robot has no position servo and no torque motor")
	}
	if len(r.idlers) > 0 {
		r.note("no action drives %d of the actuators, which are velocity servos or share a joint", len(r.idlers))
	}
	return nil
}

// makeServos gives the model, in place of each driver, a servo whose control is its joint's target.
func (r *robot) makeServos(given givenGains, trained contract) error {
	if err := given.check(r.drivers); err != nil {
		return err
	}
	mechanism, err := dynamics.New(r.model)
	if err != nil {
		return err
	}
	for _, body := range r.tree.Bodies {
		r.weight += body.OwnInertial().Mass * -r.model.Gravity.Z
	}
	inertias := mechanism.JointInertias()

	var servos []physics.Actuator
	var motors []gains
	for i, a := range r.drivers {
		joint := r.tree.Joints[a.Joint]
		g := gainsOf(a)
		if isServo(a) {
			g.kd += r.idleDamping(a.Joint)
			servos = append(servos, retargeted(a))
		} else {
			g.kp = cmp.Or(repeated(given.kp, i), repeated(trained.KP, i))
			g.kd = cmp.Or(repeated(given.kd, i), repeated(trained.KD, i))
			g = r.gainsFor(a, inertias[joint.Velocity], g)
			servos, motors = append(servos, asServo(a, g)), append(motors, g)
		}
		r.joints = append(r.joints, drivenJoint{joint, g, r.softRange(joint)})
	}
	r.model.Actuators = slices.Concat(servos, r.idlers)
	r.typicalGain = medianGain(r.joints)
	r.noteGains(motors)
	return nil
}

func (g givenGains) check(drivers []physics.Actuator) error {
	for _, list := range [][]float64{g.kp, g.kd} {
		switch {
		case len(list) == 0:
		case !slices.ContainsFunc(drivers, isMotor):
			return errors.New("kp and kd are for torque motors, and this robot's file gives its servos their own")
		case len(drivers)%len(list) != 0:
			return fmt.Errorf("kp and kd repeat over the %d driven joints, which %d values cannot", len(drivers), len(list))
		}
	}
	return nil
}

// repeated returns the i-th of some values that repeat for ever, or 0 if there are none.
func repeated(values []float64, i int) float64 {
	if len(values) == 0 {
		return 0
	}
	return values[i%len(values)]
}

// idleDamping returns that of a joint's velocity servos, which files use for a position servo's kd.
func (r *robot) idleDamping(joint int) (kd float64) {
	for _, a := range r.idlers {
		if a.Joint == joint {
			kd += gainsOf(a).kd
		}
	}
	return kd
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

// gainsFor returns a torque motor's gains, given the inertia that its joint moves. It keeps
// any that are given.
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
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 2, 64), 64) // It reads whatever that writes.
	return short
}

// softRange leaves out a twentieth at each end of a joint's range, but never its home.
func (r *robot) softRange(j physics.TreeJoint) physics.Range {
	if !j.Range.Limited() {
		return j.Range
	}
	margin, home := (j.Range[1]-j.Range[0])/20, r.home[j.Position]
	return physics.Range{min(j.Range[0]+margin, home), max(j.Range[1]-margin, home)}
}

func (r *robot) noteGains(motors []gains) {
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
}
