package physics

import "math"

// Inertial is a distribution of mass.
type Inertial struct {
	Mass   float64
	Center Vec
	// Moments are those of inertia about the centre, along the axes of Rot.
	Rot     Quat
	Moments Vec
}

// Tensor is a symmetric moment of inertia.
type Tensor [3][3]float64

// addOuter adds weight·v·vᵀ.
func (t *Tensor) addOuter(weight float64, v Vec) {
	for i, a := range v.array() {
		for j, b := range v.array() {
			t[i][j] += weight * a * b
		}
	}
}

// AddPoint adds the moment of a mass at a point.
func (t *Tensor) AddPoint(mass float64, at Vec) {
	for i := range t {
		t[i][i] += mass * at.Dot(at)
	}
	t.addOuter(-mass, at)
}

// along returns the tensor in the axes of a rotation.
func (t *Tensor) along(rot Quat) (turned Tensor) {
	axes := rot.Axes()
	for i, a := range axes {
		for j, b := range axes {
			for row, entry := range a.array() {
				turned[i][j] += entry * b.Dot(Vec{t[row][0], t[row][1], t[row][2]})
			}
		}
	}
	return turned
}

// Principal returns the distribution that has a finite moment about its centre. Its moments
// are in falling order.
//
// Where two moments are equal any axes would do, but a fluid's drag depends on them. Jacobi's
// method, which MuJoCo uses too, turns the axes no further than it must.
func Principal(mass float64, center Vec, moment Tensor) Inertial {
	const mostTurns = 50
	rounding := 1e-13 * math.Abs(moment[0][0]+moment[1][1]+moment[2][2])
	ownAxes := Quat{}.Axes()
	rot, t := Quat{W: 1}, moment
	turn := func(axis int, angle float64) {
		rot = rot.Mul(Turn(ownAxes[axis], angle))
		t = moment.along(rot)
	}
	// across returns the other two axes.
	across := func(axis int) (i, j int) { return (axis + 1) % 3, (axis + 2) % 3 }

	for range mostTurns {
		worst, largest := -1, rounding
		for axis := range 3 {
			i, j := across(axis)
			if math.Abs(t[i][j]) > largest {
				worst, largest = axis, math.Abs(t[i][j])
			}
		}
		if worst < 0 {
			break
		}
		i, j := across(worst)
		turn(worst, math.Atan(2*t[i][j]/(t[i][i]-t[j][j]))/2)
	}
	for _, i := range []int{0, 1, 0} { // A quarter turn swaps two moments.
		if t[i][i]+rounding < t[i+1][i+1] {
			turn((i+2)%3, math.Pi/2)
		}
	}
	return Inertial{Mass: mass, Center: center, Rot: rot, Moments: Vec{t[0][0], t[1][1], t[2][2]}}
}

// Weld returns the distribution that some make together. One alone keeps its axes.
func Weld(parts ...Inertial) Inertial {
	var mass float64
	var firstMoment Vec
	var massive []Inertial
	for _, p := range parts {
		if p.Mass > 0 {
			massive = append(massive, p)
			mass += p.Mass
			firstMoment = firstMoment.Plus(p.Mass, p.Center)
		}
	}
	switch len(massive) {
	case 0:
		return Inertial{}
	case 1:
		return massive[0]
	}

	center := firstMoment.Scale(1 / mass)
	var moment Tensor
	for _, p := range massive {
		moment.AddPoint(p.Mass, p.Center.Sub(center))
		for i, axis := range p.Rot.Axes() {
			moment.addOuter(p.Moments.array()[i], axis)
		}
	}
	return Principal(mass, center, moment)
}

// BoxSides returns the sides of the box that has the same mass and moments.
func (i Inertial) BoxSides() (x, y, z float64) {
	m := i.Moments
	side := func(own float64) float64 { return math.Sqrt(6 * max(0, m.X+m.Y+m.Z-2*own) / i.Mass) }
	return side(m.X), side(m.Y), side(m.Z)
}

// Moved returns a distribution in the frame that holds its own frame at a pose.
func (i Inertial) Moved(to Pose) Inertial {
	i.Center = to.Locate(i.Center)
	i.Rot = to.Rot.Mul(i.Rot)
	return i
}

// OwnInertial returns the body's mass without its children's, in its own frame.
func (b *Body) OwnInertial() Inertial {
	if b.Inertial != nil {
		return *b.Inertial
	}
	var parts []Inertial
	for i := range b.Geoms {
		parts = append(parts, b.Geoms[i].Inertial())
	}
	return Weld(parts...)
}
