package physics

// World stands for the world, in place of a body's number.
const World = -1

// Tree lists a model's parts by their numbers. It points into the model.
type Tree struct {
	Bodies []TreeBody
	Joints []TreeJoint
	Geoms  []TreeGeom
	// Rest is the joints' positions in the reference pose.
	Rest []float64
	// DOFs is the number of velocities.
	DOFs int
}

// TreeBody is a body, and where it hangs.
type TreeBody struct {
	*Body
	// Link is the body that it moves as one with: the nearest with a joint, from itself
	// towards the root. Both may be the [World].
	Parent, Link int
}

// TreeJoint is a joint, its body, and the places of its first position and its first velocity.
type TreeJoint struct {
	*Joint
	Body, Position, Velocity int
}

// TreeGeom is a geom and its body.
type TreeGeom struct {
	*Geom
	Body int
}

// Tree numbers the model's parts.
func (m *Model) Tree() *Tree {
	t := &Tree{}
	t.add(m.Roots, World, World)
	return t
}

func (t *Tree) add(bodies []Body, parent, parentLink int) {
	for i := range bodies {
		body, number, link := &bodies[i], len(t.Bodies), parentLink
		if len(body.Joints) > 0 {
			link = number
		}
		t.Bodies = append(t.Bodies, TreeBody{body, parent, link})
		for j := range body.Joints {
			t.addJoint(&body.Joints[j], number)
		}
		for j := range body.Geoms {
			t.Geoms = append(t.Geoms, TreeGeom{&body.Geoms[j], number})
		}
		t.add(body.Children, number, link)
	}
}

func (t *Tree) addJoint(joint *Joint, body int) {
	t.Joints = append(t.Joints, TreeJoint{joint, body, len(t.Rest), t.DOFs})
	if joint.Kind != Free {
		t.Rest = append(t.Rest, joint.Ref)
		t.DOFs++
		return
	}
	pos, rot := t.Bodies[body].Pos, t.Bodies[body].Rot.Unit()
	t.Rest = append(t.Rest, pos.X, pos.Y, pos.Z, rot.W, rot.X, rot.Y, rot.Z)
	t.DOFs += 6
}

// FreePose returns the pose that a free joint's positions give.
func FreePose(qpos []float64) Pose {
	return Pose{Vec{qpos[0], qpos[1], qpos[2]}, Quat{qpos[3], qpos[4], qpos[5], qpos[6]}.Unit()}
}

// Place returns where each body is in the world, at some joint positions.
func (t *Tree) Place(qpos []float64) []Pose {
	poses := make([]Pose, len(t.Bodies))
	joints := t.Joints
	for i, body := range t.Bodies {
		pose := Pose{body.Pos, body.Rot}
		if body.Parent != World {
			pose = poses[body.Parent].Then(pose)
		}
		for _, joint := range joints[:len(body.Joints)] {
			pose = joint.move(pose, qpos[joint.Position:])
		}
		joints = joints[len(body.Joints):]
		poses[i] = pose
	}
	return poses
}

// move returns a body's pose after the joint, given its pose before.
func (j *Joint) move(pose Pose, qpos []float64) Pose {
	switch j.Kind {
	case Free:
		return FreePose(qpos)
	case Slide:
		return pose.Then(Pose{Pos: j.Axis.Unit().Scale(qpos[0] - j.Ref)})
	default:
		turn := Turn(j.Axis.Unit(), qpos[0]-j.Ref)
		return pose.Then(Pose{j.Anchor.Sub(turn.Rotate(j.Anchor)), turn})
	}
}

// Placed is a geom, and where its frame is in the world.
type Placed struct {
	TreeGeom
	At Pose
}

// PlaceGeoms returns where each geom is, at some joint positions.
func (t *Tree) PlaceGeoms(qpos []float64) []Placed {
	bodies := t.Place(qpos)
	placed := make([]Placed, len(t.Geoms))
	for i, g := range t.Geoms {
		placed[i] = Placed{g, bodies[g.Body].Then(Pose{g.Pos, g.Rot})}
	}
	return placed
}

// Bottom returns the height of the geom's lowest point.
func (p Placed) Bottom() float64 {
	return p.At.Pos.Z - p.Extent(p.At.Rot.Inverse().Rotate(Vec{Z: -1}))
}
