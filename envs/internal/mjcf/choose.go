package mjcf

// chooseBodies drops the bodies that a simplified model leaves out, and checks the joints of the others.
func (l *loader) chooseBodies() {
	if l.fidelity == Simplified {
		l.keepOnlyRobot()
	}
	dofs := 0
	for _, j := range l.joints {
		if j.body.dropped {
			continue
		}
		l.checkJoint(j, dofs)
		dofs += j.velocities()
		if dofs > MaxDOFs {
			j.refuse("a model may have at most %d degrees of freedom", MaxDOFs)
		}
	}
	if dofs == 0 {
		l.root.fail("the model has no joint, so nothing in it can move")
	}
	for _, b := range l.bodies[1:] {
		if !b.dropped {
			l.checkBody(b)
		}
	}
}

// keepOnlyRobot keeps the tree with a free joint that has the most joints.
func (l *loader) keepOnlyRobot() {
	var robot *body
	mostJoints := 0
	for _, root := range l.world.children {
		joints := 0
		root.walk(func(b *body) { joints += len(b.joints) })
		if root.isFree() && joints > mostJoints {
			robot, mostJoints = root, joints
		}
	}
	if robot == nil {
		l.root.fail("no child of <worldbody> has a free joint; give the robot's trunk a <freejoint/>")
		return
	}
	for _, root := range l.world.children {
		if root == robot {
			continue
		}
		moves := false
		root.walk(func(b *body) {
			b.dropped = true
			moves = moves || len(b.joints) > 0
		})
		if moves {
			l.simplify(root.element, "loose objects", "loose objects are left out")
		}
	}
}

// checkJoint checks a joint that comes after some degrees of freedom.
func (l *loader) checkJoint(j *joint, dofsBefore int) {
	b := j.body
	switch {
	case j.kind == "ball":
		j.refuse("ball joints are not supported; three hinges can take the place of one")
	case j.kind != "free":
	case b.parent != l.world || len(b.joints) > 1:
		j.fail("a free joint must be the only joint of a child of <worldbody>")
	case dofsBefore > 0:
		j.refuse("a free joint is supported only as the model's first joint")
	case len(b.children) == 0 && (j.align == "true" || j.align != "false" && l.compiler.alignsFree):
		l.simplify(j.element, "the alignment of a free body with its inertia", "the free body keeps its own frame")
	case len(b.children) == 0 && l.options.integrator == "implicitfast":
		l.simplify(j.element, "a lone free body under implicitfast", "gyroscopic forces are integrated explicitly")
	}
}

func (l *loader) checkBody(b *body) {
	if b.isMocap && len(b.children) > 0 {
		b.refuse("a mocap body with children is not supported")
	}
	if len(b.joints) == 0 && l.compiler.fusesStatic {
		l.simplify(b.element, "fusestatic, which merges this body into its parent", "bodies without joints are not fused")
	}
	if b.text("simple") == "false" {
		l.simplify(b.element, `simple="false"`, "the attribute simple is ignored")
	}
}
