package mjcf

import (
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// body is a <body>, or the world.
type body struct {
	*element
	// pose is in the parent's frame, and rest in the world's, in the reference pose.
	pose, rest physics.Pose
	parent     *body
	children   []*body
	// link is the nearest body with a joint, from this one towards the world, or else the world.
	link *body

	joints []*joint
	geoms  []*geom
	sites  []Site
	// explicit is its <inertial>, or nil.
	explicit *element
	inertial physics.Inertial

	isMocap bool
	// dropped says that it is no part of the model.
	dropped bool
}

// scope is where an element stands: in a body, and perhaps in some <frame>s.
type scope struct {
	body  *body
	frame physics.Pose
	class *class
}

func (l *loader) readWorld() {
	l.world = &body{element: l.root}
	l.world.link = l.world
	l.bodies = []*body{l.world}
	for _, e := range l.sections("worldbody") {
		e.checkAttributes()
		l.readContents(e, scope{body: l.world, class: l.classes[mainClass]})
	}

	positions := 0
	for _, b := range l.bodies {
		if b != l.world {
			b.link = b.parent.link
		}
		for _, j := range b.joints {
			b.link = b
			j.position = positions
			positions += j.positions()
		}
		l.joints = append(l.joints, b.joints...)
		l.geoms = append(l.geoms, b.geoms...)
	}
	if len(l.geoms) > MaxGeoms {
		l.geoms[MaxGeoms].refuse("a model may have at most %d geoms, and this has %d", MaxGeoms, len(l.geoms))
	}
}

var bodyTags = []string{
	"body", "frame", "inertial", "joint", "freejoint", "geom", "site", "camera", "light",
	"composite", "flexcomp", "replicate", "attach",
}

func (l *loader) readContents(parent *element, in scope) {
	parent.checkChildren(bodyTags...)
	b := in.body
	for _, e := range parent.children {
		if b == l.world && slices.Contains([]string{"inertial", "joint", "freejoint"}, e.Tag) {
			e.fail("it must be in a <body>")
		}
		if l.fault != nil {
			return
		}
		switch e.Tag {
		case "body":
			l.readBody(e, in)
		case "frame":
			inner := scope{b, in.frame.Then(e.pose()), l.classOf(e, "childclass", in.class)}
			e.checkAttributes("name")
			l.readContents(e, inner)
		case "inertial":
			b.explicit = e
		case "joint", "freejoint":
			b.joints = append(b.joints, l.readJoint(e, in))
		case "geom":
			b.geoms = append(b.geoms, l.readGeom(e, in))
		case "site":
			b.sites = append(b.sites, l.readSite(e, in))
		case "composite", "flexcomp":
			e.refuse("soft bodies are not supported")
		case "replicate", "attach":
			e.refuse("it is not supported; MuJoCo writes it out in full when it saves the model as XML")
		}
	}
}

func (l *loader) readBody(e *element, in scope) {
	if len(l.bodies) > MaxBodies {
		e.refuse("a model may have at most %d bodies", MaxBodies)
	}
	b := &body{element: e, pose: in.frame.Then(e.pose()), parent: in.body}
	b.rest = in.body.rest.Then(b.pose)
	in.body.children = append(in.body.children, b)
	l.bodies = append(l.bodies, b)

	class := l.classOf(e, "childclass", in.class)
	e.boolean("mocap", &b.isMocap)
	e.refuseUnlessZero("gravcomp")
	e.checkAttributes("name", "user", "sleep", "simple")
	l.readContents(e, scope{body: b, class: class})
	if b.isMocap && (len(b.joints) > 0 || b.parent != l.world) {
		e.fail("a mocap body must be a child of the world, with no joint")
	}
}

// walk visits a body and all that hang from it.
func (b *body) walk(visit func(*body)) {
	visit(b)
	for _, child := range b.children {
		child.walk(visit)
	}
}

func (b *body) isFree() bool { return len(b.joints) > 0 && b.joints[0].kind == "free" }

// siteSettings is where a site is in its frame.
type siteSettings struct {
	pos    physics.Vec
	fromTo segment
}

func (s *siteSettings) read(e *element) {
	e.vector("pos", &s.pos)
	s.fromTo.read(e)
}

func (l *loader) readSite(e *element, in scope) Site {
	s := l.classOf(e, "class", in.class).site
	s.read(e)
	if s.fromTo.given {
		s.pos = s.fromTo.middle()
	}
	return Site{Name: e.text("name"), Pos: in.frame.Locate(s.pos)}
}
