package rosmap

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const usual = "image: map.img\nresolution: 0.05\norigin: [-1, -2, 0]\n" +
	"negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"

// greys is a 3 × 2 picture. With a free_thresh of 0.196, 206 is free (49/255 is
// 0.192) and 205 is not (0.1961).
var greys = []byte{0, 205, 206, 255, 100, 19}

// Its free pixels, with the bottom row first.
const freeAsUsual, freeIfNegated = "100001", "001100"

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func encode(tb testing.TB, img image.Image) string {
	tb.Helper()
	var b bytes.Buffer
	must(tb, png.Encode(&b, img))
	return b.String()
}

func load(t *testing.T, yaml, picture string) (*Map, error) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "map.yaml"), []byte(strings.ReplaceAll(yaml, "DIR", dir)), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "map.img"), []byte(picture), 0o644))
	file, err := Find(filepath.Join(dir, "map.yaml"))
	if err != nil {
		return nil, err
	}
	return file.Read()
}

func wantFree(t *testing.T, yaml, picture, want string) {
	t.Helper()
	m, err := load(t, yaml, picture)
	must(t, err)
	got := strings.NewReplacer("true", "1", "false", "0", " ", "", "[", "", "]", "").Replace(fmt.Sprint(m.Free))
	if got != want {
		t.Errorf("the free pixels are %s, want %s", got, want)
	}
}

func edited(oldAndNew ...string) string { return strings.NewReplacer(oldAndNew...).Replace(usual) }

func pictures(tb testing.TB) map[string]string {
	tb.Helper()
	box := image.Rect(0, 0, 3, 2)
	grey := &image.Gray{Pix: greys, Stride: 3, Rect: box}
	var palette color.Palette
	var words []byte
	for _, value := range slices.Backward(greys) {
		palette = append(palette, color.Gray{value})
		words = append([]byte{value, value}, words...)
	}
	as := func(img draw.Image) string {
		draw.Draw(img, box, grey, image.Point{}, draw.Src)
		return encode(tb, img)
	}
	// The encoder leaves alpha out if all is opaque.
	rgba, rgba16 := image.NewNRGBA(box), image.NewNRGBA64(box)
	for i, value := range greys {
		rgba.SetNRGBA(i%3, i/3, color.NRGBA{value, value, value, 255 - uint8(i/3)})
		word := 257 * uint16(value)
		rgba16.SetNRGBA64(i%3, i/3, color.NRGBA64{word, word, word, 0xffff - uint16(i/3)})
	}
	return map[string]string{
		"grey": encode(tb, grey), "grey 16": as(image.NewGray16(box)), "palette": as(image.NewPaletted(box, palette)),
		"RGB": as(image.NewRGBA(box)), "RGB 16": as(image.NewRGBA64(box)),
		"RGBA": encode(tb, rgba), "RGBA 16": encode(tb, rgba16),
		"P5":          "P5\n# CREATOR: map_saver.cpp 0.050 m/pix\n3 2\n255\n" + string(greys),
		"P5 16":       "P5 3 2 65535 " + string(words),
		"P5 comments": "P5#a\n3#b 7\n2 #c\r255#d\n" + string(greys),
		"P2":          "P2\r\n# 9 9\r\n3 2\r\n255\r\n0 205\t206 # top\r\n255  100 019",
		"P2 to 1000":  "P2 3 2 1000 0 803 808 1000 392 75\n",
	}
}

func TestEveryKindOfImageReadsAlike(t *testing.T) {
	for name, picture := range pictures(t) {
		t.Run(name, func(t *testing.T) {
			wantFree(t, usual, picture, freeAsUsual)
			wantFree(t, edited("negate: 0", "negate: 1"), picture, freeIfNegated)
		})
	}
}

func TestPixels(t *testing.T) {
	img := image.NewNRGBA(image.Rect(0, 0, 4, 1))
	copy(img.Pix, []byte{
		255, 255, 108, 255, // a mean of 206
		105, 255, 255, 255, // a mean of 205
		255, 255, 255, 0, // transparent
		255, 255, 255, 200, // mostly opaque
	})
	wantFree(t, usual, encode(t, img), "1001")
	// A first pixel that looks like a space or a comment is still a pixel.
	wantFree(t, edited("negate: 0", "negate: 1"), "P5 3 1 255\n\n#\xff", "110")
}

func TestDescriptions(t *testing.T) {
	quoted := edited("0.05", `"5e-2"`, "[-1, -2, 0]", "\n- 1\n- 2\n- 0")
	for name, tt := range map[string]struct{ yaml, want string }{
		"trinary":            {usual + "mode: trinary\n", freeAsUsual},
		"scale":              {usual + "mode: Scale\n", freeAsUsual},
		"raw":                {usual + "mode: raw\n", "001100"},
		"raw is in percent":  {edited("0.196", "0.19") + "mode: raw\n", "000100"},
		"negate: true":       {edited("negate: 0", "negate: true"), freeIfNegated},
		"a higher threshold": {edited("0.196", "0.25"), "100011"},
		"walls come first":   {edited("0.196", "1", "0.65", "0.1"), "100000"},
		"an absolute image":  {edited("map.img", "DIR/map.img"), freeAsUsual},
		"from Windows":       {"\ufeff" + edited("\n", "\r\n"), freeAsUsual},
		"quotes and extras":  {quoted + "name: lab # ours\n", freeAsUsual},
	} {
		t.Run(name, func(t *testing.T) { wantFree(t, tt.yaml, "P5 3 2 255\n"+string(greys), tt.want) })
	}
}

func TestTheOriginTurnsTheImage(t *testing.T) {
	// The image's x runs up the world's y, so from (1, -2) the world's zero is 2 m along and 1 m to the left.
	m, err := load(t, edited("[-1, -2, 0]", "[1, -2, 1.5707963268]"), "P2 1 1 1 1")
	must(t, err)
	if x, y := m.WorldZero(); math.Hypot(x-40, y-20) > 1e-6 {
		t.Errorf("the world's zero is at pixel (%v, %v), want (40, 20)", x, y)
	}
}

func TestRefusals(t *testing.T) {
	good := pictures(t)["grey"]
	// Only its header is huge, so decoding it would give another error.
	huge := []byte(good)
	binary.BigEndian.PutUint32(huge[16:], 50_000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	for _, tt := range []struct{ yaml, picture, want string }{
		{"", good, "not a ROS map"},
		{good, good, "give the YAML file"},
		{"image: [", good, "not valid YAML"},
		{"```yaml\n" + usual + "```\n", good, "a Markdown fence"},
		{edited("image: ", "image:\u00a0"), good, "a no-break space"},
		{usual + strings.Repeat("#", maxYAML), good, "too large"},
		{edited("resolution", "res"), good, "it has no resolution"},
		{usual + "negate: 1\n", good, "line 7: negate is given twice"},
		{edited("0.05", "0"), good, `line 2: resolution: "0" is not a number from`},
		{edited("0.05", "NaN"), good, "line 2: resolution"},
		{edited("-2", "2m"), good, `origin: "2m" is not a number`},
		{edited(", 0]", "]"), good, "[x, y, yaw]"},
		{edited("0.65", "65"), good, "occupied_thresh"},
		{usual + "mode: binary\n", good, "trinary, scale or raw"},
		{edited("map.img", ""), good, "must name"},
		{edited("map.img", "gone.png"), good, `gone.png": no such file`},
		{edited("map.img", "."), good, "a directory"},
		{edited("map.img", os.DevNull), good, "not a regular file"},
		{usual, "", "neither a PNG nor a PGM"},
		{usual, good[:len(good)-5], "cut short"},
		{usual, string(huge), "50000 × 2 pixels, and the most is 4096 × 4096"},
		{usual, "P5 2 4097 255\n", "2 × 4097 pixels"},
		{usual, "P5 99999999999999999999 1 255\n", "far too large"},
		{usual, "P5 0 2 255\n", "no pixels"},
		{usual, "P5 2 2 0\n", "maximum value 0"},
		{usual, "P5 2 2 255\nabc", "cut short"},
		{usual, "P2 2 1 9 3 10", "over the maximum"},
		{usual, "P2 2 1 9 3 -1", `'-' where a number`},
	} {
		if _, err := load(t, tt.yaml, tt.picture); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("got %v, want %q", err, tt.want)
		}
	}
}

func FuzzYAML(f *testing.F) {
	f.Add(usual)
	f.Add(edited("0.05", "&r 0.05", "-2", "*r") + "mode: raw\n")
	f.Fuzz(func(t *testing.T, text string) {
		d, err := parseYAML([]byte(text))
		if err != nil {
			return
		}
		x, y := (&Map{Resolution: d.resolution, Origin: d.origin}).WorldZero()
		if d.image == "" || d.resolution <= 0 || math.IsNaN(x+y) || math.IsInf(x+y, 0) {
			t.Errorf("took %+v", d)
		}
	})
}

func FuzzImage(f *testing.F) {
	for _, picture := range pictures(f) {
		f.Add(picture)
	}
	f.Fuzz(func(t *testing.T, picture string) {
		m, err := description{}.decode(strings.NewReader(picture))
		if err == nil && (len(m.Free) == 0 || len(m.Free) != m.Width*m.Height || max(m.Width, m.Height) > MaxSide) {
			t.Errorf("took %d pixels as %d × %d", len(m.Free), m.Width, m.Height)
		}
	})
}
