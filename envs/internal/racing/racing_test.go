package racing

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/usage"
)

var mapFlag = flag.String("map", "", "the `YAML` file of a map for BenchmarkStep")

const id = "Racing-v0"

func init() { envs.Register(id, New) }

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// writeMap draws a map 12 m square, centred on the world's zero, and returns the argument that names it.
func writeMap(t *testing.T, dir string, free func(x, y float64) bool) envs.Arg {
	t.Helper()
	const side = 240
	picture := fmt.Appendf(nil, "P2 %d %d 255\n", side, side)
	for i := range side * side {
		value := "0 "
		if free(0.05*float64(i%side)-5.975, 5.975-0.05*float64(i/side)) {
			value = "254 "
		}
		picture = append(picture, value...)
	}
	const yaml = "image: map.pgm\nresolution: 0.05\norigin: [-6, -6, 0]\n" +
		"negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
	must(t, os.WriteFile(filepath.Join(dir, "map.pgm"), picture, 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "map.yaml"), []byte(yaml), 0o644))
	return envs.Arg{Key: "map", Value: filepath.Join(dir, "map.yaml")}
}

func ring(x, y float64) bool { return math.Abs(math.Hypot(x, y)-4) < 1 }

type driver struct {
	*race
	*envs.Outcome
	tb      testing.TB
	actions []envs.Action
	out     []envs.Outcome
}

func newDriver(tb testing.TB, args ...envs.Arg) *driver {
	tb.Helper()
	env, err := envs.Make(id, args...)
	must(tb, err)
	out := env.Spec().NewOutcomes()
	must(tb, env.Reset(1, out))
	return &driver{env.(*race), &out[0], tb, env.Spec().NewActions(), out}
}

func (d *driver) act(steer, speed float64) {
	d.actions[0].Continuous[0] = float32(steer)
	d.actions[0].Continuous[1] = float32(2*(speed-1)/19 - 1)
	d.Terminated = false
	if err := d.Step(d.actions, d.out); err != nil {
		d.tb.Fatal(err)
	}
}

// keepToTheMiddle steers by the beams at about 45° to the left and the right.
func (d *driver) keepToTheMiddle(speed float64) { d.act(d.Obs[71]-d.Obs[36], speed) }

func TestLappingARing(t *testing.T) {
	d := newDriver(t, writeMap(t, t.TempDir(), ring))
	// Straight ahead, the outer wall is √(5² − 4²) away.
	near(t, "the range ahead", (d.Obs[53]+d.Obs[54])/2, 3, 0.2)
	near(t, "the range to the right", d.Obs[18], 1, 0.1)

	total, turned, radii := 0.0, 0.0, 0.0
	bearing := func() float64 { return math.Atan2(d.Car.Y-5.05, d.Car.X-5.05) }
	const steps = 1500
	for range steps {
		before := bearing()
		d.keepToTheMiddle(3)
		total += d.Reward
		turned += math.Remainder(bearing()-before, 2*math.Pi) / (2 * math.Pi)
		radii += math.Hypot(d.Car.X-5.05, d.Car.Y-5.05)
		if d.Terminated || d.Reward <= 0 || math.IsNaN(d.Stats[1]) != (total < 100) {
			t.Fatalf("after a return of %v, the outcome is %+v", total, d.Outcome)
		}
	}
	near(t, "the return", total, 100*turned, 0.5)
	near(t, "laps", d.Stats[0], total/100, 1e-9)
	near(t, "lap_time", d.Stats[1], 2*math.Pi*radii/steps/3, 0.2)
	near(t, "crash_rate", d.Stats[2], 0, 0)
	near(t, "the observed speed", d.Obs[108], 3, 1e-6)
	near(t, "the observed steering", d.Obs[109], d.Car.Steer, 0)
}

func TestGoingBackwardsCosts(t *testing.T) {
	d := newDriver(t)
	d.Car.Heading += math.Pi
	d.observe(d.Obs)
	for range 3000 {
		d.keepToTheMiddle(3)
	}
	if d.Stats[0] > -1 || !math.IsNaN(d.Stats[1]) {
		t.Errorf("the statistics are %v", d.Stats)
	}
}

func TestNoSpeedGetsThroughAThinWall(t *testing.T) {
	// The two sides of the wall are one track.
	d := newDriver(t, writeMap(t, t.TempDir(), func(x, y float64) bool { return math.Abs(x) > 3 || y < 0 || y > 0.05 }))
	for offset := 0.0; offset < 0.34; offset += 0.01 {
		d.Car, d.Terminated = car{X: 6, Y: 4 + offset, Heading: math.Pi / 2, Speed: 20}, false
		for !d.Terminated {
			d.act(0, 20)
		}
		if nose := d.Car.Y + carLength/2; nose < 6.05 || nose > 6.05+20*stepSeconds || d.Reward > -50 || d.Stats[2] != 1 {
			t.Fatalf("it stops with its nose at %v, and %+v", nose, d.Outcome)
		}
	}
}

func TestStartsAreAtRestAllRoundTheLap(t *testing.T) {
	d := newDriver(t)
	var quarters [4]float64
	for seed := range uint64(1000) {
		must(t, d.Reset(seed, d.out))
		quarters[int(4*d.Place)%4]++
		d.act(0, 1)
		if d.Terminated || d.Reward <= 0 || d.Obs[108] > 0.1 {
			t.Fatalf("the first step from seed %d gives %+v", seed, d.Outcome)
		}
	}
	for _, count := range quarters {
		near(t, "the starts in a quarter", count, 250, 50)
	}
}

func TestAChangedMapIsRefusedOnResume(t *testing.T) {
	dir := t.TempDir()
	saved, err := newDriver(t, writeMap(t, dir, ring)).AppendBinary(nil)
	must(t, err)
	must(t, newDriver(t, writeMap(t, t.TempDir(), ring)).UnmarshalBinary(saved))

	changed := writeMap(t, dir, func(x, y float64) bool { return ring(x, y) && math.Hypot(x-4, y) > 0.1 })
	err = newDriver(t, changed).UnmarshalBinary(saved)
	if err == nil || !strings.Contains(err.Error(), "the map has changed") {
		t.Errorf("got %v", err)
	}
}

func TestCarsShareATrackAndFewAreKept(t *testing.T) {
	arg := writeMap(t, t.TempDir(), ring)
	first := newDriver(t, arg)
	for seed := range 2 * coursesKept {
		other := newDriver(t, envs.Arg{Key: "track_seed", Value: fmt.Sprint(seed)})
		if newDriver(t, arg).course != first.course || other.Track == first.Track || len(recent.courses) > coursesKept {
			t.Fatalf("with %d courses kept, the map was built again or mistaken", len(recent.courses))
		}
	}
}

func TestBadMapsAreBadInput(t *testing.T) {
	halfRing := func(x, y float64) bool { return ring(x, y) && y > 0 }
	for want, arg := range map[string]envs.Arg{
		`map "gone.yaml": no such file`:               {Key: "map", Value: "gone.yaml"},
		`map_reading: "exact" is not auto or literal`: {Key: "map_reading", Value: "exact"},
		`map.yaml": it has no loop`:                   writeMap(t, t.TempDir(), halfRing),
	} {
		if _, err := envs.Make(id, arg); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFrameIsSmallAndShowsTheCar(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	ragged := writeMap(t, t.TempDir(), func(x, y float64) bool {
		return ring(x, y) || math.Hypot(x, y) > 4 && rng.Float64() < 0.75
	})
	for _, d := range []*driver{newDriver(t), newDriver(t, ragged)} {
		for seed := range uint64(20) {
			must(t, d.Reset(seed, d.out))
			var scene envs.Scene
			d.Draw(&scene)
			car := scene.Shapes[len(scene.Shapes)-1].From
			outOfView := car.X < scene.Min.X || car.X > scene.Max.X || car.Y < scene.Min.Y || car.Y > scene.Max.Y
			if n := len(scene.Shapes); n < 50 || n > 500 || outOfView {
				t.Fatalf("%d shapes show %v to %v, and the car is at %v", n, scene.Min, scene.Max, car)
			}
		}
	}
}

func BenchmarkStep(b *testing.B) {
	d := newDriver(b, envs.Arg{Key: "map", Value: *mapFlag})
	for step := uint64(1); b.Loop(); step++ {
		d.keepToTheMiddle(4)
		if d.Terminated || step%500 == 0 {
			must(b, d.Reset(step, d.out))
		}
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "steps/s")
}
