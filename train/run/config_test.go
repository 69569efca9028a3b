package run

import (
	"image"
	"image/color"
	"image/png"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

func editConfig(t *testing.T, dir, old, edited string) {
	t.Helper()
	path := filepath.Join(dir, rundir.ConfigFile)
	config := contents(t, dir)[rundir.ConfigFile]
	if !strings.Contains(config, old) {
		t.Fatalf("%q is not in\n%s", old, config)
	}
	testenv.Must(t, os.WriteFile(path, []byte(strings.Replace(config, old, edited, 1)), 0o600))
}

// repeated trains a new run from a config file.
func repeated(t *testing.T, path string) string {
	t.Helper()
	layer, err := ReadConfig(path)
	testenv.Must(t, err)
	config, err := Resolve(layer)
	testenv.Must(t, err)
	r, err := New(config, t.TempDir(), nil)
	testenv.Must(t, err)
	return finish(t, r)
}

func stoppedAt(t *testing.T, update int, script ...string) string {
	t.Helper()
	r := fresh(t, "")
	steer(t, r, append(script, updates(update))...)
	return r.Dir()
}

func TestAResumeTakesUpEditsOfTheConfig(t *testing.T) {
	dir := stoppedAt(t, 6, "set ent-coef=0.01")
	editConfig(t, dir, "gamma: 0.99", "gamma: 0.8")
	editConfig(t, dir, "total-timesteps: 1280", "total-timesteps: 1600")
	editConfig(t, dir, "clip-coef: 0.2", "clip-coef: 0.3")
	editConfig(t, dir, "ent-coef: 0.01}\n", "ent-coef: 0.01}\n  - {step: 640, vf-coef: 2}\n")
	finish(t, resumed(t, dir, "clip-coef=0.1"))

	steered := fresh(t, "")
	steer(t, steered, "set ent-coef=0.01", updates(6),
		"set gamma=0.8 total-timesteps=1600 clip-coef=0.1", updates(4),
		"set vf-coef=2", updates(15))
	expectSameEnd(t, dir, steered.Dir())
	expectSameEnd(t, repeated(t, filepath.Join(dir, rundir.ConfigFile)), dir)
}

func TestAnEditCanBeTakenOutOfTheScheduleBeforeItIsMade(t *testing.T) {
	dir := stoppedAt(t, 2)
	editConfig(t, dir, "backend: native\n", "backend: native\nschedule:\n  - {step: 640, lr: 0.5}\n")
	steer(t, resumed(t, dir, ""), "..")
	editConfig(t, dir, "schedule:\n  - {step: 640, learning-rate: 0.5}\n", "")
	expectSameEnd(t, finish(t, resumed(t, dir, "")), finish(t, fresh(t, "")))
}

func TestEditsOfTheConfigThatCannotBeMadeAreRefusedAndKept(t *testing.T) {
	for _, c := range []struct{ old, edited, want string }{
		{"hidden: 8", "hidden: 16", "hidden cannot change"},
		{"seed: 1", "seed: 2", "--run-dir NEW"},
		{"gamma: 0.99", "gamma: 7", "out of range"},
		{"gamma: 0.99", "gama: 0.9", "did you mean gamma?"},
		{"gamma: 0.99", "gamma: [0.9", "not valid YAML"},
		{"env: Hopper-v5\n", "env: Hopper-v5\nenv-args: {frame_skip: 2}\n", "env-args cannot change"},
		{"backend: native\n", "backend: native\nschedule: [{step: 64, gamma: 0.5}]\n", "in the past"},
	} {
		dir := stoppedAt(t, 3)
		editConfig(t, dir, c.old, c.edited)
		before := contents(t, dir)
		_, err := Resume(dir, settings.Layer{}, "", nil)
		if !usage.Is(err) || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), rundir.ConfigFile) {
			t.Errorf("%q gives %v", c.edited, err)
		}
		if !maps.Equal(contents(t, dir), before) {
			t.Errorf("refusing %q changed the run", c.edited)
		}
	}
}

func TestAnEditOfALiveRunsConfigIsNotWrittenOver(t *testing.T) {
	l := startPaused(t, fresh(t, ""))
	editConfig(t, l.Dir(), "gamma: 0.99", "gamma: 0.8")
	l.do("set lr=0.1")
	editConfig(t, l.Dir(), "gamma: 0.99", "gamma: 0.7")
	l.do("set lr=0.2")
	for name, want := range map[string]string{"config.edited-1.yaml": "gamma: 0.8", "config.edited-2.yaml": "gamma: 0.7"} {
		if kept := contents(t, l.Dir())[name]; !strings.Contains(kept, want) {
			t.Errorf("%s is %q", name, kept)
		}
	}
}

func TestGoingOnFromAnEarlierCheckpointTakesUpEditsOfTheConfig(t *testing.T) {
	want := finish(t, resumed(t, stoppedAt(t, 4), "gamma=0.8"))
	for _, forkDir := range []string{"", t.TempDir()} {
		dir := stoppedAt(t, 9)
		if HasPendingEdits(dir) {
			t.Error("a config that nobody has touched has edits")
		}
		editConfig(t, dir, "gamma: 0.99", "gamma: 0.8")
		if !HasPendingEdits(dir) {
			t.Error("the edit is not noticed")
		}
		r, err := Resume(filepath.Join(dir, "checkpoints/step-256.safetensors"), settings.Layer{}, forkDir, nil)
		testenv.Must(t, err)
		expectSameEnd(t, finish(t, r), want)
	}
}

func TestAnEditThatTheDiskRefusedReachesTheConfigLater(t *testing.T) {
	l := startPaused(t, fresh(t, ""))
	unblock := blockWrites(t, filepath.Join(l.Dir(), rundir.ConfigFile))
	l.do("set gamma=0.5")
	unblock()
	eventually(t, "the config has the edit", func() bool {
		config, err := rundir.ReadConfig(l.Dir())
		return err == nil && len(config.Schedule) == 1
	})
	if !strings.Contains(journal(l.Dir()), "could not write the settings") {
		t.Errorf("the write never failed:\n%s", journal(l.Dir()))
	}
}

func TestAForkTakesANewSeedAndItsConfigRepeatsIt(t *testing.T) {
	for _, words := range []string{"", "async=true"} {
		source := finish(t, fresh(t, words))
		halfway := filepath.Join(source, "checkpoints/step-512.safetensors")
		r, err := Resume(halfway, testenv.Layer("seed=2 exp-name=fork"), t.TempDir(), nil)
		testenv.Must(t, err)
		fork := finish(t, r)
		if slices.Equal(weights(t, fork), weights(t, source)) {
			t.Errorf("%s: the seed changed nothing", words)
		}
		expectSameEnd(t, repeated(t, filepath.Join(fork, rundir.ConfigFile)), fork)
		again := finish(t, resumed(t, filepath.Join(fork, "checkpoints/step-768.safetensors"), "seed=2"))
		expectSameEnd(t, again, repeated(t, filepath.Join(fork, rundir.ConfigFile)))
	}
}

func fineTuned(t *testing.T, source string) string {
	t.Helper()
	words := "preset=cleanrl num-envs=4 num-steps=16 num-minibatches=2 total-timesteps=320 num-eval-runs=2 init-from="
	config, err := Resolve(testenv.Layer(words + source))
	testenv.Must(t, err)
	r, err := New(config, t.TempDir(), nil)
	testenv.Must(t, err)
	return finish(t, r)
}

func TestAFineTunedRunsConfigRepeatsItAfterItsSourceHasMovedOn(t *testing.T) {
	source := finish(t, fresh(t, ""))
	tuned := fineTuned(t, source)
	finish(t, resumed(t, source, "total-timesteps=2560"))
	elsewhere := filepath.Join(t.TempDir(), "copy.yaml")
	testenv.Must(t, os.WriteFile(elsewhere, []byte(contents(t, tuned)[rundir.ConfigFile]), 0o600))
	expectSameEnd(t, repeated(t, elsewhere), tuned)

	moved := filepath.Join(t.TempDir(), "moved")
	testenv.Must(t, os.Rename(tuned, moved))
	expectSameEnd(t, repeated(t, filepath.Join(moved, rundir.ConfigFile)), moved)
	layer, err := rundir.ReadLayer(elsewhere)
	testenv.Must(t, err)
	if _, err := Resolve(layer); !usage.Is(err) || !strings.Contains(err.Error(), "is gone") {
		t.Errorf("a config that has lost its source gives %v", err)
	}
}

func TestAFineTunedRunWithNoCopyOfItsSourceFindsItOrSaysSo(t *testing.T) {
	source := finish(t, fresh(t, ""))
	ofEnd, ofBest := fineTuned(t, source), fineTuned(t, filepath.Join(source, "checkpoints/best.safetensors"))
	for _, dir := range []string{ofEnd, ofBest} {
		testenv.Must(t, os.RemoveAll(filepath.Join(dir, "files")))
		config, _, _ := strings.Cut(contents(t, dir)[rundir.ConfigFile], "# The run's own copies")
		testenv.Must(t, os.WriteFile(filepath.Join(dir, rundir.ConfigFile), []byte(config), 0o600))
	}
	testenv.Must(t, os.Remove(filepath.Join(source, "checkpoints/best.safetensors")))
	finish(t, resumed(t, source, "total-timesteps=2560"))

	expectSameEnd(t, repeated(t, filepath.Join(ofEnd, rundir.ConfigFile)), ofEnd)
	layer, err := ReadConfig(filepath.Join(ofBest, rundir.ConfigFile))
	testenv.Must(t, err)
	if _, err := Resolve(layer); !usage.Is(err) || !strings.Contains(err.Error(), "is gone") {
		t.Errorf("a config whose source has been replaced gives %v", err)
	}
}

func TestAFineTunedRunIsEvaluatedAtStep0(t *testing.T) {
	source := finish(t, fresh(t, ""))
	ending := curves(t, source, "rust")[protocol.TagEvalReturn]
	got := curves(t, fineTuned(t, source), "rust")[protocol.TagEvalReturn]
	if want := (point{0, ending[len(ending)-1].value}); got[0] != want {
		t.Errorf("the first evaluation is %v, want %v", got[0], want)
	}
}

// ringMap writes a map of a round track whose lane holds the origin.
func ringMap(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	picture := image.NewGray(image.Rect(0, 0, 120, 120))
	for i := range picture.Pix {
		x, y := i%120, i/120
		if radius := math.Hypot(float64(x-60), float64(y-60)); radius > 30 && radius < 55 {
			picture.SetGray(x, y, color.Gray{Y: 254})
		}
	}
	file, err := os.Create(filepath.Join(dir, "ring.png"))
	testenv.Must(t, err)
	defer file.Close()
	testenv.Must(t, png.Encode(file, picture))
	yaml := "image: ring.png\nresolution: 0.1\norigin: [-1.8, -6, 0]\n" +
		"negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "ring.yaml"), []byte(yaml), 0o600))
	return filepath.Join(dir, "ring.yaml")
}

func TestARunHoldsItsMap(t *testing.T) {
	path := ringMap(t)
	words := "env=Racing-v0 .map=" + path
	unbroken := finish(t, fresh(t, words))
	r := fresh(t, words)
	steer(t, r, updates(6))
	testenv.Must(t, os.RemoveAll(filepath.Dir(path)))

	fork, err := Resume(r.Dir(), settings.Layer{}, t.TempDir(), nil)
	testenv.Must(t, err)
	forked := finish(t, fork)
	l := startPaused(t, resumed(t, r.Dir(), ""))
	moved := filepath.Join(t.TempDir(), "moved")
	testenv.Must(t, os.Rename(r.Dir(), moved))
	l.do("eval", "eval step-0", updates(14))
	testenv.Must(t, l.stop())
	for _, dir := range []string{moved, forked, repeated(t, filepath.Join(moved, rundir.ConfigFile))} {
		expectSameEnd(t, dir, unbroken)
	}
	fineTuned(t, moved)
}

func TestAResumeSpeaksOfAMapThatHasChanged(t *testing.T) {
	path := ringMap(t)
	r := fresh(t, "env=Racing-v0 .map="+path)
	steer(t, r, ".")
	steer(t, resumed(t, r.Dir(), ".map="+path), ".")
	if text := journal(r.Dir()); strings.Contains(text, "has changed") {
		t.Errorf("with the map as it was, the journal says\n%s", text)
	}
	wider := strings.Replace(contents(t, filepath.Dir(path))["ring.yaml"], "resolution: 0.1", "resolution: 0.11", 1)
	testenv.Must(t, os.WriteFile(path, []byte(wider), 0o600))
	_, err := Resume(r.Dir(), testenv.Layer(".map="+path), "", nil)
	if !usage.Is(err) || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("asking for it gives %v", err)
	}
	steer(t, resumed(t, r.Dir(), ""), ".")
	if text := journal(r.Dir()); !strings.Contains(text, "goes on with its own copy") {
		t.Errorf("the journal says\n%s", text)
	}
}

func TestOnlyAStoredRunReadsItsMapLiterally(t *testing.T) {
	dir := finish(t, fresh(t, "env=Racing-v0 total-timesteps=64 .map="+ringMap(t)))
	reading := func() string {
		config, err := rundir.ReadConfig(dir)
		testenv.Must(t, err)
		return config.EnvArg("map_reading")
	}
	if got := reading(); got != "auto" {
		t.Errorf("a new run's reading is %q", got)
	}
	editConfig(t, dir, "  map_reading: auto\n", "")
	if got := reading(); got != "literal" {
		t.Errorf("the reading of a run that names none is %q", got)
	}
}

// expectNoLeak fails if a credential is in any file of a run but the owner's.
func expectNoLeak(t *testing.T, dir, credential string) {
	t.Helper()
	for name, text := range contents(t, dir) {
		if strings.Contains(text, credential) != (name == secret.File) {
			t.Errorf("%s holds the credential: %v", name, name != secret.File)
		}
	}
	if stat, err := os.Stat(filepath.Join(dir, secret.File)); err != nil || stat.Mode().Perm() != fs.FileMode(0o600) {
		t.Errorf("got %v, %v", stat, err)
	}
}

func TestACredentialIsOnlyWhereItsOwnerCanReadIt(t *testing.T) {
	r := fresh(t, "env=Script-v0 .api_token="+testenv.Token)
	steer(t, r, updates(6), "rollback 256", "eval")
	dir := finish(t, resumed(t, r.Dir(), ""))
	fork, err := Resume(dir, settings.Layer{}, t.TempDir(), nil)
	testenv.Must(t, err)
	for _, dir := range []string{
		dir,
		finish(t, fork),
		repeated(t, filepath.Join(dir, rundir.ConfigFile)),
		fineTuned(t, dir),
	} {
		expectNoLeak(t, dir, testenv.Token)
	}

	testenv.Must(t, os.Remove(filepath.Join(dir, secret.File)))
	for words, want := range map[string]string{
		"":                     "--env-arg api_token=VALUE",
		".api_token=wrong-one": "the token <hidden> is refused",
	} {
		if _, err := Resume(dir, testenv.Layer(words), "", nil); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	renewed := finish(t, resumed(t, dir, "total-timesteps=1600 .api_token="+testenv.RenewedToken))
	expectNoLeak(t, renewed, testenv.RenewedToken)
}

func TestAnErrorThatQuotesACredentialIsLoggedWithoutIt(t *testing.T) {
	r := fresh(t, "env=Script-v0 norm-obs=false .fail_at=40 .api_token="+testenv.Token)
	done, err := r.Train(t.Context(), Mode{})
	r.Close()
	if err == nil || strings.Contains(err.Error()+done.Error, testenv.Token) ||
		!strings.Contains(journal(r.Dir()), "with the token <hidden>") {
		t.Errorf("got %v, and the journal\n%s", err, journal(r.Dir()))
	}
	expectNoLeak(t, r.Dir(), testenv.Token)
}
