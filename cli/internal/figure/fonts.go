package figure

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// sans is the figures' font, which gonum/plot brings. It has Latin, Greek and Cyrillic letters.
var sans = font.Font{Typeface: "Liberation", Variant: "Sans"}

// Fonts finds the shapes of characters: in the figures' own font, or else in one that is installed.
type Fonts struct {
	dirs []string
	// faces starts with our own. The others are those that have been of use.
	faces   []*sfnt.Font
	glyphs  map[rune]*glyph
	missing []rune
}

// glyph is a character's shape, at a size of one point.
type glyph struct {
	outline vg.Path
	advance vg.Length
}

// NewFonts returns fonts that look in some directories for what the figures' own lacks.
func NewFonts(dirs []string) *Fonts {
	own := font.DefaultCache.Lookup(sans, 1).Face
	return &Fonts{dirs: dirs, faces: []*sfnt.Font{own}, glyphs: map[rune]*glyph{}}
}

// FontDirs returns where Linux and macOS install fonts.
func FontDirs() []string {
	dirs := []string{"/usr/share/fonts", "/usr/local/share/fonts", "/System/Library/Fonts", "/Library/Fonts"}
	if home, err := os.UserHomeDir(); err == nil {
		for _, dir := range []string{".local/share/fonts", ".fonts", "Library/Fonts"} {
			dirs = append(dirs, filepath.Join(home, dir))
		}
	}
	return dirs
}

// Missing returns the characters that were to be drawn, and that no font has.
func (f *Fonts) Missing() string { return string(f.missing) }

// glyph returns a character's shape, or nil.
func (f *Fonts) glyph(r rune) *glyph {
	g, known := f.glyphs[r]
	if known {
		return g
	}
	for i := 0; g == nil && i < len(f.faces); i++ {
		g = loadGlyph(f.faces[i], r)
	}
	for i := 0; g == nil && i < len(f.dirs); i++ {
		g = f.search(f.dirs[i], r)
	}
	if g == nil {
		f.missing = append(f.missing, r)
	}
	f.glyphs[r] = g
	return g
}

// search looks for a character in the font files under a directory, and keeps the face that has it.
func (f *Fonts) search(dir string, r rune) *glyph {
	for _, path := range fontFiles(dir) {
		data, _ := os.ReadFile(path) // What cannot be read does not parse.
		collection, err := sfnt.ParseCollection(data)
		if err != nil {
			continue
		}
		face, err := collection.Font(0)
		if err != nil {
			continue
		}
		if g := loadGlyph(face, r); g != nil {
			f.faces = append(f.faces, face)
			return g
		}
	}
	return nil
}

// fontFiles lists the upright fonts of normal weight under a directory, as far as their names tell.
func fontFiles(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		name := strings.ToLower(filepath.Base(path))
		isFont := slices.Contains([]string{".ttf", ".otf", ".ttc"}, filepath.Ext(name))
		hasStyle := func(style string) bool { return strings.Contains(name, style) }
		if isFont && !slices.ContainsFunc([]string{"bold", "black", "thin", "italic", "oblique"}, hasStyle) {
			paths = append(paths, path)
		}
		return nil // A directory that cannot be read has no font for us.
	})
	return paths
}

// loadGlyph returns a character's shape in a face, or nil.
func loadGlyph(face *sfnt.Font, r rune) *glyph {
	const em = fixed.Int26_6(2048)
	index, err := face.GlyphIndex(nil, r)
	if err != nil || index == 0 {
		return nil
	}
	advance, err := face.GlyphAdvance(nil, index, em, xfont.HintingNone)
	if err != nil {
		return nil
	}
	segments, err := face.LoadGlyph(nil, index, em, nil)
	if err != nil {
		return nil
	}

	g := &glyph{advance: vg.Length(advance) / vg.Length(em)}
	var pen vg.Point
	for _, segment := range segments {
		var p [3]vg.Point
		for i, arg := range segment.Args {
			p[i] = vg.Point{X: vg.Length(arg.X), Y: -vg.Length(arg.Y)}.Scale(1 / vg.Length(em))
		}
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			g.outline.Move(p[0])
		case sfnt.SegmentOpLineTo:
			g.outline.Line(p[0])
		case sfnt.SegmentOpQuadTo: // PDF has only cubic curves.
			twice := p[0].Scale(2)
			g.outline.CubeTo(pen.Add(twice).Scale(1.0/3), p[1].Add(twice).Scale(1.0/3), p[1])
		case sfnt.SegmentOpCubeTo:
			g.outline.CubeTo(p[0], p[1], p[2])
		}
		pen = g.outline[len(g.outline)-1].Pos
	}
	return g
}
