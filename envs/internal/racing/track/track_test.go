package track

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs/internal/racing/rosmap"
)

const carWidth = 0.31

var readers = map[string]func(*rosmap.Map, float64) (*Track, error){"New": New, "Find": Find}

// paint draws a square map, centred on the world's zero.
func paint(side int, resolution float64, free func(x, y float64) bool) *rosmap.Map {
	half := float64(side) * resolution / 2
	m := &rosmap.Map{Width: side, Height: side, Free: make([]bool, side*side), Resolution: resolution}
	m.Origin = rosmap.Pose{X: -half, Y: -half}
	for i := range m.Free {
		m.Free[i] = free((float64(i%side)+0.5)*resolution-half, (float64(i/side)+0.5)*resolution-half)
	}
	return m
}

func ring(x, y float64) bool { return math.Abs(math.Hypot(x, y)-4) < 1 }

func build(tb testing.TB, m *rosmap.Map) *Track {
	tb.Helper()
	t, err := New(m, carWidth)
	if err != nil {
		tb.Fatal(err)
	}
	return t
}

func (t *Track) length() float64 {
	return float64(len(t.Centreline)) * r2.Norm(r2.Sub(t.Centreline[0].At, t.Centreline[1].At))
}

func TestTheCentrelineOfARing(t *testing.T) {
	thinWalls := paint(240, 0.05, func(x, y float64) bool {
		r := math.Hypot(x, y)
		crack := x > 0 && math.Abs(y) < 0.1
		return crack || math.Abs(math.Abs(r-4)-1) > 0.025
	})
	thinWalls.Origin.Y += 4
	for name, tt := range map[string]struct {
		m *rosmap.Map
		// slack is how far from a radius of 4 m the line may stray.
		slack float64
	}{
		"plain":               {paint(240, 0.05, ring), 0.1},
		"coarse":              {paint(30, 0.4, ring), 0.4},
		"fine":                {paint(600, 0.02, ring), 0.1},
		"cut by the image":    {paint(196, 0.05, ring), 0.15},
		"thin, cracked walls": {thinWalls, 0.15},
		"specks": {paint(240, 0.05, func(x, y float64) bool {
			return ring(x, y) && math.Hypot(x-3.45, y) > 0.05 && math.Hypot(x, y-4.4) > 0.05 && math.Hypot(x+4, y) > 0.05
		}), 0.6},
		"a side room with a pillar": {paint(400, 0.05, func(x, y float64) bool {
			door, room := x > 4 && x < 7 && math.Abs(y) < 0.5, math.Abs(math.Hypot(x-8, y)-1.2) < 0.6
			return ring(x, y) || door || room
		}), 0.2},
	} {
		t.Run(name, func(t *testing.T) {
			track := build(t, tt.m)
			var middle r2.Vec
			for _, pose := range track.Centreline {
				middle = r2.Add(middle, r2.Scale(1/float64(len(track.Centreline)), pose.At))
			}
			for _, pose := range track.Centreline {
				out := r2.Sub(pose.At, middle)
				if math.Abs(r2.Norm(out)-4) > tt.slack || r2.Cross(r2.Unit(out), pose.Facing) < 0.8 {
					t.Fatalf("the line is at %v, facing %v", out, pose.Facing)
				}
			}
			if got := track.length(); math.Abs(got/(8*math.Pi)-1) > 0.05 {
				t.Errorf("the lap is %v m, want 8π", got)
			}
		})
	}
}

func TestTheShorterOfTwoWaysIsTaken(t *testing.T) {
	// A bypass leaves the ring and joins it again, round a smaller island.
	track := build(t, paint(400, 0.05, func(x, y float64) bool {
		return ring(x, y) || math.Hypot(x, y) > 4 && math.Abs(math.Hypot(x-5, y)-2.5) < 0.6
	}))
	if got := track.length(); math.Abs(got/(8*math.Pi)-1) > 0.05 {
		t.Errorf("the lap is %v m, want 8π", got)
	}
}

func TestTheOriginChoosesTheTrack(t *testing.T) {
	m := paint(400, 0.05, func(x, y float64) bool { return ring(x, y) || math.Abs(math.Hypot(x, y)-8) < 1 })
	inner := build(t, m)
	m.Origin.Yaw = 0.7 // The world's zero swings 9.7 m out from the middle.
	outer := build(t, m)
	if ratio := outer.length() / inner.length(); math.Abs(ratio-2) > 0.05 || inner.Fingerprint == outer.Fingerprint {
		t.Errorf("the laps are %v m and %v m", inner.length(), outer.length())
	}
}

func TestMapsWithoutALoop(t *testing.T) {
	for name, tt := range map[string]struct {
		free func(x, y float64) bool
		want string
	}{
		"all wall":      {func(_, _ float64) bool { return false }, "no pixel is free"},
		"all free":      {func(_, _ float64) bool { return true }, "no loop"},
		"one pixel":     {func(x, y float64) bool { return math.Hypot(x-0.02, y-0.02) < 0.02 }, "no loop"},
		"a speck":       {func(x, y float64) bool { return math.Hypot(x-1, y) > 0.05 }, "no loop"},
		"a broken ring": {func(x, y float64) bool { return ring(x, y) && (x < 0 || math.Abs(y-x) > 0.03) }, "no loop"},
		"a narrow gap":  {func(x, y float64) bool { return ring(x, y) && (math.Abs(y) > 0.2 || x < 3.2) }, "no loop"},
	} {
		m := paint(240, 0.05, tt.free)
		for reader, read := range readers {
			_, err := read(m, carWidth)
			if err == nil || !strings.Contains(err.Error(), tt.want) {
				t.Errorf("%s, %s: got %v, want %q", name, reader, err, tt.want)
			}
		}
	}
}

// checkLap walks the centreline, which must be on the road and make one lap of progress.
func checkLap(t *testing.T, track *Track) {
	t.Helper()
	laps := 0.0
	last, _ := track.Locate(track.Centreline[len(track.Centreline)-1])
	for _, pose := range track.Centreline {
		place, ok := track.Locate(pose)
		if !ok || math.IsNaN(place.Fraction+pose.Facing.X) {
			t.Fatalf("%v is at %v of the lap, on the road: %v", pose, place, ok)
		}
		laps += math.Remainder(place.Fraction-last.Fraction, 1)
		last = place
	}
	if math.Abs(laps-1) > 1e-9 {
		t.Fatalf("a lap makes %v laps of progress", laps)
	}
}

func TestGeneratedTracksAreDrivable(t *testing.T) {
	seen := map[uint64]bool{}
	for seed := range uint64(12) {
		track := build(t, Generate(seed))
		checkLap(t, track)
		for _, pose := range track.Centreline {
			if track.Touches(pose, 1, 1) {
				t.Fatalf("track %d is tight at %v", seed, pose.At)
			}
		}
		if length := track.length(); length < 60 || length > 110 || seen[track.Fingerprint] {
			t.Errorf("track %d is %v m long, or a repeat", seed, length)
		}
		seen[track.Fingerprint] = true
	}
}

// littered returns a room with an island, and wall pixels at random.
func littered(rng *rand.Rand, resolution, share float64) *rosmap.Map {
	free := func(x, y float64) bool { return math.Hypot(x, y) > 8*resolution && rng.Float64() > share }
	return paint(50, resolution, free)
}

func TestLitteredMapsGiveALapOrARefusal(t *testing.T) {
	for reader, read := range readers {
		rng, built := rand.New(rand.NewPCG(1, 1)), 0
		for range 400 {
			share := rng.Float64()
			track, err := read(littered(rng, 0.03+0.6*rng.Float64(), 0.4*share*share), carWidth)
			if err == nil {
				checkLap(t, track)
				track.Outline()
				built++
			}
		}
		if built < 100 {
			t.Errorf("%s found a loop in only %d maps", reader, built)
		}
	}
}

func TestProgressDoesNotPassThroughAWall(t *testing.T) {
	// The road goes round a thin wall along y = 0, in a room that is much wider
	// above. So just above the wall, the line below it is the nearer.
	free := func(x, y float64) bool { return y > -1 && (math.Abs(x) > 5 || y > 0.05 || y < 0) }
	track := build(t, paint(280, 0.05, free))
	at := func(y float64) float64 {
		place, _ := track.Locate(Pose{At: r2.Vec{X: 7.05, Y: 1.05 + y}})
		return place.Fraction
	}
	near := math.Remainder(at(0.2)-at(3.5), 1)
	across := math.Remainder(at(0.2)-at(-0.2), 1)
	if math.Abs(near) > 0.01 || math.Abs(across) < 0.45 {
		t.Errorf("beside the wall, progress is %v from its own side's and %v from the other's", near, across)
	}
}

func BenchmarkNew(b *testing.B) {
	for _, bb := range []struct {
		name string
		m    *rosmap.Map
	}{
		{"generated", Generate(0)},
		{"4096 circuit", paint(rosmap.MaxSide, 0.05, func(x, y float64) bool { return math.Abs(math.Hypot(x, y)-100) < 2 })},
		{"4096 hall", paint(rosmap.MaxSide, 0.05, func(x, y float64) bool { return math.Hypot(x, y) > 5 })},
	} {
		b.Run(bb.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				build(b, bb.m)
			}
		})
	}
}

// FuzzNew takes a map on from where its readers leave it: a ring with pixels
// flipped, at any resolution that they accept.
func FuzzNew(f *testing.F) {
	f.Add(uint16(400), int8(0), []byte{})
	f.Add(uint16(9999), int8(-100), []byte{15, 4, 15, 5, 15, 6, 0, 0})
	f.Fuzz(func(t *testing.T, millimetres uint16, shift int8, flips []byte) {
		const side = 30
		m := paint(side, 0.4, ring)
		m.Resolution, m.Origin.X = float64(millimetres%10_000+1)/1000, float64(shift)
		for ; len(flips) >= 2; flips = flips[2:] {
			i := int(flips[0])%side*side + int(flips[1])%side
			m.Free[i] = !m.Free[i]
		}
		for _, read := range readers {
			track, err := read(m, carWidth)
			if err != nil {
				continue
			}
			track.Outline()
			for _, pose := range track.Centreline {
				track.Touches(pose, carWidth, carWidth)
				if math.IsNaN(r2.Norm(pose.At)) || !(math.Abs(r2.Norm(pose.Facing)-1) < 1e-6) {
					t.Fatalf("the centreline has %+v", pose)
				}
			}
		}
	})
}
