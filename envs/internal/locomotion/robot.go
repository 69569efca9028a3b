package locomotion

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/mjcf"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

//go:embed quadruped.xml
var ownQuadruped []byte

// controlPeriod is the seconds from one action to the next.
const controlPeriod = 0.02

// robot is a file's robot, and what the task has found out about it.
type robot struct {
	// model has a servo for each driven joint first, whose control is the joint's target.
	model *physics.Model
	tree  *physics.Tree
	// steps is the number of time steps in a control period.
	steps int

	stance
	// weight is in newtons.
	weight float64
	// drivers are the file's actuators that the actions go to, and idlers are the rest.
	drivers, idlers []physics.Actuator
	// typicalGain is the median of the driven joints' kp, and usualScale the default action scale.
	typicalGain, usualScale float64
	joints                  []drivenJoint

	notes []string
}

// loadFile reads a robot's file, or with no path the task's own.
func loadFile(path string) (*mjcf.File, error) {
	if path == "" {
		return mjcf.Parse("quadruped.xml", ownQuadruped, mjcf.Simplified)
	}
	return mjcf.Load(path, mjcf.Simplified)
}

// newRobot studies a file. Any gains that are given, and then a trained policy's contract, take
// the place of what it would work out.
func newRobot(file *mjcf.File, given givenGains, trained contract) (*robot, error) {
	r := &robot{model: file.Model, tree: file.Model.Tree()}
	if gravity := r.model.Gravity; gravity.X != 0 || gravity.Y != 0 || gravity.Z >= 0 {
		return nil, errors.New("gravity must point down along z")
	}
	for _, phrase := range file.Simplified {
		r.note("simplified: %s", phrase)
	}
	if !file.HasFloor {
		r.note("the file has no floor, so one is added")
	}
	r.fitTimestep()
	if err := r.chooseDrivers(); err != nil {
		return nil, err
	}
	trained = r.follow(trained)
	if err := r.findHome(file.Keyframes); err != nil {
		return nil, err
	}
	if err := r.moveHome(trained); err != nil {
		return nil, err
	}
	if err := r.makeServos(given, trained); err != nil {
		return nil, err
	}
	r.usualScale = cmp.Or(trained.ActionScale, r.suitableActionScale())
	return r, nil
}

func (r *robot) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// fitTimestep shortens the time step, if a whole number of them does not make a control period.
func (r *robot) fitTimestep() {
	const rounding = 1e-6
	steps := controlPeriod / r.model.Timestep
	r.steps = int(math.Ceil(steps - rounding))
	if float64(r.steps)-steps > rounding {
		fitted := controlPeriod / float64(r.steps)
		r.note("the time step is %.3g s and not %g, to fit the control period", fitted, r.model.Timestep)
		r.model.Timestep = fitted
	}
}

// carries reports whether a body is another, or one of that one's ancestors.
func (r *robot) carries(ancestor, body int) bool {
	for body != ancestor && body != physics.World {
		body = r.tree.Bodies[body].Parent
	}
	return body == ancestor
}

// touchesFloor reports whether a geom can.
func (r *robot) touchesFloor(geom int) bool {
	return slices.ContainsFunc(r.model.Contacts, func(c physics.Contact) bool {
		return c.A == physics.Floor && c.B == geom
	})
}

// isBiped reports whether the robot must balance to stand, and step quickly to walk.
func (r *robot) isBiped() bool { return len(r.feet) <= 2 }

// suitableSwingTime goes with the period of a pendulum as long as a leg.
func (r *robot) suitableSwingTime() float64 {
	pendulum := math.Sqrt(r.legLength / -r.model.Gravity.Z)
	if r.isBiped() {
		return 0.95 * pendulum
	}
	return 1.35 * pendulum
}

// stanceTorque returns the torque with which a leg would bear its share of the weight at arm's length.
func (r *robot) stanceTorque() float64 { return r.weight / float64(len(r.feet)) * r.legLength }
