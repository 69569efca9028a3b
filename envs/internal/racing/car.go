package racing

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs/internal/racing/track"
)

// F1TENTH's car, in SI units.
const (
	friction                      = 1.0489
	frontStiffness, rearStiffness = 4.718, 5.4562
	// toFront and toRear are from the centre of mass to the axles.
	toFront, toRear     = 0.15875, 0.17145
	wheelbase           = toFront + toRear
	massHeight          = 0.074
	mass, inertia       = 3.74, 0.04712
	gravity             = 9.81
	carLength, carWidth = 0.58, 0.31

	maxSteer, maxSteerRate = 0.4189, 3.2
	minSpeed, maxSpeed     = -5.0, 20.0
	maxAccel               = 9.51
	// Above powerSpeed the motor's power limits acceleration.
	powerSpeed = 7.319
	// Below slipSpeed the tyres roll without slipping.
	slipSpeed = 0.5

	stepSeconds = 1.0 / 60
)

// car is the state of CommonRoad's single-track model, or its rate of change.
// The fields are exported for encoding/binary.
type car struct {
	X, Y, Steer, Speed, Heading, YawRate, Slip float64
}

func (c *car) pose() track.Pose {
	sin, cos := math.Sincos(c.Heading)
	return track.Pose{At: r2.Vec{X: c.X, Y: c.Y}, Facing: r2.Vec{X: cos, Y: sin}}
}

// drive takes one step towards a steering angle and a speed that are within the car's limits.
func (c *car) drive(steer, speed float64) {
	steerRate := min(max((steer-c.Steer)/stepSeconds, -maxSteerRate), maxSteerRate)
	gain := 10 * maxAccel / maxSpeed
	if speed < c.Speed {
		gain = 10 * maxAccel / -minSpeed
	}
	accel := min(max(gain*(speed-c.Speed), -maxAccel), maxAccel)

	// The yaw rate decays at up to 140/v per second, and RK4 is stable only while that
	// rate times the step is under 2.8. These substeps keep the product under 1.2.
	substeps := math.Ceil(2 / max(c.Speed, slipSpeed))
	for range int(substeps) {
		c.integrate(steerRate, accel, stepSeconds/substeps)
	}
}

// integrate takes a Runge-Kutta step of h seconds.
func (c *car) integrate(steerRate, accel, h float64) {
	k1 := c.rates(steerRate, accel)
	k2 := c.plus(h/2, k1).rates(steerRate, accel)
	k3 := c.plus(h/2, k2).rates(steerRate, accel)
	k4 := c.plus(h, k3).rates(steerRate, accel)
	*c = c.plus(h/6, k1.plus(2, k2).plus(2, k3).plus(1, k4))
}

// plus returns c + h·d.
func (c car) plus(h float64, d car) car {
	return car{
		c.X + h*d.X, c.Y + h*d.Y, c.Steer + h*d.Steer, c.Speed + h*d.Speed,
		c.Heading + h*d.Heading, c.YawRate + h*d.YawRate, c.Slip + h*d.Slip,
	}
}

func (c car) rates(steerRate, accel float64) car {
	v := c.Speed
	if v > powerSpeed {
		accel = min(accel, maxAccel*powerSpeed/v)
	}
	d := car{Steer: steerRate, Speed: accel}
	slip := c.Slip
	if v < slipSpeed {
		tan := math.Tan(c.Steer)
		slip = math.Atan(toRear * tan / wheelbase)
		d.Heading = v * math.Sin(slip) / toRear
		d.YawRate = (accel*tan + v*steerRate*(1+tan*tan)) / wheelbase
	} else {
		// Acceleration moves load, and so grip, from the front axle to the rear.
		front := frontStiffness * (gravity*toRear - accel*massHeight)
		rear := rearStiffness * (gravity*toFront + accel*massHeight)
		balance := toRear*rear - toFront*front
		damping := toFront*toFront*front + toRear*toRear*rear
		d.Heading = c.YawRate
		d.YawRate = friction * mass / (inertia * wheelbase) * (toFront*front*c.Steer + balance*slip - damping*c.YawRate/v)
		d.Slip = friction/(v*wheelbase)*(front*c.Steer-(front+rear)*slip+balance*c.YawRate/v) - c.YawRate
	}
	sin, cos := math.Sincos(c.Heading + slip)
	d.X, d.Y = v*cos, v*sin
	return d
}
