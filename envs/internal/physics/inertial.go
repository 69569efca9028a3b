package physics

import "gonum.org/v1/gonum/mat"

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

// Principal returns the distribution that has a finite moment about its centre. Its moments
// are in falling order.
func Principal(mass float64, center Vec, moment Tensor) Inertial {
	symmetric := mat.NewSymDense(3, nil)
	for i, row := range moment {
		for j, entry := range row {
			symmetric.SetSym(i, j, entry)
		}
	}
	var eigen mat.EigenSym
	eigen.Factorize(symmetric, true) // It converges for any finite matrix.
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	axis := func(i int) Vec { return Vec{vectors.At(0, i), vectors.At(1, i), vectors.At(2, i)} }

	rising := eigen.Values(nil)
	return Inertial{
		Mass:    mass,
		Center:  center,
		Rot:     FromAxes(axis(2), axis(1), axis(2).Cross(axis(1))),
		Moments: Vec{rising[2], rising[1], rising[0]},
	}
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
