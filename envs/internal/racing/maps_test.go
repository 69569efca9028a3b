package racing

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/racing/track"
	"github.com/ppotui/ppotui/internal/usage"
)

// The shades of ROS's map savers.
const (
	black = 0
	grey  = 205
	white = 254
)

// picture gives the shade at a place, in metres from its middle.
type picture func(x, y float64) uint8

// walledRing is a road from 3 to 5 m out, between thin walls, on a background.
func walledRing(background uint8) picture {
	return func(x, y float64) uint8 {
		switch {
		case ring(x, y):
			return white
		case onWall(x, y):
			return black
		}
		return background
	}
}

func onWall(x, y float64) bool { return !ring(x, y) && math.Abs(math.Hypot(x, y)-4) < 1.1 }

// with paints over a picture.
func (p picture) with(shade uint8, where func(x, y float64) bool) picture {
	return func(x, y float64) uint8 {
		if where(x, y) {
			return shade
		}
		return p(x, y)
	}
}

func disc(atX, atY, radius float64) func(x, y float64) bool {
	return func(x, y float64) bool { return math.Hypot(x-atX, y-atY) < radius }
}

func sprinkled(seed uint64, share float64) func(x, y float64) bool {
	rng := rand.New(rand.NewPCG(seed, seed))
	return func(_, _ float64) bool { return rng.Float64() < share }
}

// Parts of the ring that pictures paint over.
func acrossTheRoad(x, y float64) bool { return ring(x, y) && y > 0 && math.Abs(x) < 0.5 }
func gapInTheWalls(x, y float64) bool { return onWall(x, y) && y > 0 && math.Abs(x) < 0.5 }

// savedMap is a map 12 m square.
type savedMap struct {
	picture picture
	// zero is where the world's (0, 0) lies in the picture.
	zero r2.Vec
	// freeThresh is 0.196 and mode is trinary unless they are given.
	freeThresh    float64
	mode          string
	negate, isPGM bool
}

func (m savedMap) write(t *testing.T) envs.Arg {
	t.Helper()
	const side = 240
	img := image.NewGray(image.Rect(0, 0, side, side))
	for i := range img.Pix {
		img.Pix[i] = m.picture(0.05*float64(i%side)-5.975, 5.975-0.05*float64(i/side))
		if m.negate {
			img.Pix[i] = 255 - img.Pix[i]
		}
	}
	var data bytes.Buffer
	if m.isPGM {
		fmt.Fprintf(&data, "P5 %d %d 255\n%s", side, side, img.Pix)
	} else {
		must(t, png.Encode(&data, img))
	}
	const template = "image: map.img\nmode: %s\nresolution: 0.05\norigin: [%v, %v, 0]\n" +
		"negate: %v\noccupied_thresh: 0.65\nfree_thresh: %v\n"
	yaml := fmt.Appendf(nil, template,
		cmp.Or(m.mode, "trinary"), -6-m.zero.X, -6-m.zero.Y, m.negate, cmp.Or(m.freeThresh, 0.196))
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "map.img"), data.Bytes(), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "map.yaml"), yaml, 0o644))
	return envs.Arg{Key: "map", Value: filepath.Join(dir, "map.yaml")}
}

var (
	onTheRoad = r2.Vec{X: 4}
	inACorner = r2.Vec{X: -6, Y: -6}

	zeroOnASpeck = savedMap{picture: walledRing(grey).with(white, disc(2.7, 0, 0.06)), zero: r2.Vec{X: 2.7}}
	unseenWall   = savedMap{picture: walledRing(grey).with(grey, gapInTheWalls), zero: onTheRoad, freeThresh: 0.25}

	literally = envs.Arg{Key: "map_reading", Value: "literal"}
)

func TestUntidyMapsGiveTheRing(t *testing.T) {
	gaps, drawn := unseenWall.picture, walledRing(white)
	frame := func(x, y float64) bool { return max(math.Abs(x), math.Abs(y)) > 5.9 }
	dots := func(within func(x, y float64) bool, every int) func(x, y float64) bool {
		return func(x, y float64) bool {
			column, row := int(20*(x+6)), int(20*(y+6))
			return within(x, y) && column%every == 0 && row%every == 0
		}
	}
	innerWall := func(x, y float64) bool { return onWall(x, y) && math.Hypot(x, y) < 4 }
	thickWalls := func(x, y float64) bool { return !ring(x, y) && math.Abs(math.Hypot(x, y)-4) < 1.3 }
	dashedPart := func(x, y float64) bool { return innerWall(x, y) && math.Abs(x) < 1 }
	mostOfTheGrey := func(x, y float64) bool { return gaps(x, y) == grey && !disc(0, 0, 1)(x, y) }
	dotted := drawn.with(white, onWall).with(black, dots(thickWalls, 5))
	closedRoom := walledRing(black).with(white, disc(0, 0, 2)).with(black, disc(0.5, 0, 0.3))
	wideRoom := closedRoom.with(white, disc(0, 0, 2.9)).with(black, disc(0, 0, 0.3))
	noisyGaps := gaps.with(grey, sprinkled(2, 0.01)).with(white, sprinkled(3, 0.01))
	raw := picture(func(_, _ float64) uint8 { return 255 }).with(100, onWall).with(0, ring).with(0, disc(0, 0, 0.1))

	for name, m := range map[string]savedMap{
		"zero on a free speck":         zeroOnASpeck,
		"zero in a free patch":         {picture: walledRing(grey).with(white, disc(0, 0, 1))},
		"zero on a free speck, raw":    {picture: raw, mode: "raw"},
		"zero in the infield":          {picture: drawn},
		"zero on the outer wall":       {picture: drawn, zero: r2.Vec{X: 5.09}},
		"zero outside":                 {picture: drawn, zero: r2.Vec{X: 5.5}},
		"zero in the corner":           {picture: drawn, zero: inACorner},
		"zero far off the map":         {picture: drawn, zero: r2.Vec{X: 300, Y: 40}},
		"zero outside, within a frame": {picture: drawn.with(black, frame), zero: inACorner},
		"zero by a pillar":             {picture: drawn.with(black, disc(1, 0, 0.3))},
		"zero in a pillar's wide room": {picture: wideRoom, zero: r2.Vec{X: 2}},
		"zero off a pillar's room":     {picture: closedRoom, zero: r2.Vec{X: 2.2}},

		"an unseen wall":                 unseenWall,
		"an unseen wall, negated PGM":    {picture: gaps, freeThresh: 0.25, negate: true, isPGM: true},
		"an unseen wall, scale":          {picture: gaps, freeThresh: 0.25, mode: "scale", zero: inACorner},
		"an unseen wall in mottled grey": {picture: gaps.with(209, mostOfTheGrey)},
		"a sliver of grey":               {picture: drawn.with(grey, gapInTheWalls), freeThresh: 0.25, zero: onTheRoad},
		"unseen road between walls":      {picture: walledRing(grey).with(grey, acrossTheRoad), freeThresh: 0.25},
		"a grey road":                    {picture: drawn.with(grey, ring), freeThresh: 0.25, zero: r2.Vec{X: 5.5}},

		"black noise":           {picture: drawn.with(black, sprinkled(1, 0.01)), zero: onTheRoad},
		"grey and white noise":  {picture: noisyGaps, freeThresh: 0.25},
		"partly dashed walls":   {picture: drawn.with(white, dashedPart).with(black, dots(dashedPart, 2)), zero: onTheRoad},
		"walls of dots":         {picture: dotted, zero: onTheRoad},
		"an outer wall of dots": {picture: dotted.with(black, innerWall), zero: onTheRoad},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDriver(t, m.write(t))
			var middle r2.Vec
			for _, pose := range d.course.Centreline {
				middle = r2.Add(middle, r2.Scale(1/float64(len(d.course.Centreline)), pose.At))
			}
			for _, pose := range d.course.Centreline {
				out := r2.Sub(pose.At, middle)
				// blocked reports whether a square at that radius, abreast of the pose, touches an obstacle.
				blocked := func(radius, side float64) bool {
					at := r2.Add(middle, r2.Scale(radius, r2.Unit(out)))
					return d.course.Touches(track.Pose{At: at, Facing: pose.Facing}, side, side)
				}
				switch {
				case math.Abs(r2.Norm(out)-4) > 0.4:
					t.Fatalf("the centreline passes %v, which is not 4 m out", out)
				case blocked(4, 0.8):
					t.Fatalf("the road is not clear at %v", out)
				case !blocked(2.9, 0.5) || !blocked(5.1, 0.5):
					t.Fatalf("a wall is missing abreast of %v", out)
				}
			}
		})
	}
}

func TestAConeOnAPartlyUnseenRoadIsNotTheLoop(t *testing.T) {
	m := savedMap{picture: walledRing(grey).with(grey, acrossTheRoad).with(black, disc(0, -4, 0.2)), freeThresh: 0.25}
	d := newDriver(t, m.write(t))
	near(t, "the centreline's points, 10 to a metre", float64(len(d.course.Centreline)), 80*math.Pi, 10)
}

func TestATidyMapReadsAlikeBothWays(t *testing.T) {
	hall := picture(func(_, _ float64) uint8 { return white })
	smallRing := func(x float64) picture {
		return hall.with(black, disc(x, 0, 1.7)).with(white, disc(x, 0, 1.6)).with(black, disc(x, 0, 0.6))
	}
	beyondTheHall := func(x, y float64) bool { return math.Hypot(x, y) > 5.8 }
	squareWalls := func(x, y float64) bool {
		out := max(math.Abs(x), math.Abs(y))
		return out > 5.9 || 3.9 < out && out < 4
	}
	tinyRing := walledRing(black).with(white, disc(4.8, 4.8, 1.1)).with(black, disc(4.8, 4.8, 0.3))
	squareRoundPillar := hall.with(black, squareWalls).with(black, disc(0, 0, 0.3))
	hollowBlock := hall.with(black, disc(0, 0, 3)).with(white, disc(0, 0, 2.9))
	twoRings := walledRing(black).with(white, disc(0, 0, 1.5)).with(black, disc(0, 0, 0.5))
	for name, m := range map[string]savedMap{
		"a cone on the road":         {picture: walledRing(grey).with(black, disc(0, 4, 0.1)), zero: onTheRoad},
		"soft edges":                 {picture: walledRing(black).with(210, disc(5, 0, 0.3)), zero: onTheRoad},
		"the larger of two":          {picture: twoRings, zero: onTheRoad},
		"the smaller of two":         {picture: twoRings, zero: r2.Vec{X: 1}},
		"a tiny ring beside another": {picture: tinyRing, zero: r2.Vec{X: 5.5, Y: 4.8}},
		"a small ring in a hall":     {picture: smallRing(0).with(black, beyondTheHall), zero: r2.Vec{X: 0.65}},
		"a small ring at the edge":   {picture: smallRing(4.3), zero: r2.Vec{X: 4.95}},
		"a square round a pillar":    {picture: squareRoundPillar, zero: r2.Vec{X: 5}},
		"a block in a hall":          {picture: hall.with(black, disc(0, 0, 3)), zero: inACorner},
		"a hollow block in a hall":   {picture: hollowBlock, zero: onTheRoad},
	} {
		arg := m.write(t)
		auto, literal := newDriver(t, arg), newDriver(t, arg, literally)
		if auto.state != literal.state {
			t.Errorf("%s: the car starts as %+v, but literally as %+v", name, auto.state, literal.state)
		}
	}
}

func TestABlockedRingIsRefused(t *testing.T) {
	blocked := walledRing(white).with(black, acrossTheRoad)
	for name, m := range map[string]savedMap{
		"zero on it":              {picture: blocked, zero: onTheRoad},
		"zero in the corner":      {picture: blocked, zero: inACorner},
		"a pillar in the infield": {picture: blocked.with(black, disc(1, 0, 0.3)), zero: onTheRoad},
		"never seen to close":     {picture: unseenWall.picture.with(grey, acrossTheRoad), zero: onTheRoad, freeThresh: 0.25},
	} {
		_, err := envs.Make(id, m.write(t))
		if !usage.Is(err) || !strings.Contains(err.Error(), "it has no loop") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// Stored runs depend on these. The figures are from the release that had no other reading.
func TestTheLiteralReadingNeverChanges(t *testing.T) {
	noisy := savedMap{picture: walledRing(grey).with(black, sprinkled(1, 0.002)), zero: onTheRoad}
	zeroOutside := savedMap{picture: walledRing(white), zero: inACorner, negate: true}
	for name, tt := range map[string]struct {
		m           savedMap
		fingerprint uint64
		points      int
		start       r2.Vec
	}{
		"an unseen wall": {unseenWall, 0xa1f6718ab7cfb5e6, 377, r2.Vec{X: 7.8958378786, Y: 0.6466520656}},
		"noise":          {noisy, 0x955b05178f6456e6, 250, r2.Vec{X: 1.4556380152, Y: 2.7873889790}},
		"zero outside":   {zeroOutside, 0x363173c74e1fe550, 377, r2.Vec{X: 7.8957084773, Y: 0.6466316398}},
	} {
		arg := tt.m.write(t)
		auto, d := newDriver(t, arg), newDriver(t, arg, literally)
		start, points := r2.Vec{X: d.Car.X, Y: d.Car.Y}, len(d.course.Centreline)
		if d.Track != tt.fingerprint || points != tt.points || r2.Norm(r2.Sub(start, tt.start)) > 1e-9 {
			t.Errorf("%s: got %#x, %d, r2.Vec{X: %.10f, Y: %.10f}", name, d.Track, points, start.X, start.Y)
		}
		if auto.Track == d.Track {
			t.Errorf("%s: both readings gave one track", name)
		}
	}
	_, err := envs.Make(id, zeroOnASpeck.write(t), literally)
	if err == nil || !strings.Contains(err.Error(), "it has no loop") {
		t.Errorf("with zero on a speck, got %v", err)
	}
}
