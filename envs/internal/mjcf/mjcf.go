// Package mjcf reads MuJoCo's XML format into a [physics.Model], with the meaning that it has in
// MuJoCo 3.12. What exerts no force is passed over. What does is reproduced, simplified or
// refused, and never silently dropped. docs/mjcf.md has the lists.
package mjcf

import (
	"fmt"

	"github.com/ppotui/ppotui/envs/internal/mjcf/source"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// The limits of a model. The first four count what is simulated, and the others what is read.
const (
	MaxDOFs          = 64
	MaxActuators     = 128
	MaxFloorContacts = 256
	MaxPairContacts  = 1024

	MaxBodies    = 1000
	MaxGeoms     = 4000
	MaxKeyframes = 10_000
	MaxFiles     = 100
	MaxXMLBytes  = 16 << 20
	MaxMeshBytes = 64 << 20
)

// Fidelity says what becomes of a feature that the built-in physics only comes close to.
type Fidelity int

const (
	// Exact refuses it.
	Exact Fidelity = iota
	// Simplified puts the nearest thing in its place. The model is then one robot with a free
	// joint, on a floor.
	Simplified
	// NearlyExact is Exact, but lets a capsule touch a cylinder, where MuJoCo's own answer is approximate.
	NearlyExact
)

// File is what an MJCF file describes. Nothing in it is shared with another File.
type File struct {
	// Model has an [physics.Inertial] for each body. It lacks the world's own geoms, and the
	// meshes that touch nothing.
	Model     *physics.Model
	Keyframes []Keyframe
	Sites     []Site
	// ControlRanges has each actuator's ctrlrange, whether or not that clamps the control.
	ControlRanges []physics.Range
	// HasFloor says that the file has a level plane that something can touch.
	HasFloor bool
	// Simplified has a phrase for each kind of thing that was simplified.
	Simplified []string

	// These are the elements that the model and its parts come from.
	root              *element
	bodies, actuators []*element
}

// Fault returns an error for what a caller finds wrong with the model as a whole.
func (f *File) Fault(problem string) *Error { return f.root.fault(problem) }

// BodyFault is [File.Fault] for one of the model's bodies.
func (f *File) BodyFault(body int, problem string) *Error { return f.bodies[body].fault(problem) }

// ActuatorFault is [File.Fault] for one of the model's actuators.
func (f *File) ActuatorFault(actuator int, problem string) *Error {
	return f.actuators[actuator].fault(problem)
}

// Keyframe is a named pose of the model.
type Keyframe struct {
	Name string
	Qpos []float64
}

// Site is a named point on a body, or on the [physics.World].
type Site struct {
	Name string
	Body int
	Pos  physics.Vec
}

// Error is a fault at some place in a file.
type Error struct {
	Path string
	Line int
	// Element is the start of its tag, such as <geom name="foot">, or "".
	Element string
	Problem string
	// Unsupported says that the fault is a limit of this package, which real MuJoCo does not have.
	Unsupported bool
}

func (e *Error) Error() string {
	if e.Element == "" {
		return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Problem)
	}
	return fmt.Sprintf("%s:%d: %s: %s", e.Path, e.Line, e.Element, e.Problem)
}

// Load reads the file at a path, with those that it names. A fault in their content is an [*Error].
func Load(path string, fidelity Fidelity) (*File, error) {
	data, err := readFile(path, MaxXMLBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	l := &loader{fidelity: fidelity, paths: source.Paths{Main: path}, opensFiles: true}
	return l.load(data)
}

// Parse reads the content of a file that names no others. Errors call it by a name.
func Parse(name string, data []byte, fidelity Fidelity) (*File, error) {
	l := &loader{fidelity: fidelity, paths: source.Paths{Main: name}}
	return l.load(data)
}
