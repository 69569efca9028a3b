package dynamics

import (
	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// pyramid is a contact with a row for each edge of its cone of friction. The edges are a unit force
// along the normal, plus and then minus each of the slides and the spins. With none of those, its
// one edge is the normal.
type pyramid struct {
	rows          []row
	point, normal vec
	// slides are forces, and spins are torques. Each is as long as its coefficient of friction.
	slides, spins []vec
}

func newPyramid(g *lanes.Graph, dimensions int) *pyramid {
	p := &pyramid{}
	for range max(1, 2*(dimensions-1)) {
		p.rows = append(p.rows, newRow(g))
	}
	return p
}

// span keeps as many of the slides, and then of the spins, as it has rows for.
func (p *pyramid) span(point, normal vec, slides, spins []vec) {
	pairs := len(p.rows) / 2
	p.point, p.normal = point, normal
	p.slides = slides[:min(pairs, len(slides))]
	p.spins = spins[:pairs-len(p.slides)]
}

// place turns a capsule's pyramid to its projection on the floor.
func (p *pyramid) place(at contactPlace) {
	f, first := at.geom, identity.y
	if f.Shape == physics.Capsule {
		projection := f.body.link.frame.times(f.half).level()
		// A quarter turn gives the same pyramid, so one that stays along an axis need not be turned.
		if !isZero(projection.x) && !isZero(projection.y) {
			length := projection.length()
			isTilted := lanes.Const(1e-15 * f.HalfLength).Less(length)
			first = choose(isTilted, projection.scale(length.Inverse()), first)
		}
	}
	second := identity.z.cross(first)
	slides := []vec{first.scale(f.sliding), second.scale(f.sliding)}
	spins := []vec{{z: f.spinning}, first.scale(f.rolling), second.scale(f.rolling)}
	p.span(at.point, identity.z, slides, spins)
	for i, speed := range p.alongEdges(at.velocity) {
		p.rows[i].weight, p.rows[i].reference = at.weight, f.spring.reference(at.restAccel, speed)
	}
}

func (p *pyramid) asInertia() (inertia, twist) {
	var weights, forces []value
	for i := range p.rows {
		weights = append(weights, p.rows[i].activeWeight())
		forces = append(forces, weights[i].Mul(p.rows[i].reference))
	}
	return p.inertia(weights), p.load(forces)
}

func (p *pyramid) check(accel twist, flips mask) (wrong mask) {
	for i, along := range p.alongEdges(accel) {
		wrong = wrong.Or(p.rows[i].check(along, lanes.Bool(true), flips))
	}
	return wrong
}

func (p *pyramid) solvedLoad(accel twist) twist {
	var forces []value
	for i, along := range p.alongEdges(accel) {
		forces = append(forces, p.rows[i].force(along))
	}
	return p.load(forces)
}

func (p *pyramid) terms(accel twist) (terms []term) {
	for i, along := range p.alongEdges(accel) {
		terms = append(terms, scalarTerm{&p.rows[i], along})
	}
	return terms
}

// alongEdges returns each edge's part of a velocity or an acceleration.
func (p *pyramid) alongEdges(motion twist) (parts []value) {
	v := motion.at(p.point)
	normal := p.normal.dot(v)
	if len(p.slides) == 0 {
		return []value{normal}
	}
	add := func(side value) { parts = append(parts, normal.Add(side), normal.Sub(side)) }
	for _, slide := range p.slides {
		add(slide.dot(v))
	}
	for _, spin := range p.spins {
		add(spin.dot(motion.angular))
	}
	return parts
}

// sum returns the parts of Σ amount·edge: its length along the normal, its force across that,
// and its torque about the point.
func (p *pyramid) sum(amounts []value) (normal value, across, torque vec) {
	if len(p.slides) == 0 {
		return amounts[0], vec{}, vec{}
	}
	add := func(to vec, directions []vec) vec {
		for _, direction := range directions {
			normal = normal.Add(amounts[0].Add(amounts[1]))
			to = to.plus(amounts[0].Sub(amounts[1]), direction)
			amounts = amounts[2:]
		}
		return to
	}
	across = add(across, p.slides)
	torque = add(torque, p.spins)
	return normal, across, torque
}

// load returns Σ force·edge.
func (p *pyramid) load(forces []value) twist {
	normal, across, torque := p.sum(forces)
	return forceAt(p.point, across.plus(normal, p.normal)).add(twist{angular: torque})
}

// inertia returns Σ weight·edge·edgeᵀ.
func (p *pyramid) inertia(weights []value) inertia {
	normal, across, torque := p.sum(weights)
	squares := func(directions []vec, weights []value) (sum symmetric) {
		for i, direction := range directions {
			sum = sum.plusOuter(weights[2*i].Add(weights[2*i+1]), direction)
		}
		return sum
	}
	mass := squares(p.slides, weights).plusOuter(normal, p.normal).plusMixed(across, p.normal)
	push := forceAt(p.point, p.normal)
	return inertiaAt(p.point, mass).add(inertia{
		angular:  squares(p.spins, weights[2*len(p.slides):]).plusMixed(torque, push.angular),
		coupling: outer(torque, push.linear),
	})
}
