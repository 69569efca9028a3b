package source

import (
	"os"
	"path/filepath"
	"strings"
)

// Paths is where MuJoCo looks for the files of a model.
type Paths struct {
	// Main is the path of the model's outermost file.
	Main string
	// IsURDF says that it is a URDF file.
	IsURDF bool

	assetDir, meshDir, textureDir string
	stripPath                     bool
}

// Note takes the directories from a <compiler>. They hold for the whole model, wherever it stands.
func (p *Paths) Note(compiler *Element) {
	if a := compiler.Find("assetdir"); a != nil {
		p.assetDir = a.Value
		p.meshDir = a.Value
		p.textureDir = a.Value
	}
	if a := compiler.Find("meshdir"); a != nil {
		p.meshDir = a.Value
	}
	if a := compiler.Find("texturedir"); a != nil {
		p.textureDir = a.Value
	}
	if a := compiler.Find("strippath"); a != nil {
		p.stripPath = a.Value == "true"
	}
}

// Include returns the path of the file that an <include> names, in the XML file at from.
func (p *Paths) Include(from, name string) string {
	return firstFile(Beside(p.Main, name), Beside(from, name))
}

// Asset returns the path of the file that an asset with some tag names, in the XML file at from.
func (p *Paths) Asset(from, tag, name string) string {
	dir := Beside(p.Main, p.meshDir)
	if tag == "texture" {
		dir = Beside(p.Main, p.textureDir)
	}
	written := Resolve(dir, name)
	stripped := filepath.Join(dir, filepath.Base(written))
	switch {
	case p.stripPath:
		return stripped
	case p.IsURDF: // Whether it strips paths by default depends on MuJoCo's version.
		return firstFile(written, stripped)
	case from == p.Main:
		return written
	case tag == "hfield" && !exists(Resolve(Beside(p.Main, p.assetDir), name)):
		return firstFile(Beside(from, name), written) // MuJoCo overlooks meshdir when it chooses between these.
	}
	return firstFile(written, Beside(from, name))
}

// Beside returns the path that a name has from the directory of a file.
func Beside(file, name string) string { return Resolve(filepath.Dir(file), name) }

// Resolve joins paths as MuJoCo does, which takes Windows's separators too.
func Resolve(dir, name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// firstFile returns the fallback if it alone exists, and otherwise the usual path.
func firstFile(usual, fallback string) string {
	if !exists(usual) && exists(fallback) {
		return fallback
	}
	return usual
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
