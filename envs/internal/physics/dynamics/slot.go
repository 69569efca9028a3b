package dynamics

import (
	"slices"

	"github.com/ppotui/ppotui/envs/internal/lanes"
)

// pairSlot is one contact between two links. A robot has many pairs and few of them touch, so
// each lane gathers its own into a few slots. Which links a slot joins differs from lane to lane.
type pairSlot struct {
	used mask
	// These can be used only in an If on used. The pyramid has four rows if any pair has friction.
	// Its loads are on b, and the opposite ones are on a.
	*pyramid
	bodies [2]value
	// signs has, for each link, 1 if it is b's, −1 if it is a's, and otherwise 0.
	signs []value
}

// pairRecord is what a pair that touches writes to a slot.
type pairRecord struct {
	point, normal                        vec
	weight, restAccel, damping, friction value
	// These are the numbers of a's and b's.
	links, bodies [2]value
}

func (p *pairRecord) values() []value {
	scalars := []value{p.weight, p.restAccel, p.damping, p.friction}
	return slices.Concat(p.point.values(), p.normal.values(), scalars, p.links[:], p.bodies[:])
}

func pairRecordOf(v []value) pairRecord {
	return pairRecord{vecOf(v), vecOf(v[3:]), v[6], v[7], v[8], v[9], [2]value(v[10:]), [2]value(v[12:])}
}

// signOf returns 1 where number is the second of two, −1 where it is the first, and otherwise 0.
func signOf(number int, among [2]value) value {
	is := func(v value) value { return v.Equal(lanes.Const(float64(number))).Keep(one) }
	return is(among[1]).Sub(is(among[0]))
}

func (s *pairSlot) fill(record pairRecord, links []*link) {
	s.bodies, s.signs = record.bodies, nil
	var relative twist
	for i, l := range links {
		s.signs = append(s.signs, signOf(l.number, record.links))
		relative = relative.plus(s.signs[i], l.velocity)
	}

	first, second := tangentsOf(record.normal)
	slides := []vec{first.scale(record.friction), second.scale(record.friction)}
	s.span(record.point, record.normal, slides, nil)
	// Without friction the edges coincide, and share the weight of one.
	weight := record.friction.Equal(zero).Select(record.weight.Scale(1/float64(len(s.rows))), record.weight)
	for i, speed := range s.alongEdges(relative) {
		s.rows[i].weight, s.rows[i].reference = weight, record.restAccel.Minus(speed, record.damping)
	}
}

// tangentsOf returns the two directions across a normal that MuJoCo turns a pyramid to.
func tangentsOf(normal vec) (first, second vec) {
	guide := choose(normal.y.Abs().Less(lanes.Const(0.5)), identity.y, identity.z)
	first = guide.plus(normal.dot(guide).Neg(), normal).unit()
	return first, normal.cross(first)
}

// edge returns the load of a unit of force in one row.
func (s *pairSlot) edge(row int) twist {
	forces := make([]value, len(s.rows))
	forces[row] = one
	return s.load(forces)
}

// relativeAccel returns b's acceleration less a's, once the system is solved.
func (s *pairSlot) relativeAccel(links []*link) (relative twist) {
	for i, l := range links {
		relative = relative.plus(s.signs[i], l.accel)
	}
	return relative
}
