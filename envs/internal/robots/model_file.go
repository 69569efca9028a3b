package robots

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/envs/internal/mjcf"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
	"github.com/ppotui/ppotui/internal/format"
)

// FileArg is the argument that gives a task another robot, as an MJCF file.
const FileArg = "xml_file"

// modelSource is where a task gets its robot.
type modelSource struct {
	// id is the task's, and stockName is what Gymnasium calls the file of its stock robot.
	id, stockName string
	stock         func() *physics.Model
	// stockSites are the points on that robot which the task reads.
	stockSites []mjcf.Site
	fidelity   mjcf.Fidelity
	// check returns an error if a file lacks something that the task needs.
	check func(*mjcf.File) error
}

// read returns the robot of the file that the arguments name, or else the stock one.
func (s modelSource) read(args *envs.Args) (*mjcf.File, error) {
	path := args.String(FileArg, "")
	if path == "" || path == s.stockName && isAbsent(path) {
		return s.stockFile(), nil
	}
	file, err := s.load(path)
	var fault *mjcf.Error
	if errors.As(err, &fault) && fault.Unsupported {
		return nil, fmt.Errorf("%w; to train in real MuJoCo, run: %s", err, s.gymCommand(path))
	}
	return file, err
}

func isAbsent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (s modelSource) stockFile() *mjcf.File {
	file := &mjcf.File{Model: s.stock(), Sites: s.stockSites}
	for _, a := range file.Model.Actuators {
		file.ControlRanges = append(file.ControlRanges, a.ControlRange)
	}
	return file
}

func (s modelSource) load(path string) (*mjcf.File, error) {
	file, err := mjcf.Load(path, s.fidelity)
	if err != nil {
		return nil, err
	}
	if len(file.ControlRanges) == 0 {
		return nil, file.Fault("the task needs an actuator, and the model has none")
	}
	for i, bounds := range file.ControlRanges {
		if float32(bounds[0]) >= float32(bounds[1]) {
			return nil, file.ActuatorFault(i, "it needs a ctrlrange, which gives the bounds of its action")
		}
	}
	return file, s.check(file)
}

// gymCommand returns the shell command that trains the task on a file in Gymnasium.
func (s modelSource) gymCommand(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		path = full
	}
	return fmt.Sprintf("ppotui --env %s%s --env-arg %s=%s", gym.Prefix, s.id, FileArg, format.ShellPath(path))
}

// needFirstJoints returns a check that a model's first joints are of some kinds, which an error calls what.
func needFirstJoints(what string, kinds ...physics.JointKind) func(*mjcf.File) error {
	return func(file *mjcf.File) error {
		joints := file.Model.Tree().Joints
		isKind := func(joint physics.TreeJoint, kind physics.JointKind) bool { return joint.Kind == kind }
		if !slices.EqualFunc(joints[:min(len(joints), len(kinds))], kinds, isKind) {
			return file.BodyFault(joints[0].Body, "the task needs the model's joints to start with "+what)
		}
		return nil
	}
}

// needAxes returns a check that a model has at least some hinges and slides, no free joint, and some bodies.
func needAxes(least int, bodies ...string) func(*mjcf.File) error {
	return func(file *mjcf.File) error {
		joints := file.Model.Tree().Joints
		if joints[0].Kind == physics.Free || len(joints) < least {
			return file.Fault(fmt.Sprintf("the task needs %d or more hinges and slides, and no free joint", least))
		}
		for _, name := range bodies {
			if !slices.Contains(bodyNames(file.Model.Roots), name) {
				return file.Fault(fmt.Sprintf("the task needs a body called %q", name))
			}
		}
		return nil
	}
}

// needFloatingRobot returns a check that a model is one robot with a free joint. Beside
// it there may be bodies that do not move, if the task does not observe their mass.
func needFloatingRobot(allowsFixedBodies bool) func(*mjcf.File) error {
	return func(file *mjcf.File) error {
		if err := needFirstJoints("a free joint", physics.Free)(file); err != nil {
			return err
		}
		tree := file.Model.Tree()
		trunk := tree.Joints[0].Body
		root := physics.World
		for i, body := range tree.Bodies {
			if body.Parent == physics.World {
				root = i
			}
			if root != trunk && (body.Link != physics.World || !allowsFixedBodies) {
				fault := file.BodyFault(i, "the built-in task takes one robot, and this body is no part of it")
				fault.Unsupported = true
				return fault
			}
		}
		return nil
	}
}

// originsOf returns the origins of the bodies that have some names.
func originsOf(model *physics.Model, names ...string) (points []dynamics.Point) {
	for _, name := range names {
		points = append(points, dynamics.Point{Body: slices.Index(bodyNames(model.Roots), name)})
	}
	return points
}
