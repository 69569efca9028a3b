package run

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/tfevents"
	"github.com/ppotui/ppotui/logging/tfevents/pb"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
	"github.com/ppotui/ppotui/train/rundir"
)

// tiny makes 20 updates of 64 steps, with a checkpoint at every fourth.
const tiny = "env=Hopper-v5 time-limit=12 save-interval=4 eval-interval=5 "

func fresh(t *testing.T, words string) *Run {
	t.Helper()
	r, err := New(testenv.Config(t, tiny+words), filepath.Join(t.TempDir(), "run"), nil)
	testenv.Must(t, err)
	return r
}

func resumed(t *testing.T, target, words string) *Run {
	t.Helper()
	r, err := Resume(target, testenv.Layer(words), "", nil)
	testenv.Must(t, err)
	return r
}

// finish trains a run to its end, and returns its directory.
func finish(t *testing.T, r *Run) string {
	t.Helper()
	defer r.Close()
	_, err := r.Train(t.Context(), Mode{})
	testenv.Must(t, err)
	return r.Dir()
}

// steer starts a run paused, gives it commands, and stops it. A command is an op,
// a count of updates to run, or "crash", which returns a copy of the directory as
// it then is. Other words are a set's or a path.
func steer(t *testing.T, r *Run, script ...string) (crashed string) {
	t.Helper()
	defer r.Close()
	ctx, stop := context.WithCancel(t.Context())
	var training sync.WaitGroup
	training.Go(func() {
		if _, err := r.Train(ctx, Mode{Paused: true, Linger: true}); err != nil {
			t.Error(err)
		}
	})
	defer training.Wait()
	defer stop()
	for _, line := range script {
		command, times := parseCommand(line)
		if line == "crash" {
			crashed = crashCopy(t, r)
			continue
		}
		for range times {
			testenv.Must(t, r.Do(ctx, command).Err())
		}
	}
	return crashed
}

func updates(n int) string { return strings.Repeat(".", n) }

func weights(t *testing.T, target string) []float32 {
	t.Helper()
	found, err := rundir.Load(target)
	testenv.Must(t, err)
	p, err := policy.Load(found.Checkpoint, found.Timeline.Now, cpu.New())
	testenv.Must(t, err)
	return p.Members[0].Net.Params
}

func expectSameEnd(t *testing.T, got, want string) {
	t.Helper()
	if !slices.Equal(weights(t, got), weights(t, want)) {
		t.Error("the weights differ")
	}
	for _, loader := range []string{"python", "rust"} {
		a, b := curves(t, got, loader), curves(t, want, loader)
		if tag := protocol.TagKL; len(b[tag]) == 0 || !reflect.DeepEqual(a[tag], b[tag]) {
			t.Errorf("the %s loader draws %v, want %v", loader, a[tag], b[tag])
		}
	}
}

type point struct {
	step  int64
	value float32
}

// curves reads a run by one of TensorBoard's two rules for going back in steps,
// and fails if any tag's steps do not rise.
func curves(t *testing.T, dir, loader string) map[string][]point {
	t.Helper()
	all := map[string][]point{}
	restarts := 0
	discard := func(tag string, from int64) {
		all[tag] = slices.DeleteFunc(all[tag], func(p point) bool { return p.step >= from })
	}
	paths, _ := tfevents.Files(dir)
	for _, path := range paths {
		_, err := tfevents.ScanFile(path, 0, func(event *pb.Event) {
			if tfevents.IsRestart(event) && loader == "python" {
				restarts++
				if restarts > 1 {
					for tag := range all {
						discard(tag, event.GetStep())
					}
				}
			}
			for _, v := range event.GetSummary().GetValue() {
				tag := v.GetTag()
				if loader == "rust" {
					discard(tag, event.GetStep())
				}
				if n := len(all[tag]); n > 0 && all[tag][n-1].step >= event.GetStep() {
					t.Errorf("%s goes from step %d to %d", tag, all[tag][n-1].step, event.GetStep())
				}
				all[tag] = append(all[tag], point{event.GetStep(), v.GetSimpleValue()})
			}
		})
		testenv.Must(t, err)
	}
	return all
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	testenv.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, path))
			files[path] = string(data)
		}
		return err
	}))
	return files
}

func checkpointNames(dir string) (names []string) {
	for _, c := range Checkpoints(dir) {
		if name := strings.TrimSuffix(c.Name, ".safetensors"); filepath.Base(name) != "best" {
			names = append(names, name)
		}
	}
	return names
}

func journal(dir string) string {
	var text strings.Builder
	for _, note := range readJournal(dir) {
		text.WriteString(note.Text + "\n")
	}
	return text.String()
}

func TestACrashedRunMakesItsEditsAgain(t *testing.T) {
	r := fresh(t, "eval-interval=off")
	// The last checkpoint before the crash is of update 4, between two edits at that update.
	crashed := steer(t, r, updates(4), "set gamma=0.9", "checkpoint", "set lr=0.01", "..",
		"set ent-coef=0.1 anneal-lr=false", "eval", "set lr=0.002", ".", "crash", updates(13))
	testenv.Must(t, os.Remove(filepath.Join(crashed, "checkpoints/best.safetensors")))
	expectSameEnd(t, finish(t, resumed(t, crashed, "")), r.Dir())

	t.Run("and its config repeats it", func(t *testing.T) {
		layer, err := rundir.ReadLayer(filepath.Join(crashed, rundir.ConfigFile))
		testenv.Must(t, err)
		config, err := settings.Resolve(layer)
		testenv.Must(t, err)
		again, err := New(config, t.TempDir(), nil)
		testenv.Must(t, err)
		expectSameEnd(t, finish(t, again), r.Dir())
	})
}

func TestFlagsOfAResumeBeatTheEditsThatItWouldRepeat(t *testing.T) {
	crashed := steer(t, fresh(t, "eval-interval=off"), updates(5), "set lr=0.5 total-timesteps=640", "crash")
	overridden := finish(t, resumed(t, crashed, "lr=0.00024 total-steps=1280 anneal-lr=true"))
	unedited := steer(t, fresh(t, ""), updates(4), "crash")
	expectSameEnd(t, overridden, finish(t, resumed(t, unedited, "lr=0.00024")))
}

func TestAnEditLeavesTheCheckpointBeforeItAsAWayBack(t *testing.T) {
	r := fresh(t, "")
	steer(t, r, updates(3), "checkpoint", "set lr=0.5")
	if stopped, err := Inspect(r.Dir(), false); err != nil || stopped.Status.Settings().LearningRate != 0.5 {
		t.Errorf("the stopped run has lost its edit; %v", err)
	}
	steer(t, resumed(t, r.Dir(), ""), "..", "rollback 192", updates(17))
	expectSameEnd(t, r.Dir(), finish(t, fresh(t, "")))
}

func TestWhatAResumeChangesLasts(t *testing.T) {
	r := fresh(t, "save-interval=1 keep-last=2")
	steer(t, r, ".")
	steer(t, resumed(t, r.Dir(), "keep-last=off"), "pause")
	if got := checkpointNames(finish(t, resumed(t, r.Dir(), ""))); len(got) != 21 {
		t.Errorf("the checkpoints are %v", got)
	}
}

func TestARunKilledBeforeItsFirstCheckpointStartsAgain(t *testing.T) {
	r := fresh(t, "")
	r.Close()
	expectSameEnd(t, finish(t, resumed(t, r.Dir(), "")), finish(t, fresh(t, "")))
}

func TestWhatHappensInAPauseIsMerged(t *testing.T) {
	r := fresh(t, "")
	steer(t, r, "set gamma=0.5", "eval", "eval", "..", "set gamma=0.6", "set gamma=0.7", "eval", "checkpoint", "eval")
	steer(t, resumed(t, r.Dir(), "gamma=0.8"), "eval", ".")
	for _, loader := range []string{"python", "rust"} {
		if got := curves(t, r.Dir(), loader)["hyper/gamma"]; !slices.Equal(got, []point{{0, 0.99}, {1, 0.5}, {129, 0.8}}) {
			t.Errorf("the %s loader has %v", loader, got)
		}
	}
}

func TestACorruptNewestCheckpointIsPassedOver(t *testing.T) {
	for _, damage := range []func([]byte) []byte{
		func(data []byte) []byte { return data[:len(data)/2] },
		func([]byte) []byte { return nil },
		func(data []byte) []byte {
			data[len(data)-9]++
			return data
		},
	} {
		r := fresh(t, "eval-interval=off")
		steer(t, r, updates(9))
		newest := filepath.Join(r.Dir(), "checkpoints/step-576.safetensors")
		data, err := os.ReadFile(newest)
		testenv.Must(t, err)
		testenv.Must(t, os.WriteFile(newest, damage(data), 0o600))

		expectSameEnd(t, finish(t, resumed(t, r.Dir(), "")), finish(t, fresh(t, "")))
		text := journal(r.Dir())
		if !strings.Contains(text, "step-576.safetensors is c") || !strings.Contains(text, "using step-512.safetensors") {
			t.Errorf("the journal says\n%s", text)
		}
		if _, err := os.Stat(newest + ".corrupt"); err != nil {
			t.Error(err)
		}
	}
}

func TestBadInputCostsNothingStored(t *testing.T) {
	dir := finish(t, fresh(t, ""))
	expect := func(want string, open func() (*Run, error)) {
		t.Helper()
		before := contents(t, dir)
		if _, err := open(); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if !maps.Equal(contents(t, dir), before) {
			t.Errorf("refusing with %q changed the run", want)
		}
	}
	resume := func(target, words string) func() (*Run, error) {
		return func() (*Run, error) { return Resume(filepath.Join(dir, target), testenv.Layer(words), "", nil) }
	}
	expect("already holds a run", func() (*Run, error) { return New(testenv.Config(t, ""), dir, nil) })
	expect("is of Hopper-v5, not CartPole-v1", resume("checkpoints/step-256.safetensors", "env=CartPole-v1"))
	expect("out of range", resume("", "gamma=7"))
	expect("already at step", resume("", "total-timesteps=64"))
	expect("did you mean", resume("checkpoints/step-255.safetensors", ""))
	expect("not a safetensors file", resume(rundir.ConfigFile, ""))

	holder := resumed(t, dir, "")
	expect("in use", resume("", ""))
	expect("in use", func() (*Run, error) { return New(testenv.Config(t, ""), dir, nil) })
	holder.Close()

	final := filepath.Join(dir, "checkpoints/final.safetensors")
	data, err := os.ReadFile(final)
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(final, bytes.Replace(data, []byte(`version":"1"`), []byte(`version":"9"`), 1), 0o600))
	expect("newer", resume("", ""))
}

func TestRetention(t *testing.T) {
	r := fresh(t, "save-interval=1 keep-last=3 keep-interval=8")
	steer(t, r, updates(3), "checkpoint", updates(17), "set total-timesteps=1400", "..")
	// The newest three, the one asked for, the old end, and the first of each eight updates.
	want := []string{
		"final", "step-1344", "step-1280", "step-1216", "step-1152", "step-1024", "step-512", "step-192", "step-0",
	}
	if got := checkpointNames(r.Dir()); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestRollingBackUndoesAWreck(t *testing.T) {
	r := fresh(t, "")
	steer(t, r, updates(8), "set lr=0.5", updates(6), "rollback step-512", updates(12))
	untouched := finish(t, fresh(t, ""))
	expectSameEnd(t, r.Dir(), untouched)
	for _, loader := range []string{"python", "rust"} {
		for _, p := range curves(t, r.Dir(), loader)["hyper/learning_rate"] {
			if p.value > 0.1 {
				t.Errorf("the %s loader still shows the edit", loader)
			}
		}
	}
	branch := []string{
		"branch-1/step-896",
		"branch-1/step-768",
		"branch-1/step-512",
		"branch-1/step-256",
		"branch-1/step-0",
	}
	if got := checkpointNames(r.Dir()); !slices.Equal(got[len(got)-len(branch):], branch) {
		t.Errorf("the checkpoints are %v", got)
	}
	if a, b := contents(t, r.Dir()), contents(t, untouched); a[rundir.ConfigFile] != b[rundir.ConfigFile] {
		t.Errorf("the config is\n%s", a[rundir.ConfigFile])
	}
}

func TestARollbackDropsTheRolloutGatheredAhead(t *testing.T) {
	r := fresh(t, "async=true")
	steer(t, r, updates(8), "set lr=0.5", updates(6), "rollback step-512", updates(12))
	expectSameEnd(t, r.Dir(), finish(t, fresh(t, "async=true")))
}

func TestARollbackCanBeUndone(t *testing.T) {
	r, straight := fresh(t, ""), fresh(t, "")
	steer(t, r, updates(6), "set gamma=0.9", updates(7),
		"rollback 256", "set gamma=0.5", updates(11),
		"rollback branch-1", updates(7))
	steer(t, straight, updates(6), "set gamma=0.9", updates(14))
	expectSameEnd(t, r.Dir(), straight.Dir())
	for _, name := range []string{"step-512", "branch-1/step-512", "branch-2/step-512", "branch-2/step-960"} {
		if names := checkpointNames(r.Dir()); !slices.Contains(names, name) {
			t.Errorf("%s is not among %v", name, names)
		}
	}
	got, err := Inspect(r.Dir(), true)
	testenv.Must(t, err)
	for _, e := range got.Journal {
		if e.Kind == protocol.NoteEdit && e.Superseded != (e.Changes[0].Value == "0.5") {
			t.Errorf("%q counts as undone: %v", e.Text, e.Superseded)
		}
	}
}

func TestUndoingARollbackBringsBackTheBestCheckpoint(t *testing.T) {
	dir := finish(t, fresh(t, "lr=0.01"))
	want := weights(t, filepath.Join(dir, "checkpoints/best.safetensors"))
	steer(t, resumed(t, dir, ""), "rollback 0", "eval", "rollback branch-1")
	if !slices.Equal(weights(t, filepath.Join(dir, "checkpoints/best.safetensors")), want) {
		t.Error("best is another policy")
	}
}

func TestACrashAfterARollbackStaysOnTheNewLine(t *testing.T) {
	crashed := steer(t, fresh(t, ""), updates(5), "set lr=0.5", updates(5), "rollback 256", "..", "crash")
	expectSameEnd(t, finish(t, resumed(t, crashed, "")), finish(t, fresh(t, "")))
}

func TestABadRollbackLeavesTheRunAsItWas(t *testing.T) {
	r := fresh(t, "")
	stranger := finish(t, fresh(t, "seed=2"))
	defer r.Close()
	var training sync.WaitGroup
	training.Go(func() { _, _ = r.Train(t.Context(), Mode{Paused: true}) })
	testenv.Must(t, r.Do(t.Context(), protocol.Command{Op: protocol.Step}).Err())
	foreign := filepath.Join(stranger, "checkpoints/step-768.safetensors")
	testenv.Must(t, os.Link(foreign, filepath.Join(r.Dir(), "checkpoints/step-768.safetensors")))
	for path, want := range map[string]string{
		"step-1": "did you mean step-0?",
		filepath.Join(stranger, "checkpoints/final.safetensors"): "not one of this run's",
		"768": "another run",
	} {
		reply := r.Do(t.Context(), protocol.Command{Op: protocol.Rollback, Path: path})
		if !reply.BadInput || !strings.Contains(reply.Text, want) {
			t.Errorf("%s gives %+v", path, reply)
		}
	}
	testenv.Must(t, r.Do(t.Context(), protocol.Command{Op: protocol.Continue}).Err())
	training.Wait()
	expectSameEnd(t, r.Dir(), finish(t, fresh(t, "")))
}

func TestResumingAnOlderCheckpointKeepsTheRestAsABranch(t *testing.T) {
	r := fresh(t, "")
	steer(t, r, updates(9), "set lr=0.5", updates(11))
	wreck := weights(t, r.Dir())
	older := filepath.Join(r.Dir(), "checkpoints/step-512.safetensors")
	expectSameEnd(t, finish(t, resumed(t, older, "")), finish(t, fresh(t, "")))
	if !slices.Equal(weights(t, filepath.Join(r.Dir(), "checkpoints/branch-1/final.safetensors")), wreck) {
		t.Error("the old end is lost")
	}
}

func TestAForkHasThePastAndLeavesItsSourceAlone(t *testing.T) {
	source := finish(t, fresh(t, ""))
	before := contents(t, source)
	halfway := filepath.Join(source, "checkpoints/step-512.safetensors")
	r, err := Resume(halfway, settings.Layer{}, filepath.Join(t.TempDir(), "fork"), nil)
	testenv.Must(t, err)
	expectSameEnd(t, finish(t, r), source)
	if !maps.Equal(contents(t, source), before) {
		t.Error("the source changed")
	}
}

func TestAnOlderCheckpointsEvaluationGoesToTheJournalOnly(t *testing.T) {
	r := fresh(t, "eval-interval=off")
	steer(t, r, updates(6), "eval step-256")
	got := curves(t, r.Dir(), "python")[protocol.TagEvalReturn]
	if len(got) > 0 || !strings.Contains(journal(r.Dir()), "evaluated checkpoints/step-256") {
		t.Errorf("TensorBoard has %v, and the journal\n%s", got, journal(r.Dir()))
	}
}

func TestInspectTellsHowARunEnded(t *testing.T) {
	r := fresh(t, "")
	crashed := steer(t, r, updates(9), "crash")
	extending := steer(t, resumed(t, finish(t, fresh(t, "")), "total-timesteps=1M"), ".", "crash")
	for dir, want := range map[string]struct {
		state protocol.State
		step  int64
	}{
		r.Dir():                 {protocol.Stopped, 576},
		crashed:                 {protocol.Crashed, 512},
		extending:               {protocol.Crashed, 1280},
		finish(t, fresh(t, "")): {protocol.Finished, 1280},
	} {
		before := contents(t, dir)
		got, err := Inspect(dir, true)
		testenv.Must(t, err)
		curveEnd := got.Curves[protocol.TagKL].LastStep()
		untouched := maps.Equal(contents(t, dir), before)
		if got.Status.State != want.state || got.Status.Step != want.step || curveEnd < want.step || !untouched {
			t.Errorf("got %+v, want %+v", got.Status, want)
		}
	}
}

// The fixture is a stopped run that was written in format 1, with a live edit and a branch.
func TestFormat1StillOpens(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	testenv.Must(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	old, err := Inspect(dir, true)
	testenv.Must(t, err)
	s := old.Status
	points := len(old.Curves[protocol.TagKL].Buckets)
	if s.State != protocol.Stopped || s.Step != 128 || s.Timeline.Now.Gamma != 0.9 || points != 2 {
		t.Errorf("got %+v", s)
	}
	config, err := rundir.ReadConfig(dir)
	if err != nil || len(config.Schedule) != 1 || config.EnvArgsText() != "frame_skip=2" {
		t.Errorf("got %+v, %v", config, err)
	}

	// The policy still scores what it did when it was saved.
	best, err := checkpoint.Read(filepath.Join(dir, "checkpoints/best.safetensors"))
	testenv.Must(t, err)
	steer(t, resumed(t, dir, ""), "eval best", "rollback branch-1", "..")
	for _, note := range readJournal(dir) {
		if note.Kind == protocol.NoteEval && note.Path != "" {
			*best.EvalReturn -= note.Metrics.Get(protocol.TagEvalReturn)
		}
	}
	if miss := *best.EvalReturn; miss < -1e-3 || miss > 1e-3 {
		t.Errorf("its return is off by %v", miss)
	}
}
