package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font/gofont/goregular"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"

	"github.com/ppotui/ppotui/internal/testenv"
)

func figureOf(names ...string) *Figure {
	panel := Panel{Title: names[0], YLabel: "Return", References: []Reference{{Name: "SAC", Value: 9}}}
	for i, name := range names {
		y := float64(i)
		points := []Point{{0, y, y - 1, y + 1, false}, {500, y + 2, y, y + 3, false}, {1000, y, math.NaN(), math.NaN(), true}}
		panel.Curves = append(panel.Curves, Curve{Name: name, Style: i, Points: points, Evaluation: &points[2]})
	}
	return &Figure{Panels: []Panel{panel}}
}

func encode(t *testing.T, f *Figure, format Format) []byte {
	t.Helper()
	data, err := f.Encode(format, NewFonts(nil))
	testenv.Must(t, err)
	return data
}

func TestNamesStayTextInSVG(t *testing.T) {
	names := []string{`</text><script>&amp;`, `style="font-family:Liberation Sans`, "γ=0.9 学习", "$x_1$"}
	decoder := xml.NewDecoder(bytes.NewReader(encode(t, figureOf(names...), SVG)))
	var texts []string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		testenv.Must(t, err)
		if data, ok := token.(xml.CharData); ok {
			texts = append(texts, string(data))
		}
	}
	for _, name := range names {
		if !slices.Contains(texts, name) {
			t.Errorf("%q is not among %q", name, texts)
		}
	}
}

func TestAPDFEmbedsItsFontAndIsTheSameEachTime(t *testing.T) {
	f := figureOf("café (γ)", `\`)
	first := encode(t, f, PDF)
	if !bytes.Contains(first, []byte("/FontFile2")) || !bytes.Contains(first, []byte("D:19700101")) {
		t.Error("it lacks its font, or has the day's date")
	}
	if !bytes.Equal(first, encode(t, f, PDF)) {
		t.Error("a second one differs")
	}
}

func TestNothingIsClippedHoweverLongTheNames(t *testing.T) {
	names := []string{strings.Repeat("W", 90), strings.Repeat("learning-rate=0.001 ", 8), "学习", "a", "b", "c", "d", "e"}
	picture, err := png.Decode(bytes.NewReader(encode(t, figureOf(names...), PNG)))
	testenv.Must(t, err)
	bounds := picture.Bounds()
	inside := bounds.Inset(4)
	inked := 0
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			if red, _, _, _ := picture.At(x, y).RGBA(); red == 0xffff {
				continue
			}
			inked++
			if !image.Pt(x, y).In(inside) {
				t.Fatalf("there is ink at %d, %d of %v", x, y, bounds)
			}
		}
	}
	if inked < 10_000 {
		t.Errorf("only %d pixels have ink", inked)
	}
}

func TestACharacterComesFromAnInstalledFontOrIsSpelledOut(t *testing.T) {
	const gopher = "\uf800" // Only the Go fonts have it.
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "broken.ttf"), []byte("no font"), 0o666))
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "go.ttf"), goregular.TTF, 0o666))
	fonts := NewFonts([]string{filepath.Join(dir, "absent"), dir})
	setter := typesetter{Plain: text.Plain{Fonts: font.DefaultCache}, fonts: fonts, format: PNG}
	got := setter.wrap("Жγ"+gopher+"学", labelSize, columnWidth)
	if got != "Жγ"+gopher+"[U+5B66]" || fonts.Missing() != "学" {
		t.Errorf("it became %q, and %q is missing", got, fonts.Missing())
	}
}

func TestAnyRangeGetsAFewDistinctTicks(t *testing.T) {
	for _, values := range [][]float64{
		{0, 0}, {500, 500}, {500, 500 + 1e-13}, {9359, 9359.1}, {-200, -199}, {0, 1e-9}, {-3e38, 3e38}, {0, 5e-324}, {},
	} {
		panel := Panel{Curves: []Curve{{}}}
		for _, value := range values {
			panel.Curves[0].Points = append(panel.Curves[0].Points, Point{Value: value, Low: value, High: value})
		}
		_, _, low, high := panel.DataRange()
		var labels []string
		for _, tick := range valueTicks(low, high) {
			labels = append(labels, tick.Label)
		}
		if len(labels) < 2 || len(labels) > 7 || len(slices.Compact(slices.Clone(labels))) < len(labels) {
			t.Errorf("%v has the ticks %q", values, labels)
		}
	}
}
