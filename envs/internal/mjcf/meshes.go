package mjcf

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ppotui/ppotui/envs/internal/mjcf/mesh"
	"github.com/ppotui/ppotui/envs/internal/mjcf/source"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

const (
	// hullVertices is the most that a mesh collides by. It gets fewer if they leave
	// out no more than hullTolerance of its size.
	hullVertices  = 32
	hullTolerance = 1e-3
	// weighedVertices is the most that a convex hull may have when it gives a mesh its mass.
	weighedVertices = 5000
)

// meshSettings holds the attributes that a mesh can take from its class.
type meshSettings struct {
	scale   physics.Vec
	inertia string
}

func defaultMesh() meshSettings {
	return meshSettings{scale: physics.Vec{X: 1, Y: 1, Z: 1}, inertia: "legacy"}
}

func (s *meshSettings) read(e *element) {
	e.vector("scale", &s.scale)
	e.keyword("inertia", &s.inertia, "legacy", "convex", "exact", "shell")
	e.checkAttributes("name", "file", "content_type", "vertex", "face", "normal", "texcoord", "smoothnormal",
		"material", "maxhullvert", "builtin", "params")
}

// meshAsset is a <mesh>. Its file is not opened until a geom needs it.
type meshAsset struct {
	*element
	meshSettings
	reference physics.Pose
	shape     *meshShape
}

func (l *loader) readAssets() {
	l.meshes = map[string]*meshAsset{}
	for _, section := range l.sections("asset") {
		section.checkChildren("mesh", "texture", "material", "hfield", "skin", "model")
	}
	for _, e := range l.entries("asset") {
		if e.Tag != "mesh" {
			continue
		}
		m := &meshAsset{element: e, meshSettings: l.ownClass(e).mesh}
		e.vector("refpos", &m.reference.Pos)
		m.reference.Rot, _ = e.quaternion("refquat")
		m.read(e)
		name := e.text("name")
		if name == "" {
			file := filepath.Base(source.Resolve("", e.text("file")))
			name = strings.TrimSuffix(file, filepath.Ext(file))
		}
		if first := l.meshes[name]; first != nil {
			e.fail("its name is also that of %s", first.place())
		}
		l.meshes[name] = m
	}
}

// meshShape is what follows from a mesh. Each part is worked out once, if it is needed.
type meshShape struct {
	vertices []physics.Vec
	hull     func() ([]physics.Vec, error)
	inertial func() (physics.Inertial, error)
}

func (m *meshAsset) newShape(raw *mesh.Mesh) (*meshShape, error) {
	raw.Transform(m.reference, m.scale)
	inertia := m.inertia
	return &meshShape{
		vertices: raw.Vertices,
		hull: sync.OnceValues(func() ([]physics.Vec, error) {
			hull, _, err := mesh.Hull(raw.Vertices, hullVertices, hullTolerance)
			if err != nil {
				return nil, err
			}
			return hull.Vertices, nil
		}),
		inertial: sync.OnceValues(func() (physics.Inertial, error) { return weighMesh(raw, inertia) }),
	}, raw.Check()
}

func weighMesh(m *mesh.Mesh, inertia string) (physics.Inertial, error) {
	if inertia == "convex" || len(m.Faces) == 0 {
		hull, whole, err := mesh.Hull(m.Vertices, weighedVertices, 0)
		if err != nil {
			return physics.Inertial{}, err
		}
		if !whole {
			return physics.Inertial{}, fmt.Errorf("its convex hull has more than %d vertices", weighedVertices)
		}
		m = hull
	}
	switch inertia {
	case "legacy":
		return m.Inertial(mesh.Legacy)
	case "shell":
		return m.Inertial(mesh.Shell)
	}
	return m.Inertial(mesh.Exact)
}

// open returns the mesh's shape.
func (m *meshAsset) open() (*meshShape, error) {
	m.checkChildren()
	if m.has("builtin") {
		m.refuse("built-in meshes are not supported")
	}
	if m.shape != nil {
		return m.shape, nil
	}
	var err error
	if m.has("file") {
		m.shape, err = m.openFile()
	} else {
		m.shape, err = m.openInline()
	}
	return m.shape, err
}

func (m *meshAsset) openInline() (*meshShape, error) {
	coordinates, corners := m.list("vertex"), m.list("face")
	if len(coordinates)%3 != 0 || len(corners)%3 != 0 {
		return nil, errors.New("its vertex and its face need three numbers for each")
	}
	raw := &mesh.Mesh{}
	for xyz := range slices.Chunk(coordinates, 3) {
		raw.Vertices = append(raw.Vertices, mesh.Vertex(xyz[0], xyz[1], xyz[2]))
	}
	index := func(x float64) int { return int(physics.Range{-1, math.MaxInt32}.Clamp(x)) }
	for face := range slices.Chunk(corners, 3) {
		raw.Faces = append(raw.Faces, mesh.Face{index(face[0]), index(face[1]), index(face[2])})
	}
	return m.newShape(raw)
}

// meshFiles has the *meshShape of each meshFile that the process has read, since it makes many
// instances of an environment. XML files are quick to read again.
var meshFiles sync.Map

// meshFile is one version of a file, and how it is read.
type meshFile struct {
	path, format   string
	size, modified int64
	reference      physics.Pose
	meshSettings
}

func (m *meshAsset) openFile() (*meshShape, error) {
	if !m.loader.opensFiles {
		return nil, errors.New("this model cannot open files")
	}
	path := m.loader.paths.Asset(m.path, m.Tag, m.text("file"))
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := statFile(path, MaxMeshBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if m.has("content_type") {
		format = strings.TrimPrefix(m.text("content_type"), "model/")
	}

	key := meshFile{path, format, info.Size(), info.ModTime().UnixNano(), m.reference, m.meshSettings}
	if known, ok := meshFiles.Load(key); ok {
		return known.(*meshShape), nil
	}
	shape, err := m.readFile(path, format)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	meshFiles.Store(key, shape)
	return shape, nil
}

func (m *meshAsset) readFile(path, format string) (*meshShape, error) {
	data, err := readFile(path, MaxMeshBytes)
	if err != nil {
		return nil, err
	}
	var raw *mesh.Mesh
	switch format {
	case "stl":
		raw, err = mesh.ReadSTL(data)
	case "obj":
		raw, err = mesh.ReadOBJ(string(data))
	default:
		err = errors.New("only STL and OBJ files are supported")
	}
	if err != nil {
		return nil, err
	}
	return m.newShape(raw)
}
