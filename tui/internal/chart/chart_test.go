package chart

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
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

func chartOf(values ...float64) *Chart {
	curve := Curve{Color: screen.Blue, Extremes: true}
	for i, v := range values {
		curve.Points = append(curve.Points, Point{X: float64(i), Y: v, Low: v, High: v, Broken: math.IsNaN(v)})
	}
	return &Chart{Curves: []Curve{curve}, XMax: float64(len(values) - 1), Cursor: math.NaN()}
}

// noisy returns n values that lie within a share of a level.
func noisy(n int, level, share float64) []float64 {
	rng := rand.New(rand.NewPCG(1, 2))
	values := make([]float64, n)
	for i := range values {
		values[i] = level * (1 + share*(2*rng.Float64()-1))
	}
	return values
}

// ramp returns n values on a straight line.
func ramp(n int, from, to float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = from + (to-from)*float64(i)/float64(n-1)
	}
	return values
}

// between returns some values with the same others before and after them.
func between(others []float64, values ...float64) []float64 {
	return slices.Concat(others, values, others)
}

func TestALineAndAGap(t *testing.T) {
	for want, c := range map[string]*Chart{
		"1┤    ⢀⣀⣀⡠⠤⠤⠔⠒\n0┤⠒⠊⠉⠉⠁": chartOf(0, 1),
		"1┤\n0┤⠒⠒⠒⠂    ⠐⠒⠒⠒":      chartOf(0, 0, math.NaN(), 0, 0),
	} {
		if got := draw(14, 2, c.Draw); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestTheScaleFitsTheBulkAndMarksTheRest(t *testing.T) {
	kl := noisy(200, 0.01, 0.5)
	crowded := slices.Concat([]float64{40}, kl[:15], []float64{52}, kl[:15], []float64{45})
	solved := noisy(500, 500, 0.001)
	for _, tt := range []struct {
		name   string
		values []float64
		bursts bool
		// The scale must cover this, and be less than twice as wide.
		covers interval
		mark   string
	}{
		{"noise", kl, true, interval{0.0051, 0.0149}, ""},
		{"a spike up", between(kl, 52), false, interval{0.0051, 0.0149}, "↑52"},
		{"a spike down", between(noisy(200, 60e3, 0.05), 100), false, interval{57.1e3, 62.9e3}, "↓100"},
		{"a spike of two points", between(kl, 7, 1e9), false, interval{0.0051, 0.0149}, "↑1B"},
		{"spikes close together", between(kl, crowded...), false, interval{0.0051, 0.0149}, "52"},
		{"a spike at the end", append(slices.Clone(kl), 52), false, interval{0.0051, 0.0149}, "52↑"},
		{"a spike among few points", between(ramp(4, 1, 2), 1e4), false, interval{1, 2}, "↑10k"},
		{"a burst that is over", between(kl, ramp(80, 90, 3)...), true, interval{0.0051, 0.0149}, "↑↑90"},
		{"a burst that goes on", slices.Concat(kl, ramp(10, 3, 4)), true, interval{0.01, 4}, ""},
		{"a short rise", slices.Concat(ramp(8, 20, 500), solved), false, interval{20, 500}, ""},
		{"a late rise", slices.Concat(kl, ramp(10, 0, 100)), false, interval{0.01, 100}, ""},
		{"a fresh collapse", slices.Concat(solved, []float64{9, 9, 9}), false, interval{9, 500}, ""},
		{"a past collapse", between(noisy(200, -150, 0.1), ramp(6, -1500, -1400)...), false, interval{-1500, -140}, ""},
		{"one bad evaluation", between(ramp(4, 3400, 3500), 1075), false, interval{1075, 3500}, ""},
		{"a rare count", between(make([]float64, 200), 3), true, interval{0, 3}, ""},
	} {
		c := chartOf(tt.values...)
		c.Bursts = tt.bursts
		axis, _ := c.fitYAxis(12)
		top, bottom := axis.dot(tt.covers.high), axis.dot(tt.covers.low)
		if top < -0.5 || bottom > 12*dotsDown-0.5 || bottom-top < 12*dotsDown/2 {
			t.Errorf("%s: %v lies from dot %.1f to dot %.1f", tt.name, tt.covers, top, bottom)
		}
		frame := draw(60, 13, c.Draw)
		if !strings.Contains(frame, tt.mark) || tt.mark == "" && strings.ContainsAny(frame, "↑↓") {
			t.Errorf("%s: want the mark %q in\n%s", tt.name, tt.mark, frame)
		}
	}
}

func TestOfThinnedPointsOnlyAnUnusualExtremeIsOffTheScale(t *testing.T) {
	c := chartOf(noisy(100, 1, 0.01)...)
	for i := range c.Curves[0].Points {
		p := &c.Curves[0].Points[i]
		p.Low, p.High = p.Y-2, p.Y+2
	}
	c.Curves[0].Points[50].Low = -70
	if frame := draw(40, 6, c.Draw); !strings.Contains(frame, "↓-70") || strings.Contains(frame, "↑") {
		t.Errorf("got\n%s", frame)
	}
}

func TestASpikeDoesNotLiftTheSmoothedLine(t *testing.T) {
	c := chartOf(between(noisy(100, 1, 0.5), 1e12)...)
	c.Curves[0].Smoothing, c.Curves[0].Extremes = 0.95, false
	top, _, _ := strings.Cut(draw(60, 12, c.Draw), "\n")
	if _, after, _ := strings.Cut(top, "↑"); after != "1T" {
		t.Errorf("the top line is %q", top)
	}
}

func TestTheExtremesHaveLittleInk(t *testing.T) {
	countDots := func(extremes bool) (dots int) {
		c := chartOf(noisy(1000, 1, 1)...)
		c.Curves[0].Smoothing, c.Curves[0].Extremes = 0.8, extremes
		for _, r := range draw(100, 25, c.Draw) {
			if r >= '\u2800' && r <= '\u28ff' {
				dots += strings.Count(strconv.FormatInt(int64(r-'\u2800'), 2), "1")
			}
		}
		return dots
	}
	line := countDots(false)
	if extremes := countDots(true) - line; extremes == 0 || extremes > line {
		t.Errorf("the line has %d dots, and the extremes %d", line, extremes)
	}
}

func TestARulesLabelHidesNoCurve(t *testing.T) {
	c := chartOf(slices.Concat(ramp(50, 0, 100), make([]float64, 50))...)
	countDots := func() int { return len(regexp.MustCompile(`[⠁-⣿]`).FindAllString(draw(60, 12, c.Draw), -1)) }
	unlabelled := countDots()
	c.Rules = []Event{{X: 49, Label: screen.Amber.Normal.Text("lr 1e-4 → 0.02")}}
	if frame := draw(60, 12, c.Draw); countDots() != unlabelled || !strings.Contains(frame, "lr 1e-4 → 0.02") {
		t.Errorf("got\n%s", frame)
	}
}

func TestAFlatLineDoesNotWaver(t *testing.T) {
	c := chartOf(make([]float64, 500)...)
	c.Curves[0].Smoothing = 0.8
	if frame := draw(32, 4, c.Draw); !strings.Contains(frame, strings.Repeat("⠒", 30)) {
		t.Errorf("got\n%s", frame)
	}
}

func TestALogScaleShowsEveryPositiveValue(t *testing.T) {
	for want, c := range map[string]*Chart{
		"1e-4┤": chartOf(2e-4, -1, 50),
		"1M┤":   chartOf(between(noisy(50, 1, 0.1), 1e6)...),
		"↓-46":  chartOf(0.9, -3, 0.9, -46, 0.9),
		"-3┤":   chartOf(-3, -1), // With none, it falls back to a linear one.
	} {
		c.Log = true
		if frame := draw(30, 14, c.Draw); !strings.Contains(frame, want) {
			t.Errorf("want %q in\n%s", want, frame)
		}
	}
}

// parseLabel reads a tick's label back.
func parseLabel(t *testing.T, label string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(strings.NewReplacer("k", "e3", "M", "e6", "B", "e9", "T", "e12").Replace(label), 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestYTicksAreEvenDistinctAndTrue(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		low := rng.NormFloat64() * math.Pow10(rng.IntN(40)-20)
		values := interval{low, low + rng.Float64()*math.Abs(low)*math.Pow10(rng.IntN(12)-9)}
		rows := 2 + rng.IntN(60)
		axis := newYAxis(values, false, rows)
		lines, ticks := axis.ticks()
		labels := tickLabels(ticks)
		if len(lines) < 2 || axis.dot(values.high) < -0.5 || axis.dot(values.low) > float64(rows*dotsDown)-0.5 {
			t.Fatalf("%v in %d rows gets %+v", values, rows, axis)
		}
		for i, line := range lines {
			middle := float64(line*dotsDown) + 1.5
			if line != lines[0]+i*(lines[1]-lines[0]) || math.Abs(axis.dot(parseLabel(t, labels[i]))-middle) > 0.01 {
				t.Fatalf("%v in %d rows gets %q on lines %v", values, rows, labels, lines)
			}
		}
	}
}

func TestXTicksAreEvenAndDistinct(t *testing.T) {
	word := regexp.MustCompile(`(\d+d )?\S+`)
	for _, end := range []float64{1, 7, 640, 20480, 1.5e6, 2_000_896, 3e7} {
		for width := 16; width < 250; width += 7 {
			for _, seconds := range []bool{false, true} {
				c := chartOf(1000, 2000)
				c.XMax, c.Seconds = end, seconds
				frame := draw(width, 7, c.Draw)
				axis := frame[strings.LastIndex(frame, "\n")+1:]
				var middles []int
				for _, place := range word.FindAllStringIndex(axis, -1) {
					middles = append(middles, (place[0]+place[1]-1)/2)
				}
				repeats := len(slices.Compact(word.FindAllString(axis, -1))) < len(middles)
				for i, middle := range middles {
					if repeats || i > 1 && middle-middles[i-1] != middles[1]-middles[0] {
						t.Fatalf("up to %v in %d columns, the axis is %q", end, width, axis)
					}
				}
				if width > 30 && len(middles) < 2 {
					t.Fatalf("up to %v in %d columns, the axis is %q", end, width, axis)
				}
			}
		}
	}
}

func TestExtremeValuesAreDrawn(t *testing.T) {
	values := []float64{0, -1, 5e-324, 1e-300, 1e299, math.MaxFloat64, -math.MaxFloat64, math.Inf(1), math.NaN()}
	for _, a := range values {
		for _, b := range values {
			for i, c := range []*Chart{chartOf(a, b, a), chartOf(a, b), chartOf(a, a, a, b, b, b, a), chartOf(a, a, b, a, a)} {
				c.Log, c.Bursts = i%2 == 0, i > 1
				if strings.TrimSpace(draw(40, 12, c.Draw)) == "" {
					t.Errorf("%v and %v leave the chart blank", a, b)
				}
				draw(i, i, c.Draw) // An area with next to no room must not panic.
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

func TestAShadedPolygonHasFewerDotsAndHidesWhatIsBehind(t *testing.T) {
	square := []envs.Point{{}, {X: 1}, {X: 1, Y: 1}, {Y: 1}}
	for shade, want := range map[float64]string{0: "⣿⣿", 0.3: "⢕⢕", 0.5: "⠅⠅", 0.7: "⣿⣿"} {
		// The view lies within the squares, so that their edges do not show.
		scene := &envs.Scene{
			Min: envs.Point{X: 0.4, Y: 0.4}, Max: envs.Point{X: 0.6, Y: 0.6},
			Shapes: []envs.Shape{
				{Polygon: &envs.Polygon{Corners: square}},
				{Polygon: &envs.Polygon{Corners: square}, Shade: shade},
			},
		}
		if got := draw(2, 1, func(a screen.Area) { DrawScene(a, scene) }); got != want {
			t.Errorf("the shade %v gives %s, want %s", shade, got, want)
		}
	}
}
