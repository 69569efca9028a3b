package assets

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs/internal/mjcf/source"
)

// CopyModel copies an MJCF or URDF file into dir, with the includes, attached
// models, meshes, skins, textures and height fields that it names.
// MuJoCo then loads filepath.Join(dir, filepath.Base(path)) as the same model.
//
// An asset whose file is absent is passed over, since one that is only for show may never be opened.
//
// The copies of XML files all lie in dir itself, so every rule by which MuJoCo
// looks for a file leads to the same place. The other files keep their base
// names, since an asset with no name is called after its file.
func CopyModel(path, dir string) error {
	return copyTo(dir, "model", path, func(b *bundle, path string) error {
		c := modelCopier{bundle: b, copies: map[string]string{}}
		_, err := c.addModel(path)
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
	paths source.Paths
	parts []part
}

// part is one XML file of a model.
type part struct {
	*source.Document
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
	m := &model{paths: source.Paths{Main: path}}
	name, err := c.addPart(m, path)
	if err != nil {
		return "", err
	}
	// The compiler's settings hold for the whole model, wherever they stand.
	for _, p := range m.parts {
		if err := c.addAssets(m, p); err != nil {
			return "", err
		}
		p.copy.data = p.Render()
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
	document, _ := source.Parse(added.data) // Whatever loads the copy reports bad syntax.
	p := part{Document: document, path: path, copy: added}
	if p.Root == nil {
		return "", errors.New("it is not XML; an MJCF file starts with <mujoco>")
	}
	if p.Root.Tag == "robot" {
		m.paths.IsURDF = true
	}
	m.parts = append(m.parts, p)

	c.reading = append(c.reading, path)
	for _, e := range p.Elements() {
		if e.Tag == "compiler" {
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
func (c *modelCopier) addLinked(m *model, p part, e *source.Element) error {
	link := e.Find("file")
	if link == nil || e.Tag != "include" && e.Tag != "model" {
		return nil
	}
	path := source.Beside(p.path, link.Value)
	var err error
	switch {
	case e.Tag == "include":
		path = m.paths.Include(p.path, link.Value)
		link.Value, err = c.addPart(m, path)
	case slices.Contains([]string{".mjb", ".mjz"}, strings.ToLower(filepath.Ext(path))):
		link.Value, err = c.addAsset(path) // Compiled and zipped models hold their own assets.
	default:
		link.Value, err = c.addModel(path)
	}
	if err != nil {
		return fmt.Errorf("its %s %q: %w", e.Tag, path, err)
	}
	return nil
}

// takeSettings notes where a <compiler> says that files are, and leaves it saying nothing of that.
func (m *model) takeSettings(compiler *source.Element) {
	m.paths.Note(compiler)
	for _, name := range []string{"assetdir", "meshdir", "texturedir"} {
		if a := compiler.Find(name); a != nil {
			a.Value = ""
		}
	}
	if a := compiler.Find("strippath"); a != nil {
		a.Value = "false"
	}
}

func (c *modelCopier) addAssets(m *model, p part) error {
	for _, e := range p.Elements() {
		for _, a := range e.Attributes {
			if a.Value == "" || !slices.Contains(fileAttributes[e.Tag], a.Name) {
				continue
			}
			path := m.paths.Asset(p.path, e.Tag, a.Value)
			name, err := c.addAsset(path)
			switch {
			case err == nil:
				a.Value = name
			case !errors.Is(err, fs.ErrNotExist):
				return fmt.Errorf("the %s %q, named in %s: %w", e.Tag, path, filepath.Base(p.path), err)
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
