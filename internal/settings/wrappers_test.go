package settings

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/usage"
)

// flags returns a layer of NAME=VALUE. A name that starts with a dot is an environment's argument.
func flags(assignments ...string) (layer Layer) {
	for _, text := range assignments {
		name, value, _ := strings.Cut(text, "=")
		if key, isArg := strings.CutPrefix(name, "."); isArg {
			layer.EnvArgs = append(layer.EnvArgs, envs.Arg{Key: key, Value: value})
		} else {
			layer.Values = append(layer.Values, Assignment{Name: name, Value: value})
		}
	}
	return layer
}

// inNewDir makes a new working directory with some empty files, and returns it.
func inNewDir(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	for _, name := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestWrappersAddUpWithinALayerAndAreStoredExactly(t *testing.T) {
	dir := inNewDir(t)
	for _, tt := range []struct {
		given Layer
		want  []string
	}{
		{flags(), []string{"under:Neath"}},
		{flags("wrapper=none"), nil},
		{flags("wrapper=a.b.C", "wrapper=a.b.C"), []string{"a.b.C", "a.b.C"}},
		{flags(`wrappers=[a:B(1, x="], '"), c:D]`, "wrapper=e:F"), []string{`a:B(1, x="], '")`, "c:D", "e:F"}},
		{flags("wrapper=a:B(path='c.py:D', key='goal')"), []string{"a:B(path='c.py:D', key='goal')"}},
		{
			flags("wrapper=it's, (1/w.py:W(x={'a': 'b.py:C'})", "wrapper=w.py:V"),
			[]string{dir + "/it's, (1/w.py:W(x={'a': 'b.py:C'})", dir + "/w.py:V"},
		},
	} {
		c, err := defaults().override([]Layer{flags("env=gym:CartPole-v1", "wrapper=under:Neath"), tt.given})
		if err != nil || !slices.Equal(c.Wrappers, tt.want) {
			t.Fatalf("%v: got %q, %v", tt.given, c.Wrappers, err)
		}
		asJSON, _ := json.Marshal(c)
		asSetting, _ := json.Marshal(map[string]string{Wrapper: Find(Wrapper).Get(&c)})
		for _, stored := range [][]byte{c.YAML(), asJSON, asSetting} {
			layer, err := ParseYAML("stored", stored)
			restored, restoreErr := Restore(layer)
			if err != nil || restoreErr != nil || !slices.Equal(restored.Wrappers, tt.want) {
				t.Errorf("%s came back as %q, %v, %v", stored, restored.Wrappers, err, restoreErr)
			}
		}
		if _, err := (&Timeline{Start: c, Now: c}).Resume(0, tt.given); err != nil {
			t.Errorf("%v, repeated on resume: %v", tt.given, err)
		}
		_, err = (&Timeline{Start: c, Now: c}).Resume(0, flags("wrapper=an:Other"))
		if err == nil || !strings.Contains(err.Error(), "wrapper cannot change") {
			t.Errorf("%v, changed on resume: %v", tt.given, err)
		}
	}
}

func TestBadWrappersAreRefused(t *testing.T) {
	for wrapper, want := range map[string]string{
		"Flatten":                           "is not MODULE:NAME",
		"w.py":                              "is not MODULE:NAME",
		"a:B(x=1":                           "is not MODULE:NAME",
		"dir/w:W":                           "is not MODULE:NAME",
		"a:B(x='\x1b')":                     "control characters",
		"a:B(api_key='sesame')":             "hold a credential",
		"a:B(key='8f3a9c1e77b2', password":  "hold a credential",
		"a:B('https://me:sesame@host/sim')": "hold a credential",
		"a:B":                               "use --env gym:CartPole-v1",
	} {
		_, err := Resolve(flags("env=CartPole-v1", "wrapper="+wrapper))
		if !usage.Is(err) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%s: got %v, want %s", wrapper, err, want)
		}
	}
}

func TestAWrapperInTheWorkingDirectoryPinsIt(t *testing.T) {
	dir := inNewDir(t, "mine.py", "lib/other.py")
	for wrapper, want := range map[string]string{
		"mine:W": dir, "mine.W": dir, "lib/other.py:W": dir, "mine.py:W": "", "gymnasium.wrappers:X": "",
	} {
		c, err := defaults().override([]Layer{flags("env=gym:CartPole-v1", "wrapper="+wrapper)})
		pinErr := c.pinWrappersDir()
		if err != nil || pinErr != nil || c.EnvArg("module_dir") != want {
			t.Errorf("%s: got %s, %v, %v", wrapper, c.EnvArgsText(), err, pinErr)
		}
	}
	c, _ := defaults().override([]Layer{flags("env=gym:other:Env", ".module_dir=lib", "wrapper=mine:W")})
	if err := c.pinWrappersDir(); !usage.Is(err) {
		t.Errorf("with modules in two directories: %v", err)
	}
}
