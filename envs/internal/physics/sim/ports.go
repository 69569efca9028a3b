package sim

import (
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
)

// ports is one lane of a program's ports, in their order.
type ports struct {
	controls []float64
	// If the design is delayed, the Earlier controls hold for the first Delay[0] time steps of
	// a step. Both may be set.
	Earlier, Delay []float64
	// Scales may be set within the design's bounds, and LinkScales to anything positive.
	Scales, LinkScales []float64
	// Qpos and Qvel are in MuJoCo's order, and may be set.
	Qpos, Qvel []float64
	// These are the readings of the design's sensors, and are empty for those that it lacks.
	points, centerOfMass, footholds                               []float64
	Inertias, Velocities, ContactForces, MotorForces, LimitForces []float64

	// all holds those, and is followed by one more port: the most pairs that have touched. A
	// program reads those before firstReading, and writes those from firstJoint on.
	all                      []float64
	firstJoint, firstReading int
}

func newPorts(design *Design, robot *dynamics.Robot) (p ports) {
	sensors, actuators, bodies := &design.Sensors, len(design.Model.Actuators), len(robot.Tree.Bodies)
	sizeIf := func(wanted bool, size int) int {
		if wanted {
			return size
		}
		return 0
	}
	parts := []struct {
		values *[]float64
		size   int
	}{
		{&p.controls, actuators},
		{&p.Earlier, sizeIf(design.Delayed, actuators)},
		{&p.Delay, sizeIf(design.Delayed, 1)},
		{&p.Scales, ScaleCount},
		{&p.LinkScales, sizeIf(design.LinksVary, robot.Links())},
		{&p.Qpos, len(robot.Tree.Rest)},
		{&p.Qvel, robot.Tree.DOFs},
		{&p.points, 3 * len(sensors.Points)},
		{&p.centerOfMass, sizeIf(sensors.CenterOfMass, 3)},
		{&p.Inertias, sizeIf(sensors.Inertias, dynamics.InertiaSize*bodies)},
		{&p.Velocities, sizeIf(sensors.Velocities, dynamics.TwistSize*bodies)},
		{&p.ContactForces, sizeIf(sensors.ContactForces, dynamics.TwistSize*bodies)},
		{&p.MotorForces, sizeIf(sensors.MotorForces, robot.Axes())},
		{&p.LimitForces, len(sensors.LimitForces)},
		{&p.footholds, dynamics.FootholdSize * len(sensors.Footholds)},
	}
	total := 0
	for _, part := range parts {
		total += part.size
	}
	p.all = make([]float64, total)
	rest := p.all
	for _, part := range parts {
		*part.values, rest = rest[:part.size:part.size], rest[part.size:]
	}
	p.firstJoint = len(p.controls) + len(p.Earlier) + len(p.Delay) + len(p.Scales) + len(p.LinkScales)
	p.firstReading = p.firstJoint + len(p.Qpos) + len(p.Qvel)
	return p
}

// Point returns where the i-th of the sensors' points is.
func (p *ports) Point(i int) physics.Vec { return vecOf(p.points[3*i:]) }

// Foothold returns the floor's upward force on the i-th of the sensors' groups, and how fast that slips.
func (p *ports) Foothold(i int) (force, slip float64) {
	readings := p.footholds[dynamics.FootholdSize*i:]
	return readings[0], readings[1]
}

// CenterOfMass returns that of all the bodies.
func (p *ports) CenterOfMass() physics.Vec { return vecOf(p.centerOfMass) }

func vecOf(values []float64) physics.Vec {
	return physics.Vec{X: values[0], Y: values[1], Z: values[2]}
}
