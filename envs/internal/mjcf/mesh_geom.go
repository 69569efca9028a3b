package mjcf

import (
	"github.com/ppotui/ppotui/envs/internal/mjcf/mesh"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/internal/literal"
)

// shapeFromMesh shapes a geom that is a mesh, or is fitted to one.
func (l *loader) shapeFromMesh(g *geom) {
	asset := l.meshes[g.meshName]
	if asset == nil {
		g.fail("there is no mesh called %s", literal.Quote(g.meshName))
		return
	}
	shape, err := asset.open()
	if err == nil {
		err = l.takeShape(g, shape)
	}
	switch {
	case err == nil:
	case g.touches:
		asset.fail("%v; it is needed because %s collides", err, g.place())
	default:
		asset.fail(`%v; it is needed because %s adds mass, which mass="0" there would stop`, err, g.place())
	}
}

func (l *loader) takeShape(g *geom, shape *meshShape) error {
	if g.kind != "mesh" || l.weighs(g) {
		inertial, err := shape.inertial()
		if err != nil {
			return err
		}
		if g.kind != "mesh" {
			l.fit(g, shape.vertices, inertial)
			return nil
		}
		g.solid = inertial.Moved(g.pose)
	}
	if !g.touches {
		return nil
	}

	l.simplify(g.element, "the contacts of a mesh", "meshes touch the floor by at most 32 corners")
	corners, err := shape.hull()
	if err != nil {
		return err
	}
	center, _ := mesh.Bounds(corners)
	g.built = g.newBuilt()
	g.built.Shape = physics.Hull
	g.built.Pos = g.pose.Locate(center)
	for _, corner := range corners {
		g.built.Vertices = append(g.built.Vertices, corner.Sub(center))
	}
	return nil
}

// fit sizes and places a primitive along a mesh's principal axes: by the box that has the
// mesh's inertia, or else by its bounding box.
func (l *loader) fit(g *geom, vertices []physics.Vec, inertial physics.Inertial) {
	principal := physics.Pose{Pos: inertial.Center, Rot: inertial.Rot}
	if l.compiler.fitsBoundingBox {
		local := make([]physics.Vec, len(vertices))
		for i, v := range vertices {
			local[i] = principal.Rot.Inverse().Rotate(v.Sub(principal.Pos))
		}
		center, halfSides := mesh.Bounds(local)
		principal.Pos = principal.Locate(center)
		g.size = fitAround(g.kind, halfSides)
	} else {
		g.size = fitToInertia(g.kind, inertial)
	}
	for i := range g.size {
		g.size[i] *= g.fitScale
	}
	g.pose = g.pose.Then(principal)
	g.shapePrimitive()
}

func fitAround(kind string, half physics.Vec) [3]float64 {
	radius := max(half.X, half.Y)
	switch kind {
	case "sphere":
		return [3]float64{max(radius, half.Z)}
	case "capsule":
		return [3]float64{radius, half.Z - radius}
	case "cylinder":
		return [3]float64{radius, half.Z}
	}
	return [3]float64{half.X, half.Y, half.Z}
}

func fitToInertia(kind string, inertial physics.Inertial) [3]float64 {
	x, y, z := inertial.BoxSides()
	x, y, z = x/2, y/2, z/2
	radius := (x + y) / 2
	switch kind {
	case "sphere":
		return [3]float64{(x + y + z) / 3}
	case "capsule":
		return [3]float64{radius, z - radius/2}
	case "cylinder":
		return [3]float64{radius, z}
	}
	return [3]float64{x, y, z}
}
