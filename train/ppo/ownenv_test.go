package ppo

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

func (h *harness) lastEvaluation() *protocol.Note {
	h.t.Helper()
	evaluations := h.notes(protocol.NoteEval)
	if len(evaluations) == 0 {
		h.t.Fatal("there was no evaluation")
	}
	return evaluations[len(evaluations)-1]
}

// awaitProgress returns when a status has told of an activity.
func (h *harness) awaitProgress(activity protocol.Activity) {
	h.t.Helper()
	tells := func(s *protocol.Status) bool { return s.Progress != nil && s.Progress.Activity == activity }
	deadline := time.Now().Add(time.Minute)
	for !slices.ContainsFunc(eventsOf[*protocol.Status](h), tells) {
		if time.Now().After(deadline) {
			h.t.Fatalf("no status says %q", activity)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestMasksHoldInEveryKindOfRun(t *testing.T) {
	for name, words := range map[string]string{
		"perceptron": "norm-obs=true",
		"memory":     withLSTM,
		"async":      "async=true" + withLSTM,
		"gorgonia":   "backend=gorgonia",
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, chores+".saves=true lr=0.03 "+words)
			h.trainToEnd() // The environment fails at a forbidden action.

			// The first policy is near uniform over 5, 4, 3, 2 and then 1 options.
			if got, most := h.curve(protocol.TagEntropy)[0], math.Log(120)/choreCount; got > 1.05*most || got < 0.7*most {
				t.Errorf("the first entropy is %v, and that of the allowed options %v", got, most)
			}
			if got := h.lastEvaluation().Metrics.Get("eval/env/success_rate"); got != 1 {
				t.Errorf("the success rate is %v", got)
			}
			h.expectSameEndFrom(name, h.saved(checkpoint.Scheduled)[3])
		})
	}
}

func TestAMaskThatAllowsNothingIsAnError(t *testing.T) {
	h := newHarness(t, chores+".stuck=true")
	if _, err := h.runWith(t.Context(), Options{}); !errorContains(err, "the action mask allows no action at step 2") {
		t.Errorf("got %v", err)
	}
}

func TestReportedStatisticsAreBounded(t *testing.T) {
	tagsWith := func(workers string) (training, evaluation []string) {
		h := newHarness(t, chores+".keys=40 workers="+workers)
		h.trainToEnd()
		h.expectOneWarning("only the first 64")
		if slices.ContainsFunc(h.curve("env/success_rate"), math.IsNaN) {
			t.Error("the success rate has gaps")
		}
		add := func(tags []string, metrics protocol.Metrics) []string {
			for _, m := range metrics {
				if strings.Contains(m.Tag, "env/key_") && m.Value == 7 && !slices.Contains(tags, m.Tag) {
					tags = append(tags, m.Tag)
				}
			}
			return tags
		}
		for _, update := range eventsOf[*protocol.Update](h) {
			training = add(training, update.Metrics)
		}
		for _, note := range h.notes(protocol.NoteEval) {
			evaluation = add(evaluation, note.Metrics)
		}
		return training, evaluation
	}
	training, evaluation := tagsWith("1")
	for _, tags := range [][]string{training, evaluation} {
		if len(tags) != policy.MostReportedStats-1 {
			t.Errorf("there are %d curves besides the success rate", len(tags))
		}
	}
	if withMore, _ := tagsWith("3"); !slices.Equal(withMore, training) {
		t.Error("the curves depend on the workers")
	}
}

func TestOpenEpisodesCountOnlyUntilOneHasEnded(t *testing.T) {
	for steps, want := range map[string]float64{"2": 2, "8": choreCount} {
		h := newHarness(t, chores+".limit=0 total-timesteps=256 num-minibatches=1 num-steps="+steps)
		h.trainToEnd()
		if got := h.curve("env/done")[0]; got != want {
			t.Errorf("after %s steps, %v chores are done", steps, got)
		}
	}
}

const endless = ".length=0 "

func TestATaskWithNoEndIsCutInEvaluationsAndHasACurve(t *testing.T) {
	for name, words := range map[string]string{"no limit": "", "huge limit": ".limit=1000000"} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, endless+".reward=2 total-timesteps=20480 num-steps=256 num-eval-runs=10 "+words)
			h.trainToEnd()
			if got := h.curve(protocol.TagStepReward); slices.Min(got) != 2 || slices.Max(got) != 2 {
				t.Errorf("the reward of a step is %v", got)
			}
			steps := 0.0
			for _, note := range h.notes(protocol.NoteEval) {
				steps += note.Metrics.Get(protocol.TagEvalCut) * note.Metrics.Get(protocol.TagEvalLength)
			}
			if !(steps >= 2000 && steps <= 20480/5) {
				t.Errorf("the evaluations took %v steps", steps)
			}
			if got := h.lastEvaluation().Text; !strings.Contains(got, "1 cut at step 1,000") {
				t.Errorf("the last evaluation says %q", got)
			}
		})
	}
}

func TestEvaluationsDoNotCutEpisodesAsLongAsTrainingHasEnded(t *testing.T) {
	// An episode that is cut scores more than a whole one, and must not stay the best.
	h := newHarness(t, ".length=1500 .reward=-1 total-timesteps=8192 num-steps=256 eval-interval=1")
	h.trainToEnd()
	if first := h.notes(protocol.NoteEval)[0].Metrics; first.Get(protocol.TagEvalReturn) != -1000 {
		t.Errorf("the first evaluation is %v", first)
	}
	last := h.lastEvaluation().Metrics
	if last.Get(protocol.TagEvalLength) != 1500 || !math.IsNaN(last.Get(protocol.TagEvalCut)) {
		t.Errorf("the last evaluation is %v", last)
	}
	if got := h.saver.bestReturn(); got != -1500 {
		t.Errorf("the best return is %v", got)
	}
}

func TestAShortRunOfLongEpisodesHasFewerEvaluations(t *testing.T) {
	h := newHarness(t, endless+".saves=false time-limit=500 total-timesteps=6144 num-steps=64")
	h.trainToEnd()
	if got := len(h.notes(protocol.NoteEval)); got != 3 {
		t.Errorf("there were %d evaluations of 1,000 steps", got)
	}
}

func TestAUsersTimeLimitIsNotCut(t *testing.T) {
	h := newHarness(t, endless+"time-limit=12000 eval-interval=off")
	h.trainToEnd()
	if got := h.lastEvaluation().Metrics.Get(protocol.TagEvalLength); got != 12000 {
		t.Errorf("the episodes have %v steps", got)
	}
}

func TestEvaluationsNeverBlockACommand(t *testing.T) {
	// No evaluation ends within the test.
	h := newHarness(t, endless+"time-limit=1000000000 eval-interval=1")
	done, err := h.steer(Options{}, func() {
		h.must(protocol.Continue)
		h.awaitProgress(protocol.Evaluating)
		h.must(protocol.Checkpoint, protocol.Pause)
		if err := h.do(protocol.Rollback, "").Err(); !errorContains(err, "unsupported") {
			t.Errorf("the rollback did not reach the store: %v", err)
		}
		h.must(protocol.Stop)
	})
	testenv.Must(t, err)
	if want := int64(mostEvaluations+1) * h.settings().BatchSize(); done.Step != want {
		t.Errorf("training went on to step %d, want %d", done.Step, want)
	}
	if got := len(h.saver.unevaluated); got != mostEvaluations+1 {
		t.Errorf("%d states are left to evaluate", got)
	}
}

func TestOneInstanceTrainsAndIsEvaluated(t *testing.T) {
	const words = chores + "num-envs=1 num-steps=64 one-instance=true norm-obs=true lr=0.03 .lock=simulator "
	train := func(more string) (*harness, []float32) {
		h := newHarness(t, words+more)
		defer h.Close()
		return h, h.trainToEnd()
	}
	h, weights := train("")
	if got := h.lastEvaluation().Metrics.Get(protocol.TagEvalReturn); got != choreCount {
		t.Errorf("the return is %v", got)
	}
	if got := len(h.notes(protocol.NoteEval)); got != usualEvaluations {
		t.Errorf("there were %d evaluations", got)
	}
	if _, again := train(""); !slices.Equal(again, weights) {
		t.Error("the run does not repeat")
	}
	if _, err := h.Policy(t.Context()); !errorContains(err, "one instance") {
		t.Errorf("playback got %v", err)
	}

	_, evaluated := train(".saves=true")
	if _, unevaluated := train(".saves=true eval-interval=off"); !slices.Equal(evaluated, unevaluated) {
		t.Error("evaluations have changed an environment that saves its state")
	}
}

func TestASlowWarmUpIsShownStoppedAndMadeAgain(t *testing.T) {
	const words = chores + "norm-obs=true "
	h := newHarness(t, words+".millis=100") // A whole warm-up would take 100 s.
	done, err := h.steer(Options{}, func() {
		h.must(protocol.Continue)
		h.awaitProgress(protocol.WarmingUp)
		h.must(protocol.Pause, protocol.Checkpoint, protocol.Continue, protocol.Stop)
	})
	if err != nil || done.State != protocol.Stopped || done.Step != 0 {
		t.Fatalf("got %+v, %v", done, err)
	}

	quick := newHarness(t, words)
	quick.trainToEnd()
	cold := h.saved(checkpoint.Scheduled)[0]
	cold.Timeline = quick.saved(checkpoint.Scheduled)[0].Timeline
	quick.expectSameEndFrom("a warm-up that was cut short", cold)
}

func TestNeitherSlownessNorCommandsChangeAWarmUp(t *testing.T) {
	const words = chores + ".wears=true norm-obs=true total-timesteps=64 "
	want := newHarness(t, words).trainToEnd()
	h := newHarness(t, words+".millis=1")
	_, err := h.steer(Options{}, func() {
		for range 5 {
			h.must(protocol.Continue, protocol.Pause)
		}
		h.must(protocol.Continue)
	})
	if err != nil || !hasNote(h.notes(protocol.NoteInfo), "warming up") || !slices.Equal(h.weights(), want) {
		t.Errorf("the weights differ, or it never warmed up late: %v", err)
	}
}

func TestASecondInstanceThatFailsPointsToOne(t *testing.T) {
	_, err := New(testenv.Config(t, chores+".lock=second"), nil, nil)
	if !errorContains(err, "if there can be only one instance, use --num-envs 1") {
		t.Errorf("got %v", err)
	}
}

func TestASlowRolloutIsShownAndGivenUpAtAStop(t *testing.T) {
	// The second rollout would take 100 s.
	h := newHarness(t, chores+".millis=100 .slow_from=256 num-steps=256 workers=1 eval-interval=off")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		h.awaitProgress(protocol.Collecting)
	}()
	done, err := h.runWith(ctx, Options{})
	if err != nil || done.State != protocol.Stopped || done.Step != 4*256 {
		t.Errorf("got %+v, %v", done, err)
	}
}
