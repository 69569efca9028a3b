package mjcf

import "github.com/ppotui/ppotui/envs/internal/physics"

// jointSettings holds a joint's attributes, in the file's unit of angle.
type jointSettings struct {
	kind                            string
	anchor, axis                    physics.Vec
	ref, springRef, margin          float64
	armature, damping, stiffness    float64
	frictionLoss                    float64
	travel, actuatorForce           limit
	limitSoftness, frictionSoftness softness
	// springDamper is a time constant and a damping ratio, from which stiffness and damping follow.
	springDamper [2]float64
}

func defaultJoint() jointSettings {
	return jointSettings{
		kind:             "hinge",
		axis:             physics.Vec{Z: 1},
		limitSoftness:    defaultSoftness(),
		frictionSoftness: defaultSoftness(),
	}
}

func (s *jointSettings) read(e *element) {
	e.keyword("type", &s.kind, "hinge", "slide", "free", "ball")
	e.vector("pos", &s.anchor)
	e.vector("axis", &s.axis)
	e.number("ref", &s.ref)
	e.number("springref", &s.springRef)
	e.number("margin", &s.margin)
	e.amount("armature", &s.armature)
	e.linear("damping", &s.damping)
	e.linear("stiffness", &s.stiffness)
	e.amount("frictionloss", &s.frictionLoss)
	e.numbers("springdamper", s.springDamper[:])
	s.travel.read(e, "")
	s.actuatorForce.read(e, "actuatorfrc")
	s.limitSoftness.read(e, "limit")
	s.frictionSoftness.read(e, "friction")
	e.finish("name", "group", "user", "actuatorgravcomp")
}

// joint is a <joint> or a <freejoint>. Its anchor and its axis are in its body's frame.
type joint struct {
	*element
	jointSettings
	body  *body
	align string
	// position is its place among the file's positions, and number its place among the model's joints.
	position, number int
}

func (l *loader) readJoint(e *element, in scope) *joint {
	j := &joint{element: e, body: in.body}
	if e.Tag == "freejoint" { // It takes no defaults.
		j.kind = "free"
		e.keyword("align", &j.align, "true", "false", "auto")
		e.finish("name", "group")
		return j
	}
	j.jointSettings = l.classOf(e, "class", in.class).joint
	j.read(e)
	j.anchor = in.frame.Locate(j.anchor)
	j.axis = in.frame.Rot.Rotate(j.axis)
	if j.springDamper != [2]float64{} && min(j.springDamper[0], j.springDamper[1]) < shortest {
		e.fail("both numbers of springdamper must be positive")
	}
	return j
}

func (j *joint) velocities() int {
	switch j.kind {
	case "free":
		return 6
	case "ball":
		return 3
	}
	return 1
}

func (j *joint) positions() int {
	if j.velocities() > 1 { // A quaternion has four numbers for three turns.
		return j.velocities() + 1
	}
	return 1
}

// unit returns what the file's unit of position is in radians or metres.
func (j *joint) unit() float64 {
	if j.kind == "hinge" {
		return j.loader.compiler.angleUnit
	}
	return 1
}

// limits returns the range in radians or metres if it is in force, and otherwise the zero value.
func (j *joint) limits() physics.Range {
	bounds := j.travel.resolve(j.element, "")
	return physics.Range{bounds[0] * j.unit(), bounds[1] * j.unit()}
}

// build returns the joint as the model has it.
func (j *joint) build() physics.Joint {
	options := &j.loader.options
	built := physics.Joint{Name: j.text("name"), Armature: j.armature}
	if !options.disables("damper") {
		built.Damping = j.damping
	}
	if j.kind == "free" {
		built.Kind = physics.Free
		if j.stiffness != 0 || j.frictionLoss != 0 || j.springDamper[0] != 0 {
			j.loader.simplify(j.element, "a free joint with a spring or frictionloss (a <freejoint> takes no defaults)",
				"the free joint has no spring and no dry friction")
		}
		return built
	}

	if j.kind == "slide" {
		built.Kind = physics.Slide
	}
	built.Anchor = j.anchor
	built.Axis = j.direction("axis", j.axis)
	built.Ref = j.ref * j.unit()
	built.SpringRef = j.springRef * j.unit()
	built.ActuatorRange = j.actuatorForce.resolve(j.element, "actuatorfrc")
	if !options.disables("spring") {
		built.Stiffness = j.stiffness
	}
	if j.limits().Limited() && !options.lacks("limit") {
		built.Range = j.limits()
		built.Margin = j.margin
		built.Limit = j.limitSoftness.resolve(j.element)
		if 2*j.margin > built.Range[1]-built.Range[0] {
			j.loader.simplify(j.element, "a margin of more than half the range", "only the nearer end of a range acts")
		}
	}
	if j.frictionLoss > 0 && !options.lacks("frictionloss") {
		built.FrictionLoss = j.frictionLoss
		built.Friction = j.frictionSoftness.resolve(j.element)
	}
	return built
}
