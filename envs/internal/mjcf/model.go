package mjcf

import (
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// buildModel numbers the parts that the model has, and puts it together.
func (l *loader) buildModel() {
	l.numberParts()
	l.file.root = l.root
	model := l.file.Model
	model.Roots = buildBodies(l.world.children)
	for _, a := range l.actuators {
		model.Actuators = append(model.Actuators, a.build())
		l.file.ControlRanges = append(l.file.ControlRanges, a.control.bounds)
		l.file.actuators = append(l.file.actuators, a.element)
	}
	for _, c := range l.contacts {
		first := c.a.number
		if c.a == l.floor {
			first = physics.Floor
		}
		model.Contacts = append(model.Contacts, physics.Contact{A: first, B: c.b.number, Surface: c.surface})
	}
}

func (l *loader) numberParts() {
	bodies, joints, geoms := physics.World, 0, 0
	for _, b := range l.bodies {
		if b.dropped {
			continue
		}
		for _, j := range b.joints {
			j.number = joints
			joints++
		}
		for _, g := range b.geoms {
			if g.built != nil {
				g.number = geoms
				geoms++
			}
		}
		for _, site := range b.sites {
			site.Body = bodies
			l.file.Sites = append(l.file.Sites, site)
		}
		if b != l.world {
			l.file.bodies = append(l.file.bodies, b.element)
		}
		bodies++
	}
}

func buildBodies(bodies []*body) (all []physics.Body) {
	for _, b := range bodies {
		if b.dropped {
			continue
		}
		inertial := b.inertial
		built := physics.Body{Name: b.text("name"), Pos: b.pose.Pos, Rot: b.pose.Rot, Inertial: &inertial}
		for _, j := range b.joints {
			built.Joints = append(built.Joints, j.build())
		}
		for _, g := range b.geoms {
			if g.built != nil {
				built.Geoms = append(built.Geoms, *g.built)
			}
		}
		built.Children = buildBodies(b.children)
		all = append(all, built)
	}
	return all
}

func (l *loader) readKeyframes() {
	for _, section := range l.sections("keyframe") {
		section.checkChildren("key")
	}
	last := l.joints[len(l.joints)-1]
	positions := last.position + last.positions()
	tree := l.file.Model.Tree()
	for _, e := range l.entries("keyframe") {
		given := make([]float64, positions)
		given = given[:e.leading("qpos", given)]
		key := Keyframe{Name: e.text("name"), Qpos: slices.Clone(tree.Rest)}
		e.finish("time", "qvel", "act", "ctrl", "mpos", "mquat")
		// As in MuJoCo, the reference pose fills up a keyframe that is short.
		for _, j := range l.joints {
			if !j.body.dropped && j.position < len(given) {
				own := key.Qpos[tree.Joints[j.number].Position:][:j.positions()]
				copy(own, given[j.position:])
			}
		}
		if tree.Joints[0].Kind == physics.Free {
			normalizeQuaternion(key.Qpos[3:7])
		}
		l.file.Keyframes = append(l.file.Keyframes, key)
		if len(l.file.Keyframes) > MaxKeyframes {
			e.refuse("a model may have at most %d keyframes", MaxKeyframes)
			return
		}
	}
}

func normalizeQuaternion(q []float64) {
	rot := physics.Quat{W: 1}
	if max(slices.Max(q), -slices.Min(q)) >= tiny {
		rot = physics.Quat{W: q[0], X: q[1], Y: q[2], Z: q[3]}.Unit()
	}
	copy(q, []float64{rot.W, rot.X, rot.Y, rot.Z})
}
