package sim

import (
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
)

// ports is one lane of a program's ports, in their order.
type ports struct {
	controls []float64
	// Scales may be set within the design's bounds.
	Scales []float64
	// Qpos and Qvel are in MuJoCo's order, and may be set.
	Qpos, Qvel []float64
	// These are the readings of the design's sensors, and are empty for those that it lacks.
	points, centerOfMass                                          []float64
	Inertias, Velocities, ContactForces, MotorForces, LimitForces []float64

	// all holds those, and is followed by one more port: the most pairs that have touched. A
	// program reads those before firstReading, and writes those from firstJoint on.
	all                      []float64
	firstJoint, firstReading int
}

func newPorts(design *Design, robot *dynamics.Robot) (p ports) {
	sensors := &design.Sensors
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
		{&p.controls, robot.Motors()},
		{&p.Scales, ScaleCount},
		{&p.Qpos, len(robot.Rest)},
		{&p.Qvel, robot.DOFs()},
		{&p.points, 3 * len(sensors.Points)},
		{&p.centerOfMass, sizeIf(sensors.CenterOfMass, 3)},
		{&p.Inertias, sizeIf(sensors.Inertias, dynamics.InertiaSize*robot.Bodies())},
		{&p.Velocities, sizeIf(sensors.Velocities, dynamics.TwistSize*robot.Bodies())},
		{&p.ContactForces, sizeIf(sensors.ContactForces, dynamics.TwistSize*robot.Bodies())},
		{&p.MotorForces, sizeIf(sensors.MotorForces, robot.Motors())},
		{&p.LimitForces, len(sensors.LimitForces)},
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
	p.firstJoint = len(p.controls) + len(p.Scales)
	p.firstReading = p.firstJoint + len(p.Qpos) + len(p.Qvel)
	return p
}

// Point returns where the i-th of the sensors' points is.
func (p *ports) Point(i int) physics.Vec { return vecOf(p.points[3*i:]) }

// CenterOfMass returns that of all the bodies.
func (p *ports) CenterOfMass() physics.Vec { return vecOf(p.centerOfMass) }

func vecOf(values []float64) physics.Vec {
	return physics.Vec{X: values[0], Y: values[1], Z: values[2]}
}
