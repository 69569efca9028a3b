package mjcf

// tendonSettings holds the attributes by which a tendon can exert a force.
type tendonSettings struct {
	stiffness, damping, frictionLoss, armature float64
	length                                     limit
}

func (s *tendonSettings) read(e *element) {
	e.linear("stiffness", &s.stiffness)
	e.linear("damping", &s.damping)
	e.number("frictionloss", &s.frictionLoss)
	e.number("armature", &s.armature)
	s.length.read(e, "")
	e.checkAttributes("name", "group", "material", "rgba", "width", "user", "margin", "springlength",
		"solreflimit", "solimplimit", "solreffriction", "solimpfriction", "actuatorfrclimited", "actuatorfrcrange")
}

// checkTendons refuses all but slack tendons. An actuator on one is refused with the other actuators.
func (l *loader) checkTendons() {
	for _, section := range l.sections("tendon") {
		section.checkChildren("fixed", "spatial")
	}
	for _, e := range l.entries("tendon") {
		s := l.ownClass(e).tendon
		s.read(e)
		if s.stiffness != 0 || s.damping != 0 || s.frictionLoss != 0 || s.armature != 0 || s.length.resolve(e, "").Limited() {
			e.refuse("a tendon with a range, stiffness, damping, frictionloss or armature is not supported")
		}
	}
}

// checkEqualities refuses the equality constraints that are on.
func (l *loader) checkEqualities() {
	for _, e := range l.entries("equality") {
		if isActive(e, l.ownClass(e)) && !l.options.lacks("equality") {
			e.refuse("equality constraints are not supported")
		}
	}
}

func isActive(equality *element, c *class) bool {
	active := !c.inactiveEquality
	equality.boolean("active", &active)
	return active
}
