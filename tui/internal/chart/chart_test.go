package chart

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

func draw(width, height int, paint func(screen.Area)) string {
	s := screen.New(width, height, false)
	paint(s.Area())
	return ansi.Strip(s.String())
}

func curve(values ...float64) Chart {
	c := Chart{Curves: []Curve{{Spread: true}}, XMax: float64(len(values) - 1), Cursor: math.NaN()}
	for i, v := range values {
		c.Curves[0].Points = append(c.Curves[0].Points, Point{X: float64(i), Y: v, Low: v, High: v, Broken: math.IsNaN(v)})
	}
	return c
}

func TestALineAGapAndASpike(t *testing.T) {
	spike := make([]float64, 10_000)
	spike[5000] = 3
	for want, c := range map[string]Chart{
		"3┤      ⣀⡠⠤⠔⠒⠉\n0┤⣀⠤⠔⠒⠊⠉":  curve(0, 3),
		"3┤⠉⠉⠉⠁    ⠈⠉⠉⠉\n0┤":        withMarker(curve(3, 3, math.NaN(), 3, 3)),
		"3┤      ⡇\n0┤⣀⣀⣀⣀⣀⣀⣀⣀⣀⣀⣀⣀": curve(spike...),
	} {
		if got := draw(14, 2, c.Draw); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

// withMarker stretches the scale to 0, with a marker that draws nothing.
func withMarker(c Chart) Chart {
	c.Markers = []Marker{{Symbol: ' '}}
	return c
}

func TestALogScaleFallsBackWithoutPositiveValues(t *testing.T) {
	for want, c := range map[string]Chart{"1e-4": curve(2e-4, -1, 50), "-3": curve(-3, -1)} {
		if c.Log = true; !strings.Contains(draw(30, 4, c.Draw), want+"┤") {
			t.Errorf("got\n%s", draw(30, 4, c.Draw))
		}
	}
}

func TestScalesCoverTheirValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		low := rng.NormFloat64() * math.Pow(10, float64(rng.IntN(40)-20))
		high := low + float64(rng.IntN(3))*math.Pow(10, float64(rng.IntN(40)-20))
		s, slack := newScale(low, high, false, rng.IntN(11)), 1e-9*max(math.Abs(low), math.Abs(high))
		if s.low > low+slack || s.high < high-slack || s.high <= s.low || len(s.ticks) < 2 || len(s.ticks) > 13 {
			t.Fatalf("%v to %v gets %+v", low, high, s)
		}
	}
}

func TestExtremeValuesAreDrawn(t *testing.T) {
	values := []float64{0, -1, 5e-324, 1e-300, 1e299, math.MaxFloat64, -math.MaxFloat64, math.Inf(1), math.NaN()}
	for _, a := range values {
		for _, b := range values {
			c := curve(a, b, a)
			for _, c.Log = range []bool{false, true} {
				if strings.TrimSpace(draw(40, 12, c.Draw)) == "" {
					t.Errorf("%v and %v leave the chart blank", a, b)
				}
			}
		}
	}
}

func TestASceneIsFittedAndClipped(t *testing.T) {
	scene := &envs.Scene{Max: envs.Point{X: 2, Y: 2}, Shapes: []envs.Shape{
		{From: envs.Point{X: 1, Y: 1.5}, To: envs.Point{X: 1, Y: 1.5}, Radius: 0.3},
		{From: envs.Point{X: -1e9, Y: 0.25}, To: envs.Point{X: 1e9, Y: 0.25}},
		{From: envs.Point{X: math.NaN()}},
	}}
	if got, want := draw(6, 2, func(a screen.Area) { DrawScene(a, scene) }), "  ⠠⡦\n⣀⣀⣀⣀⣀⣀"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
