package mjcf

import (
	"unicode"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// shortest is the length below which a vector has no direction.
const shortest = 1e-7

// placement is a position and an orientation, as an element and its defaults give them.
type placement struct {
	physics.Pose
	// overridesQuat says that Rot came from another attribute than quat. In MuJoCo it then
	// wins over a quat, even where it is only a default.
	overridesQuat bool
}

func (p *placement) read(e *element) {
	e.vector("pos", &p.Pos)
	given := 0
	if rot, found := e.quaternion("quat"); found {
		given++
		if !p.overridesQuat {
			p.Rot = rot
		}
	}
	for _, form := range orientationForms {
		var numbers [6]float64
		if e.numbers(form.name, numbers[:form.size]) {
			given++
			p.Rot = form.rotation(e, numbers[:])
			p.overridesQuat = true
		}
	}
	if given > 1 {
		e.fail("it has more than one orientation")
	}
}

// pose returns the position and the orientation of an element that has no defaults.
func (e *element) pose() physics.Pose {
	var p placement
	p.read(e)
	return p.Pose
}

func (e *element) quaternion(name string) (rot physics.Quat, found bool) {
	var q [4]float64
	if !e.numbers(name, q[:]) {
		return rot, false
	}
	if q[0]*q[0]+q[1]*q[1]+q[2]*q[2]+q[3]*q[3] < shortest*shortest {
		e.fail("%s cannot be zero", name)
		return rot, false
	}
	return physics.Quat{W: q[0], X: q[1], Y: q[2], Z: q[3]}.Unit(), true
}

// direction returns a vector from some attribute at unit length.
func (e *element) direction(name string, v physics.Vec) physics.Vec {
	if v.Length() < shortest {
		e.fail("%s gives no direction", name)
		return physics.Vec{Z: 1}
	}
	return v.Unit()
}

var orientationForms = []struct {
	name     string
	size     int
	rotation func(*element, []float64) physics.Quat
}{
	{"axisangle", 4, fromAxisAngle},
	{"euler", 3, fromEuler},
	{"xyaxes", 6, fromXYAxes},
	{"zaxis", 3, fromZAxis},
}

func fromAxisAngle(e *element, numbers []float64) physics.Quat {
	return physics.Turn(e.direction("axisangle", vectorOf(numbers)), numbers[3]*e.loader.compiler.angleUnit)
}

// fromEuler turns about axes that move along for a small letter of eulerseq, and fixed ones for a capital.
func fromEuler(e *element, angles []float64) (rot physics.Quat) {
	compiler := &e.loader.compiler
	for i, letter := range compiler.eulerSequence {
		var axis [3]float64
		axis[unicode.ToLower(letter)-'x'] = 1
		turn := physics.Turn(vectorOf(axis[:]), angles[i]*compiler.angleUnit)
		if unicode.IsLower(letter) {
			rot = rot.Mul(turn)
		} else {
			rot = turn.Mul(rot)
		}
	}
	return rot
}

func fromXYAxes(e *element, numbers []float64) physics.Quat {
	x := e.direction("xyaxes", vectorOf(numbers))
	y := vectorOf(numbers[3:])
	y = e.direction("xyaxes", y.Plus(-x.Dot(y), x))
	return physics.FromAxes(x, y, x.Cross(y))
}

func fromZAxis(e *element, numbers []float64) physics.Quat {
	return towards(e.direction("zaxis", vectorOf(numbers)))
}

// towards turns the z axis to a unit vector. Like MuJoCo, it takes a nearly vertical one for vertical.
func towards(direction physics.Vec) physics.Quat {
	if direction.X*direction.X+direction.Y*direction.Y < shortest*shortest {
		direction = physics.Vec{Z: direction.Z}
	}
	return physics.Towards(direction)
}

// segment is a fromto attribute.
type segment struct {
	ends  [6]float64
	given bool
}

func (s *segment) read(e *element) {
	if e.numbers("fromto", s.ends[:]) {
		s.given = true
	}
}

func (s *segment) middle() physics.Vec {
	return vectorOf(s.ends[:]).Add(vectorOf(s.ends[3:])).Scale(0.5)
}

// span points from the second end to the first, as the z axis of a geom does in MuJoCo.
func (s *segment) span() physics.Vec { return vectorOf(s.ends[:]).Sub(vectorOf(s.ends[3:])) }
