package mesh

import (
	"errors"
	"math"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// Filling is where a mesh has its mass. A solid is cut into a pyramid for each face.
type Filling int

const (
	// Legacy counts every pyramid as positive, and so overcounts a mesh that is not convex.
	Legacy Filling = iota
	// Exact needs a watertight mesh.
	Exact
	// Shell has its mass in the faces.
	Shell
)

const tiny = 1e-15

// measure returns the volume of the pyramid between the origin and a triangle, or a shell's area.
func (f Filling) measure(t triangle) float64 {
	volume := t.center().Dot(t.normal()) / 3
	switch f {
	case Exact:
		return volume
	case Shell:
		return t.normal().Length()
	default:
		return math.Abs(volume)
	}
}

// Inertial returns the mesh's mass at a density of 1.
func (m *Mesh) Inertial(filling Filling) (physics.Inertial, error) {
	center, err := m.centerOfMass(filling)
	if err != nil {
		return physics.Inertial{}, err
	}

	// A simplex has the moment of a mass at each corner and one at their sum.
	share := 1.0 / 20
	if filling == Shell {
		share = 1.0 / 12
	}
	var mass float64
	var moment physics.Tensor
	for _, face := range m.Faces {
		t := m.corners(face, center)
		part := filling.measure(t)
		mass += part
		for _, point := range [...]physics.Vec{t[0], t[1], t[2], t.center().Scale(3)} {
			moment.AddPoint(part*share, point)
		}
	}
	inertial := physics.Principal(mass, center, moment)
	if mass < tiny || inertial.Moments.Z <= 0 {
		return physics.Inertial{}, errNoVolume
	}
	return inertial, nil
}

var errNoVolume = errors.New("its faces enclose no volume, or face inwards")

// centerOfMass has the pyramids meet at the centre of the surface. Like MuJoCo, it puts the mass
// of a shell's face at the centre of its pyramid too.
func (m *Mesh) centerOfMass(filling Filling) (physics.Vec, error) {
	apex, ok := m.meanCenter(Shell, physics.Vec{})
	if !ok {
		return apex, errNoVolume
	}
	offset, ok := m.meanCenter(filling, apex)
	if !ok {
		return apex, errNoVolume
	}
	return apex.Plus(0.75, offset), nil
}

// meanCenter returns the mean of the faces' centres as seen from an origin, by their measures.
func (m *Mesh) meanCenter(filling Filling, origin physics.Vec) (mean physics.Vec, ok bool) {
	var total float64
	for _, face := range m.Faces {
		t := m.corners(face, origin)
		part := filling.measure(t)
		total += part
		mean = mean.Plus(part, t.center())
	}
	return mean.Scale(1 / total), total >= tiny
}
