package run

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// gate, unless it is nil, holds up the making of Gated-v0, and so each evaluation.
var gate atomic.Pointer[chan struct{}]

func init() {
	envs.Register("Gated-v0", func(*envs.Args) (envs.Env, error) {
		if closed := gate.Load(); closed != nil {
			<-*closed
		}
		return envs.Make("Hopper-v5")
	})
}

func holdEvaluations() (release func()) {
	closed := make(chan struct{})
	gate.Store(&closed)
	return func() {
		gate.Store(nil)
		close(closed)
	}
}

func best(t *testing.T, dir string) *checkpoint.Checkpoint {
	t.Helper()
	c, err := checkpoint.Read(filepath.Join(dir, "checkpoints/best.safetensors"))
	testenv.Must(t, err)
	return c
}

func TestAKillDuringEvaluationsLosesNone(t *testing.T) {
	const words = "env=Gated-v0 lr=0.05 "
	unbroken := finish(t, fresh(t, words))
	// The evaluations come after each 5 updates, and the checkpoints after each 4.
	for _, killedAt := range []int{8, 16, 20} {
		l := startPaused(t, fresh(t, words))
		release := holdEvaluations()
		l.do(updates(killedAt))
		crashed := crashCopy(t, l.Run)
		release()

		if run, err := Inspect(crashed, false); err != nil || run.Status.State != protocol.Crashed {
			t.Errorf("killed at %d, it does not call for a resume; %v", killedAt, err)
		}
		finish(t, resumed(t, crashed, ""))
		if got, want := best(t, crashed), best(t, unbroken); got.Step != want.Step || *got.EvalReturn != *want.EvalReturn {
			t.Errorf("killed at %d, the best is of step %d, want %d", killedAt, got.Step, want.Step)
		}
		for _, loader := range []string{"python", "rust"} {
			got, want := curves(t, crashed, loader)[protocol.TagEvalReturn], curves(t, unbroken, loader)[protocol.TagEvalReturn]
			if len(want) != 4 || !reflect.DeepEqual(got, want) {
				t.Errorf("killed at %d, the %s loader draws %v, want %v", killedAt, loader, got, want)
			}
		}
		if left, _ := os.ReadDir(filepath.Join(crashed, "checkpoints/unevaluated")); len(left) > 0 {
			t.Errorf("%v are left behind", left)
		}
	}
}

func TestAKillBetweenTheTwoLogsLosesNoEvaluationAndRepeatsNone(t *testing.T) {
	const words = "env=Gated-v0 lr=0.05 "
	want := curves(t, finish(t, fresh(t, words)), "python")[protocol.TagEvalReturn]
	for _, ahead := range []string{"journal.jsonl", "events.out.tfevents.*"} {
		l := startPaused(t, fresh(t, words))
		release := holdEvaluations()
		l.do(updates(8))
		crashed := crashCopy(t, l.Run)
		release()
		l.settle()
		later := crashCopy(t, l.Run)
		logs, err := filepath.Glob(filepath.Join(later, ahead))
		testenv.Must(t, err)
		for _, path := range append(logs, filepath.Join(later, "checkpoints/best.safetensors")) {
			testenv.Must(t, os.Rename(path, strings.Replace(path, later, crashed, 1)))
		}

		finish(t, resumed(t, crashed, ""))
		got := curves(t, crashed, "python")[protocol.TagEvalReturn]
		if !slices.Equal(got, want) || EvaluationAt(crashed, 320) == nil {
			t.Errorf("with %s ahead, TensorBoard has %v, want %v, and the journal\n%s", ahead, got, want, journal(crashed))
		}
	}
}

func TestAFinishedLineComesBackWithItsOwnEvaluations(t *testing.T) {
	dir := finish(t, fresh(t, ""))
	// TensorBoard's other loader cannot be made to drop a point that lies before all new ones.
	want := curves(t, dir, "python")[protocol.TagEvalReturn]
	steer(t, resumed(t, dir, ""), "rollback 256", "rollback branch-1")
	if got := curves(t, dir, "python")[protocol.TagEvalReturn]; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnEvaluationThatAStopCutsShortIsMadeOnResume(t *testing.T) {
	l := startPaused(t, fresh(t, "num-eval-runs=1M"))
	l.do(updates(7))
	testenv.Must(t, l.stop())
	got := curves(t, finish(t, resumed(t, l.Dir(), "num-eval-runs=2")), "rust")[protocol.TagEvalReturn]
	if want := curves(t, finish(t, fresh(t, "")), "rust")[protocol.TagEvalReturn]; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func score(t *testing.T, c *checkpoint.Checkpoint, episodes checkpoint.Episodes) float64 {
	t.Helper()
	p, err := policy.Load(c, c.Timeline.Now, cpu.New())
	testenv.Must(t, err)
	result, err := p.Evaluate(context.Background(), policy.EvalOptions{Episodes: episodes.Count, Seed: episodes.Seed})
	testenv.Must(t, err)
	mean, _ := result.MeanStd()
	return mean
}

func TestTheBestIsOnlyComparedOnLikeEpisodes(t *testing.T) {
	// The policy cannot matter here, and an episode pays 5 to 14 by its seed. So only
	// a comparison of unlike episodes can replace the first best.
	const words = "env=Script-v0 time-limit=auto .vary=true num-eval-runs=6"
	for _, change := range []string{
		"num-eval-runs=1",
		"num-eval-runs=2",
		"num-eval-runs=30",
		"eval-seed=1",
		"eval-seed=2",
		"num-eval-runs=1 eval-seed=3",
	} {
		r := fresh(t, words)
		steer(t, r, updates(6))
		kept := best(t, finish(t, resumed(t, r.Dir(), change)))
		if kept.Step != 320 || kept.EvalEpisodes.Count < 6 || *kept.EvalReturn != score(t, kept, kept.EvalEpisodes) {
			t.Errorf("after %s the best is %+v", change, kept.Info)
		}
	}

	// A policy that is better on the larger set of episodes still takes its place.
	for _, change := range []string{"num-eval-runs=1", "num-eval-runs=9"} {
		r := fresh(t, "env=Script-v0 .aim=1 lr=0.02 num-eval-runs=6")
		steer(t, r, "eval")
		kept := best(t, finish(t, resumed(t, r.Dir(), change)))
		if kept.Step == 0 || *kept.EvalReturn != score(t, kept, kept.EvalEpisodes) {
			t.Errorf("after %s the best is %+v", change, kept.Info)
		}
	}
}

func TestUndoingARollbackToTheBestBringsItBackAfterItWasBeaten(t *testing.T) {
	dir := finish(t, fresh(t, "env=Script-v0 .aim=1 lr=0.002 anneal-lr=false eval-interval=1"))
	// This wrecks the policy, so that the best is not the end.
	steer(t, resumed(t, dir, "total-timesteps=1920 lr=1"), updates(10))
	want := best(t, dir)
	steer(t, resumed(t, dir, ""), "rollback best")
	if beaten := best(t, finish(t, resumed(t, dir, "total-timesteps=5120 lr=0.002"))); beaten.Step <= want.Step {
		t.Fatalf("the best is still of step %d", beaten.Step)
	}
	steer(t, resumed(t, dir, ""), "rollback branch-1")
	if got := best(t, dir); got.Step != want.Step || *got.EvalReturn != *want.EvalReturn {
		t.Errorf("the best is %+v, want %+v", got.Info, want.Info)
	}
}

func TestUndoKeepsALineThatHasTheSameEditsAndOtherWeights(t *testing.T) {
	// Without its state an environment starts fresh episodes, so the second line differs.
	l := startPaused(t, fresh(t, "env=Script-v0 .saves=false .vary=true .aim=1"))
	l.do(updates(13))
	first := weights(t, filepath.Join(l.Dir(), "checkpoints/step-512.safetensors"))
	l.do("rollback 256", updates(4))
	second := weights(t, l.Dir())
	l.do("rollback branch-1")
	for name, want := range map[string][]float32{"step-512": first, "branch-2/step-512": second} {
		got := weights(t, filepath.Join(l.Dir(), "checkpoints", name+".safetensors"))
		if slices.Equal(first, second) || !slices.Equal(got, want) {
			t.Errorf("%s is of the other line", name)
		}
	}
}

func TestACheckpointOfAStoppedRunOutlastsRetention(t *testing.T) {
	r := fresh(t, "save-interval=1 keep-last=2")
	steer(t, r, updates(3))
	_, err := KeepNewest(r.Dir())
	testenv.Must(t, err)
	if names := checkpointNames(finish(t, resumed(t, r.Dir(), ""))); !slices.Contains(names, "step-192") {
		t.Errorf("the checkpoints are %v", names)
	}
}
