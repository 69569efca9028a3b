package racing

import (
	"math"
	"math/rand/v2"
	"testing"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.IsNaN(got) || math.Abs(got-want) > tolerance {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func (c *car) hold(steer, speed float64, steps int) {
	for range steps {
		c.drive(steer, speed)
	}
}

func TestSteadyCornering(t *testing.T) {
	// The textbook's yaw rate is vδ/(L + Kv²), with the understeer gradient K = (1/Cf − 1/Cr)/μg.
	const understeer = (1/4.718 - 1/5.4562) / (1.0489 * 9.81)
	for _, v := range []float64{0.55, 1, 5, 15} {
		c := car{Speed: v}
		c.hold(0.1, v, 600)
		near(t, "the yaw rate", c.YawRate, v*0.1/(0.3302+understeer*v*v), 1e-9)
	}
}

func TestASlowCarRollsRoundItsRearAxle(t *testing.T) {
	c := car{Speed: 0.4, Steer: 0.3}
	c.hold(0.3, 0.4, 200)
	// The circle's centre is L/tan δ to the left of the rear axle.
	side := 0.3302 / math.Tan(0.3)
	radius := math.Hypot(0.17145, side)
	near(t, "the radius", math.Hypot(c.X+0.17145, c.Y-side), radius, 1e-9)
	near(t, "the heading", c.Heading, 0.4*200/60/radius, 1e-9)
}

func TestTheCarsLimits(t *testing.T) {
	var c car
	c.hold(maxSteer, 20, 3)
	near(t, "the steering after 0.05 s", c.Steer, 3.2*0.05, 1e-12)
	near(t, "the speed after 0.05 s", c.Speed, 9.51*0.05, 1e-12)
	c.hold(maxSteer, 20, 10)
	near(t, "full lock", c.Steer, 0.4189, 1e-12)

	// At constant power v² grows at 2·9.51·7.319 a second.
	c = car{Speed: 8}
	c.hold(0, 20, 60)
	near(t, "the speed under full power", c.Speed, math.Sqrt(64+2*9.51*7.319), 1e-6)

	for _, tt := range []struct{ target, accel float64 }{{5.1, 0.1 * 4.755}, {4.9, -0.1 * 19.02}, {1, -9.51}} {
		c = car{Speed: 5}
		c.drive(0, tt.target)
		near(t, "the acceleration", 60*(c.Speed-5), tt.accel, 1e-9)
	}
}

func TestBrakingMovesGripToTheFront(t *testing.T) {
	// From straight ahead, ṙ = μm/(IL)·lf·Cf(g·lr − a·h)·δ.
	got := car{Speed: 5, Steer: 0.1}.rates(0, -9).YawRate
	near(t, "the yaw acceleration", got, 1.0489*3.74/(0.04712*0.3302)*0.15875*4.718*(9.81*0.17145+9*0.074)*0.1, 1e-9)
}

func TestAStartAgreesWithFineSteps(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		var c, fine car
		steer, speed := maxSteer*(2*rng.Float64()-1), 1+2*rng.Float64()
		for range 60 {
			before := c
			c.drive(steer, speed)
			for range 100 {
				fine.integrate(60*(c.Steer-before.Steer), 60*(c.Speed-before.Speed), stepSeconds/100)
			}
			near(t, "the yaw rate", c.YawRate, fine.YawRate, 0.03)
		}
		near(t, "the gap after a second", math.Hypot(c.X-fine.X, c.Y-fine.Y), 0, 0.002)
	}
}
