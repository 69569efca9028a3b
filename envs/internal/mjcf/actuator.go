package mjcf

import (
	"cmp"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

var actuatorTags = []string{
	"motor", "position", "velocity", "general",
	"intvelocity", "damper", "cylinder", "muscle", "adhesion", "dcmotor", "pid", "orientation",
}

// actuatorSettings holds an actuator's attributes in the form of a <general>, for which the other
// tags are shorthand. So a class has one default for them all.
type actuatorSettings struct {
	dynamics, gainType, biasType string
	// gain and bias have a constant, and the coefficients of the length and of the speed.
	// In a position servo's bias a positive third is a damping ratio.
	gain, bias        [10]float64
	gear              [6]float64
	control, force    limit
	inheritRange      float64
	armature, damping float64
	delay             float64
	group             int
	// unsupported is an element of another kind that these settings come from, or nil.
	unsupported *element
}

func defaultActuator() actuatorSettings {
	return actuatorSettings{
		dynamics: "none",
		gainType: "fixed",
		biasType: "none",
		gain:     [10]float64{1},
		gear:     [6]float64{1},
	}
}

func (s *actuatorSettings) read(e *element) {
	switch e.Tag {
	case "general":
		s.readGeneral(e)
	case "motor":
		s.dynamics = "none"
		s.gainType = "fixed"
		s.biasType = "none"
		s.gain[0] = 1
	case "position":
		s.readPosition(e)
	case "velocity":
		s.dynamics = "none"
		s.gainType = "fixed"
		s.biasType = "affine"
		e.number("kv", &s.gain[0])
		s.bias = [10]float64{2: -s.gain[0]}
	default:
		s.unsupported = e
		return
	}
	e.leading("gear", s.gear[:])
	s.control.read(e, "ctrl")
	s.force.read(e, "force")
	e.amount("armature", &s.armature)
	e.linear("damping", &s.damping)
	e.amount("delay", &s.delay)
	e.integer("group", &s.group)
	e.finish("name", "user", "lengthrange", "cranklength", "nsample", "interp")
}

func (s *actuatorSettings) readGeneral(e *element) {
	s.dynamics = cmp.Or(e.text("dyntype"), s.dynamics)
	s.gainType = cmp.Or(e.text("gaintype"), s.gainType)
	s.biasType = cmp.Or(e.text("biastype"), s.biasType)
	e.leading("gainprm", s.gain[:])
	e.leading("biasprm", s.bias[:])
	// These are for the kinds of dynamics and gain that are refused.
	e.asked = append(e.asked, "dynprm", "actdim", "actearly", "actlimited", "actrange", "input", "velrange", "ffrange")
}

func (s *actuatorSettings) readPosition(e *element) {
	s.gainType = "fixed"
	s.biasType = "affine"
	e.number("kp", &s.gain[0])
	s.bias[1] = -s.gain[0]
	var kv, timeConstant float64
	if e.amount("kv", &kv) {
		s.bias[2] = -kv
	}
	if e.amount("dampratio", &s.bias[2]) && e.has("kv") {
		e.fail("it has both kv and dampratio")
	}
	if e.amount("timeconst", &timeConstant) {
		s.dynamics = "none"
	}
	if timeConstant > 0 {
		s.dynamics = "filterexact"
	}
	e.number("inheritrange", &s.inheritRange)
}

// isPositionServo reports whether the control is a target for the actuator's length.
func (s *actuatorSettings) isPositionServo() bool {
	return s.biasType == "affine" && s.gain[0] == -s.bias[1]
}

// actuator is an actuator on a hinge or a slide.
type actuator struct {
	*element
	actuatorSettings
	joint *joint
}

func (l *loader) readActuators() {
	joints := byName(l.joints)
	for _, section := range l.sections("actuator") {
		section.checkChildren(actuatorTags...)
	}
	for _, e := range l.entries("actuator") {
		a := &actuator{element: e, actuatorSettings: l.ownClass(e).actuator, joint: drivenJoint(e, joints)}
		if l.fault != nil {
			return
		}
		if a.joint.body.dropped {
			continue
		}
		a.read(e)
		a.check()
		a.joint.armature += a.armature * a.gear[0] * a.gear[0]
		a.joint.damping += a.damping * a.gear[0] * a.gear[0]
		l.actuators = append(l.actuators, a)
		if len(l.actuators) > MaxActuators {
			e.refuse("a model may have at most %d actuators", MaxActuators)
		}
	}
	byName(l.actuators)
}

func drivenJoint(e *element, joints map[string]*joint) *joint {
	for _, target := range []string{"tendon", "site", "refsite", "body", "cranksite", "slidersite"} {
		if e.has(target) {
			e.refuse("an actuator on a %s is not supported, only one on a joint", target)
		}
	}
	if e.has("jointinparent") { // It differs only for ball joints and free joints.
		return lookUp(e, "jointinparent", "joint", joints)
	}
	return lookUp(e, "joint", "joint", joints)
}

func (a *actuator) check() {
	hasFixedGain := a.gainType == "fixed" || a.gainType == "affine" && a.gain[1] == 0 && a.gain[2] == 0
	switch {
	case a.unsupported != nil:
		a.unsupported.refuse("it is not supported; motor, position, velocity and general are")
	case a.dynamics != "none":
		a.refuse("filtered actuators, and others with a state (dyntype %.30s), are not supported", a.dynamics)
	case !hasFixedGain:
		a.refuse("a gain that varies (gaintype %.30s) is not supported", a.gainType)
	case a.biasType != "none" && a.biasType != "affine":
		a.refuse("biastype %.30s is not supported", a.biasType)
	case a.delay > 0:
		a.refuse("delay is not supported")
	case a.joint.kind == "free":
		a.refuse("an actuator on a free joint is not supported")
	case a.biasType == "affine" && a.bias[2] > 0 && (!a.isPositionServo() || a.gain[0] < 0):
		a.refuse("negative damping is not supported")
	}
	if a.inheritRange > 0 && a.isPositionServo() {
		a.inherit()
	}
}

// inherit sets the range of the control to a share of the joint's.
func (a *actuator) inherit() {
	bounds := a.joint.limits()
	if !bounds.Limited() { // MuJoCo then leaves it in the file's unit.
		bounds = a.joint.travel.bounds
	}
	if a.control.bounds.Limited() {
		a.fail("it has both ctrlrange and inheritrange")
	}
	if bounds[0] == bounds[1] {
		a.fail("it has inheritrange, and its joint has no range")
	}
	middle := (bounds[0] + bounds[1]) / 2
	reach := (bounds[1] - bounds[0]) / 2 * a.inheritRange
	a.control.bounds = physics.Range{middle - reach, middle + reach}
}

// build returns the actuator as the model has it. A damping ratio is left to [loader.tuneToInertia].
func (a *actuator) build() physics.Actuator {
	options := &a.loader.options
	built := physics.Actuator{Name: a.text("name"), Joint: a.joint.number, Gear: a.gear[0]}
	built.ControlRange = a.control.resolve(a.element, "ctrl")
	if options.disables("clampctrl") {
		built.ControlRange = physics.Range{}
	}
	if options.disables("actuation") || slices.Contains(options.disabledGroups, float64(a.group)) {
		return built
	}
	built.ForceRange = a.force.resolve(a.element, "force")
	built.Gain = a.gain[0]
	if a.biasType == "affine" {
		built.Bias = a.bias[0]
		built.Stiffness = -a.bias[1]
		built.Damping = max(0, -a.bias[2])
	}
	return built
}

// dampingRatio returns the ratio that takes the place of kv, or 0.
func (a *actuator) dampingRatio() float64 {
	if !a.isPositionServo() {
		return 0
	}
	return max(0, a.bias[2])
}
