package video

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
)

// picture returns an image whose pixels are a function of their place.
func picture(width, height int, at func(x, y int) rgb) *image.RGBA {
	out := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		c := at(i%width, i/width)
		out.SetRGBA(i%width, i/width, color.RGBA{c[0], c[1], c[2], 0xff})
	}
	return out
}

// drawn returns shapes at 10 pixels to a unit, with the origin in the middle.
func drawn(shapes ...envs.Shape) *image.RGBA {
	out := image.NewRGBA(image.Rect(0, 0, 120, 80))
	drawScene(out, &envs.Scene{Min: envs.Point{X: -4, Y: -4}, Max: envs.Point{X: 4, Y: 4}, Shapes: shapes})
	return out
}

func TestAShapeCoversItsArea(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	point := func() envs.Point { return envs.Point{X: 5*rng.Float64() - 2.5, Y: 5*rng.Float64() - 2.5} }
	for i := range 200 {
		s := envs.Shape{From: point(), To: point(), Radius: 0.3 + rng.Float64()}
		if i%4 == 0 {
			s.To = s.From
		}
		covered := 0.0
		for pixel := range slices.Chunk(drawn(s).Pix, 4) {
			covered += float64(pixel[0]-paper[0]) / float64(inks[envs.Grey][0]-paper[0])
		}
		want := 100 * (math.Pi*s.Radius*s.Radius + 2*s.Radius*math.Hypot(s.To.X-s.From.X, s.To.Y-s.From.Y))
		if math.Abs(covered/want-1) > 0.02 {
			t.Fatalf("%+v covers %.1f pixels, want %.1f", s, covered, want)
		}
	}
}

func TestAPolygonCoversItsAreaEitherWayRoundInItsShade(t *testing.T) {
	const area = 100 * (5 * 4 / 2)
	corners := []envs.Point{{X: -2.13, Y: -1.04}, {X: 2.87, Y: -1.04}, {X: 2.87, Y: -1.04}, {X: 0.3, Y: 2.96}}
	for _, shade := range []float64{0, 0.5} {
		slices.Reverse(corners)
		covered := 0.0
		for pixel := range slices.Chunk(drawn(envs.Shape{Polygon: &envs.Polygon{Corners: corners}, Shade: shade}).Pix, 4) {
			covered += float64(pixel[0]-paper[0]) / float64(inks[envs.Grey][0]-paper[0])
		}
		if want := (1 - shade) * area; math.Abs(covered/want-1) > 0.01 {
			t.Errorf("in the shade %v it covers %.1f pixels, want %.1f", shade, covered, want)
		}
	}
}

func TestUpIsUpAndLaterShapesAreOnTop(t *testing.T) {
	at := envs.Point{X: 5, Y: 3} // beyond the view, but the picture is wider
	got := drawn(
		envs.Shape{From: at, To: at, Radius: 0.9, Color: envs.Blue},
		envs.Shape{From: at, To: at, Radius: 0.4, Color: envs.Red},
	)
	for p, want := range map[image.Point]rgb{{110, 10}: inks[envs.Red], {104, 10}: inks[envs.Blue], {110, 70}: paper} {
		if c := rgb(got.Pix[got.PixOffset(p.X, p.Y):]); c != want {
			t.Errorf("%v is %v, want %v", p, c, want)
		}
	}
}

func TestShapesThatAreNowhereAreLeftOut(t *testing.T) {
	for _, far := range []float64{math.NaN(), math.Inf(-1), 1e300, 1e30} {
		p := envs.Point{X: far, Y: far}
		if !bytes.Equal(drawn(envs.Shape{From: p, To: p, Radius: 1, Color: 200}).Pix, drawn().Pix) {
			t.Errorf("a disc at %v shows", far)
		}
		if !bytes.Equal(drawn(envs.Shape{Polygon: &envs.Polygon{Corners: []envs.Point{{}, p}}}).Pix, drawn().Pix) {
			t.Errorf("a polygon with no area, and a corner at %v, shows", far)
		}
	}
}

// slides is an environment that renders each of some pictures in turn.
type slides struct {
	envs.Env
	left []*image.RGBA
}

func (f *slides) Render() (next *image.RGBA, _ error) {
	next, f.left = f.left[0], f.left[1:]
	return next, nil
}

func TestRenderedFramesKeepTheFirstOnesSize(t *testing.T) {
	red := func(int, int) rgb { return rgb{200, 0, 0} }
	for first, want := range map[image.Point]image.Point{{30, 20}: {30, 20}, {100, 200}: {20, 40}, {900, 1}: {60, 1}} {
		frames := []*image.RGBA{picture(first.X, first.Y, red), picture(7, 9, red), nil}
		camera := NewCamera(&slides{left: frames}, image.Pt(60, 40))
		for range 2 {
			got, err := camera.Shoot()
			testenv.Must(t, err)
			if got.Rect.Size() != want || !bytes.Equal(got.Pix, picture(want.X, want.Y, red).Pix) {
				t.Errorf("after a frame of %v, got one of %v that starts with %v", first, got.Rect, got.At(0, 0))
			}
		}
		if _, err := camera.Shoot(); err == nil {
			t.Error("no frame gave no error")
		}
	}
}

// played encodes frames, and returns what a player shows and for how many hundredths of a second.
func played(t *testing.T, seconds float64, frames ...*image.RGBA) (shown []*image.RGBA, delays []int) {
	t.Helper()
	var file bytes.Buffer
	out := NewGIF(&file)
	for _, frame := range frames {
		testenv.Must(t, out.Add(frame, seconds))
	}
	testenv.Must(t, out.Close())
	decoded, err := gif.DecodeAll(&file)
	testenv.Must(t, err)
	if decoded.LoopCount != 0 || len(decoded.Image) != len(frames) {
		t.Fatalf("it has %d frames and a loop count of %d", len(decoded.Image), decoded.LoopCount)
	}
	screen := image.NewRGBA(image.Rect(0, 0, decoded.Config.Width, decoded.Config.Height))
	for _, patch := range decoded.Image {
		draw.Draw(screen, patch.Rect, patch, patch.Rect.Min, draw.Over)
		shown = append(shown, &image.RGBA{Pix: slices.Clone(screen.Pix), Stride: screen.Stride, Rect: screen.Rect})
	}
	return shown, decoded.Delay
}

func TestAGIFShowsFlatColoursExactlyAndKeepsTime(t *testing.T) {
	var frames []*image.RGBA
	for _, at := range []int{0, 7, 7, 20, 39} {
		frames = append(frames, picture(40, 30, func(x, y int) rgb {
			if x == at && y > 9 {
				return rgb{200, uint8(6 * at), 3}
			}
			return paper
		}))
	}
	shown, delays := played(t, 0.032, frames...)
	if want := []int{3, 3, 4, 3, 3}; !slices.Equal(delays, want) {
		t.Errorf("the delays are %v, want %v", delays, want)
	}
	for i := range frames {
		if !bytes.Equal(shown[i].Pix, frames[i].Pix) {
			t.Errorf("frame %d differs", i)
		}
	}
}

func TestAGIFHasRoomForColoursThatComeLate(t *testing.T) {
	// The first frame has thousands of colours, and none with any blue.
	ramps := picture(128, 128, func(x, y int) rgb { return rgb{uint8(2 * x), uint8(2 * y), 0} })
	blue := picture(128, 128, func(int, int) rgb { return rgb{0, 0, 255} })
	shown, _ := played(t, 1, ramps, blue)
	for i, want := range ramps.Pix {
		if got := shown[0].Pix[i]; max(got, want)-min(got, want) > 32 {
			t.Fatalf("byte %d is %d, want %d", i, got, want)
		}
	}
	if !bytes.Equal(shown[1].Pix, blue.Pix) {
		t.Errorf("blue came out as %v", shown[1].At(0, 0))
	}
}

// directory returns the names and the contents of the files in the working directory.
func directory(t *testing.T) string {
	t.Helper()
	entries, err := os.ReadDir(".")
	testenv.Must(t, err)
	var all []string
	for _, entry := range entries {
		data, _ := os.ReadFile(entry.Name())
		all = append(all, entry.Name()+":"+string(data[:min(len(data), 6)]))
	}
	return strings.Join(all, " ")
}

func TestAFileIsReplacedOnlyByAWholeVideo(t *testing.T) {
	t.Chdir(t.TempDir())
	testenv.Must(t, os.WriteFile("a.GIF", []byte("old"), 0o666))
	for _, want := range []string{"a.GIF:old", "a.GIF:GIF89a"} {
		file, err := Create("a.GIF")
		testenv.Must(t, err)
		testenv.Must(t, file.Add(drawn(), 1))
		if want != "a.GIF:old" {
			testenv.Must(t, file.Close())
		}
		file.Discard()
		if directory(t) != want {
			t.Errorf("got %s, want %s", directory(t), want)
		}
	}
}

func TestFilesThatCannotBeMade(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PATH", "")
	testenv.Must(t, os.Mkdir("dir.gif", 0o777))
	for path, want := range map[string]string{
		"a.avi":    "end it in .gif or .mp4",
		"a.mp4":    "needs ffmpeg",
		"dir.gif":  "not a file",
		"no/a.gif": "no such file",
	} {
		if _, err := Create(path); !usage.Is(err) || !strings.Contains(err.Error(), want) || directory(t) != "dir.gif:" {
			t.Errorf("%s: got %v, and the files %s", path, err, directory(t))
		}
	}
}

func TestAFailingFFmpegIsQuoted(t *testing.T) {
	bin := t.TempDir()
	t.Chdir(t.TempDir())
	t.Setenv("PATH", bin)
	testenv.Must(t, os.WriteFile(filepath.Join(bin, "ffmpeg"), []byte("#!/bin/sh\necho no encoder >&2; exit 1\n"), 0o777))
	file, err := Create("a.mp4")
	testenv.Must(t, err)
	for err == nil { // until the pipe is full, or broken
		err = file.Add(drawn(), 1)
	}
	file.Discard()
	if err.Error() != "writing a.mp4: ffmpeg failed: no encoder" || directory(t) != "" {
		t.Errorf("got %v, and the files %s", err, directory(t))
	}
}

func BenchmarkGIFFrame(b *testing.B) {
	env, err := envs.Make("Walker2d-v5")
	testenv.Must(b, err)
	actions, outcomes := env.Spec().NewActions(), env.Spec().NewOutcomes()
	camera := NewCamera(env, image.Pt(480, 320))
	out := NewGIF(io.Discard)
	for i := 0; b.Loop(); i++ {
		if i%200 == 0 {
			testenv.Must(b, env.Reset(1, outcomes))
		}
		testenv.Must(b, env.Step(actions, outcomes))
		frame, err := camera.Shoot()
		testenv.Must(b, err)
		testenv.Must(b, out.Add(frame, 0.032))
	}
}
