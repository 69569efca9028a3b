package mjcf

import (
	"iter"
	"math"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// contact is two geoms that can touch, of which the first may be the floor.
type contact struct {
	a, b    *geom
	surface physics.Surface
}

// candidate is two geoms that MuJoCo would test for contact. If only one of them is fixed, it is the first.
type candidate struct {
	a, b *geom
	// pair is the <pair> that asks for it, or nil.
	pair     *element
	settings *pairSettings
}

// findContacts chooses the floor, and lists what can touch.
func (l *loader) findContacts() {
	pairs, excluded := l.readContactSection()
	if l.fault != nil {
		return
	}
	candidates := l.candidates(pairs, excluded)
	l.chooseFloor(candidates)
	if l.floor == nil && l.fidelity == Simplified {
		l.addFloor()
	}

	scenery := map[*geom]bool{}
	for c := range candidates {
		switch {
		case l.fault != nil:
			return
		case c.a == l.floor:
			l.addContact(c.a, c.b, l.surfaceOf(c))
		case c.a.body.link != l.world:
			l.addContactBetweenLinks(c)
		case !scenery[c.a]:
			scenery[c.a] = true
			l.simplify(c.a.element, "fixed scenery other than one level floor, and "+c.b.place()+" can touch this",
				"fixed scenery is left out")
		}
	}
	l.checkContacts()
}

func (l *loader) surfaceOf(c candidate) physics.Surface {
	if c.pair != nil {
		return c.settings.surface(c.pair)
	}
	return l.combine(c.a, c.b)
}

func (l *loader) addContact(a, b *geom, surface physics.Surface) {
	a.touches = true
	b.touches = true
	l.contacts = append(l.contacts, contact{a, b, surface})
}

func (l *loader) addContactBetweenLinks(c candidate) {
	a, b := c.a, c.b
	isPush := a.isRound() && b.kind == "cylinder" || a.kind == "cylinder" && b.isRound()
	supported := a.isRound() && b.isRound() || isPush && l.fidelity == NearlyExact
	if !supported {
		if a.isRound() {
			a, b = b, a
		}
		l.simplifyPair(a, b, "a contact of this "+a.kind+" with", "only capsules and spheres touch between links")
		return
	}
	if stayParallel(a, b) {
		l.simplifyPair(b, a, "the two contacts of capsules that stay parallel, as this does to",
			"parallel capsules touch at one point")
	}
	surface := l.surfaceOf(c)
	if surface.Dimensions > 3 {
		surface.Dimensions = 3
		l.simplifyPair(b, a, "a condim above 3 between this and", "links do not resist spinning or rolling on each other")
	}
	l.addContact(a, b, surface)
	if len(l.contacts) > MaxFloorContacts+MaxPairContacts {
		l.checkContacts()
	}
}

// stayParallel reports whether two geoms are capsules whose axes are parallel in every pose.
func stayParallel(a, b *geom) bool {
	if a.kind != "capsule" || b.kind != "capsule" {
		return false
	}
	axisOf := func(g *geom) physics.Vec { return g.body.rest.Then(g.pose).Rot.Rotate(physics.Vec{Z: 1}) }
	isAcross := func(v physics.Vec) bool { return v.Cross(axisOf(a)).Length() > shortest*v.Length() }
	if isAcross(axisOf(b)) {
		return false
	}
	// between has the bodies that carry one of the two, and not both.
	between := map[*body]bool{}
	for _, carrier := range []*body{a.body, b.body} {
		for ; carrier != nil; carrier = carrier.parent {
			between[carrier] = !between[carrier]
		}
	}
	for carrier, isBetween := range between {
		for _, j := range carrier.joints {
			if isBetween && j.kind != "slide" && (j.kind != "hinge" || isAcross(carrier.rest.Rot.Rotate(j.axis))) {
				return false
			}
		}
	}
	return true
}

// simplifyPair is [loader.simplify] for a feature whose description ends with another geom.
func (l *loader) simplifyPair(g, other *geom, feature, instead string) {
	if l.fidelity != Simplified { // There are many pairs, and only a refusal needs the text.
		feature += " " + other.place()
	}
	l.simplify(g.element, feature, instead)
}

// chooseFloor takes the highest level plane that something can touch.
func (l *loader) chooseFloor(candidates iter.Seq[candidate]) {
	height := math.Inf(-1)
	for c := range candidates {
		plane := c.a
		// Gymnasium observes the forces on bodies, so there a floor must be the world's own.
		if plane.kind != "plane" || plane.body != l.world && l.fidelity != Simplified {
			continue
		}
		pose := plane.body.rest.Then(plane.pose)
		isLevel := pose.Rot.Rotate(physics.Vec{Z: 1}).Sub(physics.Vec{Z: 1}).Length() < 1e-12
		if isLevel && pose.Pos.Z > height {
			l.floor = plane
			height = pose.Pos.Z
		}
	}
	if l.floor != nil {
		l.file.HasFloor = true
		l.file.Model.FloorHeight = height
	}
}

// addFloor adds a plane at a height of 0, which every geom touches that can touch anything.
func (l *loader) addFloor() {
	l.floor = &geom{element: l.root, body: l.world, geomSettings: defaultGeom()}
	for _, g := range l.geoms {
		if !g.body.dropped && g.body != l.world && g.filter() != (physics.Filter{}) {
			l.addContact(l.floor, g, l.combine(l.floor, g))
		}
	}
	if len(l.contacts) == 0 {
		l.root.fail("nothing of the robot can touch a floor; give its feet geoms with a contype or a conaffinity")
	}
}

func (l *loader) checkContacts() {
	onFloor, betweenLinks := 0, 0
	rubsItself := false
	for _, c := range l.contacts {
		if c.a == l.floor {
			onFloor++
		} else {
			betweenLinks++
			rubsItself = rubsItself || c.surface.Dimensions > 1
		}
		const advice = "; use contype and conaffinity to leave some out"
		if onFloor > MaxFloorContacts {
			c.b.refuse("at most %d geoms may touch the floor"+advice, MaxFloorContacts)
		}
		if betweenLinks > MaxPairContacts {
			c.b.refuse("at most %d pairs of geoms may touch each other"+advice, MaxPairContacts)
		}
	}
	if l.options.lacks("contact") && l.fidelity == Simplified {
		l.root.fail("a <flag> turns contacts off, so the robot cannot stand")
	}
	if rubsItself && l.file.Model.Elliptic {
		const what = "elliptic friction cones between links"
		l.simplify(l.options.setBy["cone"], what, what+" are pyramids")
	}
}
