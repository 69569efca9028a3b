package mjcf

import (
	"iter"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// twoBodies is the key of an <exclude>, and twoGeoms that of a <pair>. Sets hold both orders.
type (
	twoBodies [2]*body
	twoGeoms  [2]*geom
)

func (l *loader) readContactSection() (pairs []candidate, excluded map[twoBodies]bool) {
	geoms := byName(l.geoms)
	bodies := byName(l.bodies[1:])
	bodies["world"] = l.world
	excluded = map[twoBodies]bool{}
	for _, section := range l.sections("contact") {
		section.checkChildren("pair", "exclude")
	}
	for _, e := range l.entries("contact") {
		if e.Tag == "exclude" {
			a, b := lookUp(e, "body1", "body", bodies), lookUp(e, "body2", "body", bodies)
			e.finish("name")
			excluded[twoBodies{a, b}] = true
			excluded[twoBodies{b, a}] = true
			continue
		}
		a, b := lookUp(e, "geom1", "geom", geoms), lookUp(e, "geom2", "geom", geoms)
		settings := l.ownClass(e).pair
		settings.read(e)
		pairs = append(pairs, candidate{a, b, e, &settings})
	}
	return pairs, excluded
}

// candidates yields the geoms that their filters admit, and then the explicit pairs.
func (l *loader) candidates(pairs []candidate, excluded map[twoBodies]bool) iter.Seq[candidate] {
	paired := map[twoGeoms]bool{}
	for _, p := range pairs {
		paired[twoGeoms{p.a, p.b}] = true
		paired[twoGeoms{p.b, p.a}] = true
	}
	var solid []*geom
	for _, g := range l.geoms {
		if g.filter() != (physics.Filter{}) {
			solid = append(solid, g)
		}
	}
	admits := func(a, b *geom) bool {
		return a.filter().Admits(b.filter()) && !l.areNeighbours(a.body, b.body) &&
			!excluded[twoBodies{a.body, b.body}] && !paired[twoGeoms{a, b}]
	}

	return func(yield func(candidate) bool) {
		offer := func(c candidate) bool {
			if c.b.body.link == l.world {
				c.a, c.b = c.b, c.a
			}
			return !l.canPush(c.a.body, c.b.body) || yield(c)
		}
		for i, b := range solid {
			for _, a := range solid[:i] {
				if admits(a, b) && !offer(candidate{a: a, b: b}) {
					return
				}
			}
		}
		for _, p := range pairs {
			if !offer(p) {
				return
			}
		}
	}
}

// canPush reports whether a contact between two bodies would move any of the model. Only the first may be fixed.
func (l *loader) canPush(a, b *body) bool {
	isLoose := a.dropped && a.link != l.world
	return a.link != b.link && !isLoose && !b.dropped && !l.options.lacks("contact")
}

// areNeighbours reports whether two bodies move as a parent and its child, which do not touch.
func (l *loader) areNeighbours(a, b *body) bool {
	a, b = a.link, b.link
	if a == l.world || b == l.world || l.options.disables("filterparent") {
		return false
	}
	return a.parent.link == b || b.parent.link == a
}
