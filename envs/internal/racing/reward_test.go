package racing

import (
	"math"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/racing/track"
)

// weighOnly makes the reward the value of one term.
func (d *driver) weighOnly(name string) {
	for i, term := range d.RewardTerms() {
		d.SetRewardWeight(i, 0)
		if term.Name == name {
			d.SetRewardWeight(i, 1)
		}
	}
}

// put sets the car down, by way of a saved state.
func (d *driver) put(c car) {
	d.Car = c
	place, _ := d.course.Locate(c.pose())
	d.Place = place.Fraction
	saved, err := d.AppendBinary(nil)
	must(d.tb, err)
	d.deviation = track.Deviation{}
	must(d.tb, d.UnmarshalBinary(saved))
}

func TestEachTermOnATangentOfTheRing(t *testing.T) {
	// The car goes 2 m straight on at 2 m/s, from 0.2 m outside a centreline of radius 4 m.
	const middle, radius, start, speed, steps = 5.05, 4.0, 4.2, 2.0, 60
	angle := math.Atan2(speed, start)
	nearness := 0.0
	for step := 1.0; step <= steps; step++ {
		clearance := 5 - math.Hypot(start, speed*step/steps) - 0.05 // The track's is about a cell short.
		nearness += square(1-clearance/wallMargin) / steps
	}
	d := newDriver(t, writeMap(t, t.TempDir(), ring))
	for _, test := range []struct {
		term            string
		want, tolerance float64
	}{
		{"lap", angle / (2 * math.Pi), 0.003},
		{"metre", angle * radius, 0.07},
		{"crash", 0, 0},
		{"offset", math.Hypot(start, speed) - start, 0.03},
		{"misalignment", 1 - math.Cos(angle), 0.015},
		{"drag", speed * speed, 1e-5},
		{"slip", 0, 0},
		{"wall", nearness, 0.03},
	} {
		d.weighOnly(test.term)
		d.put(car{X: middle + start, Y: middle, Heading: math.Pi / 2, Speed: speed})
		sum := 0.0
		for range steps {
			d.act(0, speed)
			sum += d.Reward
		}
		near(t, test.term, sum, test.want, test.tolerance)
	}
}

func TestASpinCostsABoundedAmount(t *testing.T) {
	for slip, want := range map[float64]float64{0.5: 0.025, -0.5: 0.025, 30: 0.1} {
		near(t, "the slide", move{speed: 6, slip: slip}.slide(), want, 1e-12)
	}
}

func TestADeadEndAddsOffsetAndNoProgress(t *testing.T) {
	// A corridor runs east from a ring round (−3, 0).
	arg := writeMap(t, t.TempDir(), func(x, y float64) bool {
		return math.Abs(math.Hypot(x+3, y)-1.75) < 0.75 || x > -1 && math.Abs(y) < 0.5
	})
	d := newDriver(t, arg, envs.Arg{Key: "reward_offset", Value: "-1"})
	d.put(car{X: 7, Y: 2.55, Speed: 3})
	laps, sum := d.Laps, 0.0
	for range 60 {
		d.act(0, 3)
		sum += d.Reward
	}
	near(t, "the progress", d.Laps-laps, 0, 0.005)
	near(t, "the return of 3 m", sum, -3, 0.5)
}
