package assets

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs/internal/racing/rosmap"
	"github.com/ppotui/ppotui/internal/usage"
)

// tree has files' texts by their paths.
type tree map[string]string

// write writes the files to a new directory, whose path replaces ROOT in them.
func (files tree) write(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "ROOT", root)), 0o666))
	}
	return root
}

func readTree(t *testing.T, root string) tree {
	t.Helper()
	files := tree{}
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(root, name))
		files[name] = string(data)
		return err
	}))
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const (
	picture    = "P2 3 2 255 255 0 255 0 0 205"
	thresholds = "\nresolution: 0.050000 # metres\norigin: [-1, 2.5, 0.1]\n" +
		"negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.25\n"
)

func TestAMapsCopyIsTheSameMapWithTheOriginalGone(t *testing.T) {
	for name, c := range map[string]struct{ line, image string }{
		"beside":           {"image: a.pgm", "maps/a.pgm"},
		"below":            {"image: ./images/a.pgm", "maps/images/a.pgm"},
		"above":            {"image: ../a.pgm", "a.pgm"},
		"absolute":         {"image: ROOT/other/a.pgm", "other/a.pgm"},
		"the YAML's name":  {"image: images/map.yaml", "maps/images/map.yaml"},
		"needs quotes":     {`image: "images/#1: it's.pgm"`, "maps/images/#1: it's.pgm"},
		"like a null":      {"image: images/null", "maps/images/null"},
		"an alias":         {"file: &f ../a.pgm\nimage: *f", "a.pgm"},
		"saved by Notepad": {"\ufeffimage: ../a.pgm\r", "a.pgm"},
	} {
		t.Run(name, func(t *testing.T) {
			root := tree{"maps/map.yaml": c.line + thresholds, c.image: picture}.write(t)
			source := filepath.Join(root, "maps/map.yaml")
			want := readMap(t, source)
			parent := t.TempDir()
			must(t, CopyMap(source, filepath.Join(parent, "first")))
			must(t, os.RemoveAll(root))
			must(t, os.Rename(filepath.Join(parent, "first"), filepath.Join(parent, "moved")))

			if got := readMap(t, filepath.Join(parent, "moved/map.yaml")); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
			if files := readTree(t, parent); len(files) != 2 {
				t.Errorf("wrote %q", files)
			}
		})
	}
}

func readMap(t *testing.T, path string) *rosmap.Map {
	t.Helper()
	file, err := rosmap.Find(path)
	must(t, err)
	m, err := file.Read()
	must(t, err)
	return m
}

// The rules of where MuJoCo looks were found by giving MuJoCo 3.12 rival files.
func TestAModelsCopyHasTheFilesThatMuJoCoWouldRead(t *testing.T) {
	const notQuiteXML = "<mujoco model='a&b<\xe9'><!-- -- <mesh file='no.stl'/> -->"
	for name, c := range map[string]struct{ files, want tree }{
		"text that only MuJoCo takes for XML": {
			tree{"m/main.xml": notQuiteXML + "<mesh name='>'file = 'd\\a&amp;b.stl'/>", "m/d/a&b.stl": "A"},
			tree{"main.xml": notQuiteXML + "<mesh name='>'file = 'a&amp;b.stl'/>", "a&b.stl": "A"},
		},
		"meshdir before assetdir, wherever the compiler stands": {
			tree{
				"m/main.xml": `<hfield file="h.png"/><texture fileup="t.png"/><compiler meshdir="../d" assetdir="ROOT/e"/>`,
				"d/h.png":    "H", "e/h.png": "wrong", "e/t.png": "T",
			},
			tree{
				"main.xml": `<hfield file="h.png"/><texture fileup="t.png"/><compiler meshdir="" assetdir=""/>`,
				"h.png":    "H", "t.png": "T",
			},
		},
		"two files of one name, and one file twice": {
			tree{
				"m/main.xml": `<mesh file="l/a.stl"/><skin file="ROOT/A.stl"/><flexcomp file="./l/a.stl"/>`,
				"m/l/a.stl":  "L", "A.stl": "R",
			},
			tree{
				"main.xml": `<mesh file="a.stl"/><skin file="2/A.stl"/><flexcomp file="a.stl"/>`,
				"a.stl":    "L", "2/A.stl": "R",
			},
		},
		"strippath": {
			tree{"m/main.xml": `<compiler strippath="true"/><mesh file="C:\d\a.stl"/>`, "m/a.stl": "A"},
			tree{"main.xml": `<compiler strippath="false"/><mesh file="a.stl"/>`, "a.stl": "A"},
		},
		"an include looks by the model, then by itself": {
			tree{
				"m/main.xml": `<include file="../s/main.xml"/>`,
				"s/main.xml": `<compiler meshdir="d"/><mesh file="a.stl"/><mesh file="b.stl"/>` +
					`<include file="i.xml"/><include file="j.xml"/>`,
				"m/d/a.stl": "A", "s/a.stl": "wrong", "s/b.stl": "B", "m/i.xml": "<i/>", "s/i.xml": "<wrong/>", "s/j.xml": "<j/>",
			},
			tree{
				"main.xml": `<include file="2-main.xml"/>`,
				"2-main.xml": `<compiler meshdir=""/><mesh file="a.stl"/><mesh file="b.stl"/>` +
					`<include file="i.xml"/><include file="j.xml"/>`,
				"a.stl": "A", "b.stl": "B", "i.xml": "<i/>", "j.xml": "<j/>",
			},
		},
		"an included height field looks by itself before meshdir": {
			tree{
				"m/main.xml": `<compiler meshdir="d"/><include file="s/i.xml"/>`,
				"m/s/i.xml":  `<hfield file="h.png"/>`, "m/s/h.png": "H", "m/d/h.png": "wrong",
			},
			tree{"main.xml": `<compiler meshdir=""/><include file="i.xml"/>`, "i.xml": `<hfield file="h.png"/>`, "h.png": "H"},
		},
		"an attached model has its own compiler": {
			tree{
				"m/main.xml":  `<compiler meshdir="d"/><model file="s/arm.xml"/><mesh file="a.stl"/>`,
				"m/s/arm.xml": `<mesh file="a.stl"/>`, "m/s/a.stl": "arm", "m/d/a.stl": "main",
			},
			tree{
				"main.xml": `<compiler meshdir=""/><model file="arm.xml"/><mesh file="2/a.stl"/>`,
				"arm.xml":  `<mesh file="a.stl"/>`, "a.stl": "arm", "2/a.stl": "main",
			},
		},
		"MJCF, whose visual meshes and textures may be missing": {
			tree{"m/main.xml": `<mesh file="d/a.stl"/><mesh file="d/b.stl"/><texture file="c.png"/>`, "m/d/a.stl": "A"},
			tree{"main.xml": `<mesh file="a.stl"/><mesh file="d/b.stl"/><texture file="c.png"/>`, "a.stl": "A"},
		},
		"URDF, whose visual meshes may be missing": {
			tree{"m/main.xml": `<robot><mesh filename="d/a.stl"/><mesh filename="package://r/a.dae"/>`, "m/d/a.stl": "A"},
			tree{"main.xml": `<robot><mesh filename="a.stl"/><mesh filename="package://r/a.dae"/>`, "a.stl": "A"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			sources := []string{filepath.Join(c.files.write(t), "m/main.xml"), filepath.Join(dir, "main.xml")}
			for _, source := range sources {
				must(t, CopyModel(source, dir))
				if got := readTree(t, dir); !maps.Equal(got, c.want) {
					t.Errorf("from %s\n got %q\nwant %q", source, got, c.want)
				}
			}
		})
	}
}

func TestFaultyFilesAreRefusedBeforeAnythingIsWritten(t *testing.T) {
	root := tree{
		"lost.yaml": "image: lost.pgm" + thresholds,
		"a.pgm":     picture,
		"lost.xml":  `<include file="d/part.xml"/>`, "d/part.xml": `<include file="gone.xml"/>`,
		"loop.xml":   `<include file="./loop.xml"/>`,
		"nest.xml":   `<model file="nest.xml"/>`,
		"folder.xml": `<mesh file="d"/>`,
		"huge.xml":   `<mesh file="huge.stl"/>`, "huge.stl": "",
	}.write(t)
	must(t, os.Truncate(filepath.Join(root, "huge.stl"), MaxBytes))
	for _, c := range []struct {
		copy         func(source, dir string) error
		source, want string
	}{
		{CopyMap, "none.yaml", "no such file"},
		{CopyMap, "lost.yaml", `lost.pgm": no such file`},
		{CopyMap, "a.pgm", "give the YAML file"},
		{CopyModel, "none.xml", "no such file"},
		{CopyModel, "a.pgm", "not XML"},
		{CopyModel, "lost.xml", `gone.xml": no such file`},
		{CopyModel, "loop.xml", "includes itself"},
		{CopyModel, "nest.xml", "includes itself"},
		{CopyModel, "folder.xml", "not a regular file"},
		{CopyModel, "huge.xml", "at most 512 MiB"},
	} {
		dir := t.TempDir()
		err := c.copy(filepath.Join(root, c.source), dir)
		if !usage.Is(err) || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), c.source) {
			t.Errorf("%s: got %v, want a usage error with %q", c.source, err, c.want)
		}
		if files := readTree(t, dir); len(files) > 0 {
			t.Errorf("%s: wrote %q", c.source, files)
		}
	}
}

func TestLinksInTheDirectoryAreNotWrittenThrough(t *testing.T) {
	files := tree{"main.xml": `<mesh file="l/a.stl"/><mesh file="r/a.stl"/>`, "l/a.stl": "L", "r/a.stl": "R"}
	source := filepath.Join(files.write(t), "main.xml")
	for link, target := range map[string]string{"a.stl": "a.stl", "2": "."} {
		want := tree{"a.stl": "kept"}
		outside := want.write(t)
		dir := t.TempDir()
		must(t, os.Symlink(filepath.Join(outside, target), filepath.Join(dir, link)))
		err := CopyModel(source, dir)
		if got := readTree(t, outside); !maps.Equal(got, want) || usage.Is(err) {
			t.Errorf("with the link %s, got %q outside and the error %v", link, got, err)
		}
	}
}
