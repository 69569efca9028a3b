// Package mesh reads triangle meshes, and finds their convex hulls and their mass as MuJoCo does.
package mesh

import (
	"errors"
	"fmt"
	"math"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// maxCoordinate bounds a vertex's coordinates, so that no product of them overflows.
const maxCoordinate = 1 << 30

// Mesh is some vertices, and perhaps triangles between them.
type Mesh struct {
	Vertices []physics.Vec
	Faces    []Face
}

// Face is the numbers of three vertices, anticlockwise as seen from outside.
type Face [3]int

// Check returns an error unless the mesh has enough vertices, all finite, and every one that a face names.
func (m *Mesh) Check() error {
	if len(m.Vertices) < 4 {
		return errors.New("it has fewer than 4 vertices")
	}
	for _, v := range m.Vertices {
		if !(v.Length() <= maxCoordinate) {
			return errors.New("it has a vertex that is not finite, or is too far out")
		}
	}
	for i, face := range m.Faces {
		if min(face[0], face[1], face[2]) < 0 || max(face[0], face[1], face[2]) >= len(m.Vertices) {
			return fmt.Errorf("its face %d has a vertex that does not exist", i+1)
		}
	}
	return nil
}

// Transform expresses the vertices in a reference frame, and then scales them.
func (m *Mesh) Transform(reference physics.Pose, scale physics.Vec) {
	back := reference.Rot.Inverse()
	for i, v := range m.Vertices {
		v = back.Rotate(v.Sub(reference.Pos))
		m.Vertices[i] = physics.Vec{X: v.X * scale.X, Y: v.Y * scale.Y, Z: v.Z * scale.Z}
	}
	if scale.X*scale.Y*scale.Z < 0 { // A mirror turns the faces inside out.
		for i, face := range m.Faces {
			m.Faces[i] = Face{face[0], face[2], face[1]}
		}
	}
}

// Bounds returns the centre and the half sides of the box around some points.
func Bounds(points []physics.Vec) (center, halfSides physics.Vec) {
	low, high := points[0], points[0]
	for _, p := range points {
		low = physics.Vec{X: min(low.X, p.X), Y: min(low.Y, p.Y), Z: min(low.Z, p.Z)}
		high = physics.Vec{X: max(high.X, p.X), Y: max(high.Y, p.Y), Z: max(high.Z, p.Z)}
	}
	return low.Add(high).Scale(0.5), high.Sub(low).Scale(0.5)
}

// triangle is the corners of a face.
type triangle [3]physics.Vec

// corners returns a face's corners, as seen from an origin.
func (m *Mesh) corners(face Face, origin physics.Vec) triangle {
	return triangle{m.Vertices[face[0]].Sub(origin), m.Vertices[face[1]].Sub(origin), m.Vertices[face[2]].Sub(origin)}
}

func (t triangle) center() physics.Vec { return t[0].Add(t[1]).Add(t[2]).Scale(1.0 / 3) }

// normal points outwards, and is as long as the triangle's area.
func (t triangle) normal() physics.Vec { return t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Scale(0.5) }

// Vertex returns a vertex in single precision, in which MuJoCo keeps it.
func Vertex(x, y, z float64) physics.Vec {
	round := func(c float64) float64 {
		if math.Abs(c) > math.MaxFloat32 {
			return math.Inf(1)
		}
		return float64(float32(c))
	}
	return physics.Vec{X: round(x), Y: round(y), Z: round(z)}
}
