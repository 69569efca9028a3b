package assets

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// CopyModel copies an MJCF or URDF file into dir, with the includes, attached
// models, meshes, skins, textures and height fields that it names.
// MuJoCo then loads filepath.Join(dir, filepath.Base(source)) as the same model.
//
// The copies of XML files all lie in dir itself, so every rule by which MuJoCo
// looks for a file leads to the same place. The other files keep their base
// names, since an asset with no name is called after its file.
func CopyModel(source, dir string) error {
	return copyTo(dir, "model", source, func(b *bundle, source string) error {
		c := modelCopier{bundle: b, copies: map[string]string{}}
		_, err := c.addModel(source)
		return err
	})
}

type modelCopier struct {
	*bundle
	// copies has the name of each asset's copy, by the original's path.
	copies map[string]string
	// reading has the XML files that lead to the one being read, the outermost first.
	reading []string
}

// model is an XML file with all that it includes. They share the compiler's settings.
type model struct {
	dir   string
	parts []part

	assetDir, meshDir, textureDir string
	stripPath                     bool
	// discardsVisual means that MuJoCo does not open the files that are only for show.
	discardsVisual bool
	isURDF         bool
}

// part is one XML file of a model.
type part struct {
	*document
	path string
	copy *file
}

// fileAttributes has the attributes by which each element names an asset's file.
var fileAttributes = map[string][]string{
	"mesh":     {"file", "filename"},
	"skin":     {"file"},
	"hfield":   {"file"},
	"flexcomp": {"file"},
	"texture":  {"file", "fileright", "fileleft", "fileup", "filedown", "filefront", "fileback"},
}

// addModel returns the name of the model's copy.
func (c *modelCopier) addModel(path string) (string, error) {
	m := &model{dir: filepath.Dir(path)}
	name, err := c.addPart(m, path)
	if err != nil {
		return "", err
	}
	// The compiler's settings hold for the whole model, wherever they stand.
	for _, p := range m.parts {
		if err := c.addAssets(m, p); err != nil {
			return "", err
		}
		p.copy.data = p.render()
	}
	return name, nil
}

// addPart adds an XML file and those that it names, and returns the name of its copy.
func (c *modelCopier) addPart(m *model, path string) (string, error) {
	if slices.Contains(c.reading, path) {
		return "", errors.New("it includes itself")
	}
	added, err := c.add(path, "-")
	if err != nil {
		return "", err
	}
	p := part{document: parseXML(added.data), path: path, copy: added}
	if len(p.elements) == 0 {
		return "", errors.New("it is not XML; an MJCF file starts with <mujoco>")
	}
	if p.elements[0].name == "robot" {
		m.isURDF = true
		m.discardsVisual = true
	}
	m.parts = append(m.parts, p)

	c.reading = append(c.reading, path)
	for _, e := range p.elements {
		if e.name == "compiler" {
			m.takeSettings(e)
		}
		if err := c.addLinked(m, p, e); err != nil {
			return "", err
		}
	}
	c.reading = c.reading[:len(c.reading)-1]
	return added.name, nil
}

// addLinked adds the file of an <include> or a <model>. It passes over other elements.
func (c *modelCopier) addLinked(m *model, p part, e element) error {
	link := e.find("file")
	if link == nil || e.name != "include" && e.name != "model" {
		return nil
	}
	path := resolve(filepath.Dir(p.path), link.value)
	var err error
	switch {
	case e.name == "include":
		path = firstFile(resolve(m.dir, link.value), path)
		link.value, err = c.addPart(m, path)
	case slices.Contains([]string{".mjb", ".mjz"}, strings.ToLower(filepath.Ext(path))):
		link.value, err = c.addAsset(path) // Compiled and zipped models hold their own assets.
	default:
		link.value, err = c.addModel(path)
	}
	if err != nil {
		return fmt.Errorf("its %s %q: %w", e.name, path, err)
	}
	return nil
}

// takeSettings notes where a <compiler> says that files are, and leaves it saying nothing of that.
func (m *model) takeSettings(compiler element) {
	take := func(name string, settings ...*string) {
		a := compiler.find(name)
		if a == nil {
			return
		}
		for _, setting := range settings {
			*setting = a.value
		}
		a.value = ""
	}
	take("assetdir", &m.assetDir, &m.meshDir, &m.textureDir)
	take("meshdir", &m.meshDir)
	take("texturedir", &m.textureDir)
	if a := compiler.find("strippath"); a != nil {
		m.stripPath = a.value == "true"
		a.value = "false"
	}
	if a := compiler.find("discardvisual"); a != nil {
		m.discardsVisual = a.value == "true"
	}
}

func (c *modelCopier) addAssets(m *model, p part) error {
	for _, e := range p.elements {
		for _, a := range e.attributes {
			if a.value == "" || !slices.Contains(fileAttributes[e.name], a.name) {
				continue
			}
			path := m.locate(p, e.name, a.value)
			name, err := c.addAsset(path)
			switch {
			case err == nil:
				a.value = name
			case !m.discardsVisual || !errors.Is(err, fs.ErrNotExist):
				return fmt.Errorf("the %s %q, named in %s: %w", e.name, path, filepath.Base(p.path), err)
			}
		}
	}
	return nil
}

// addAsset returns the name of the file's copy.
func (c *modelCopier) addAsset(path string) (string, error) {
	if name, ok := c.copies[path]; ok {
		return name, nil
	}
	added, err := c.add(path, "/")
	if err != nil {
		return "", err
	}
	c.copies[path] = added.name
	return added.name, nil
}

// locate returns the path at which MuJoCo finds the asset that a part names.
func (m *model) locate(p part, kind, name string) string {
	dir := resolve(m.dir, m.meshDir)
	if kind == "texture" {
		dir = resolve(m.dir, m.textureDir)
	}
	written := resolve(dir, name)
	stripped := filepath.Join(dir, filepath.Base(written))
	switch {
	case m.stripPath:
		return stripped
	case m.isURDF: // Whether it strips paths by default depends on MuJoCo's version.
		return firstFile(written, stripped)
	case p.copy == m.parts[0].copy:
		return written
	}
	beside := resolve(filepath.Dir(p.path), name)
	if kind == "hfield" && !exists(resolve(resolve(m.dir, m.assetDir), name)) {
		return firstFile(beside, written) // MuJoCo overlooks meshdir when it chooses between these.
	}
	return firstFile(written, beside)
}

// resolve joins paths as MuJoCo does, which takes Windows's separators too.
func resolve(dir, name string) string {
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
