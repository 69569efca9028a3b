package ppo

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/checkpoint"
)

const hopper = "env=Hopper-v5 time-limit=20 num-envs=5 recompute-adv=true "

func TestOnlyTheSeedChangesTheWeights(t *testing.T) {
	want := newHarness(t, hopper+"workers=1").finished()
	for _, words := range []string{"workers=2", "workers=5", "eval-interval=1 save-interval=1 log-interval=7", "eval-interval=off"} {
		if !slices.Equal(newHarness(t, hopper+words).finished(), want) {
			t.Errorf("%s changes the weights", words)
		}
	}
	if slices.Equal(newHarness(t, hopper+"seed=2").finished(), want) {
		t.Error("the seed does not change the weights")
	}

	h := newHarness(t, hopper)
	_, err := h.steer(Options{}, func() {
		h.must(protocol.Evaluate, protocol.Step, protocol.Step, protocol.Checkpoint, protocol.Evaluate, protocol.Pause)
		_, err := h.Policy(t.Context())
		testenv.Must(t, err)
		h.must(protocol.Step, protocol.Continue)
	})
	if err != nil || !slices.Equal(h.policy.Members[0].Net.Params, want) {
		t.Errorf("pausing and evaluating change the weights; %v", err)
	}
}

func TestManyEnvironmentsDoNotDependOnTheWorkersEither(t *testing.T) {
	const words = "env=CartPole-v1 num-envs=150 norm-obs=true norm-reward=true total-timesteps=4800 "
	if !slices.Equal(newHarness(t, words+"workers=1").finished(), newHarness(t, words+"workers=7").finished()) {
		t.Error("the weights differ")
	}
}

func TestEveryCheckpointResumesToTheSameEnd(t *testing.T) {
	for _, words := range []string{hopper, "env=HalfCheetah-v5 time-limit=20", "env=CartPole-v1"} {
		whole := newHarness(t, words+" save-interval=3 total-timesteps=900")
		want := whole.finished()
		for _, saved := range whole.saved(checkpoint.Scheduled, checkpoint.Best) {
			h := restored(t, saved)
			if !slices.Equal(h.finished(), want) || h.rollout.Episodes.RecentReturn() != whole.rollout.Episodes.RecentReturn() {
				t.Errorf("%s: the %s checkpoint of step %d ends elsewhere", words, saved.Reason, saved.Step)
			}
		}
	}
}

func TestSPSCountsOnlyTimeSpentTraining(t *testing.T) {
	first := newHarness(t, "save-interval=10")
	first.finished()
	saved := first.saved(checkpoint.Scheduled)[1]
	saved.Trained = time.Hour

	h := restored(t, saved)
	done, err := h.runWith(t.Context(), Options{})
	testenv.Must(t, err)
	if sps := done.Metrics.Get(protocol.TagSPS); math.Abs(sps*3600/1280-1) > 0.01 {
		t.Errorf("the run's SPS is %v, want 1,280 steps in about an hour", sps)
	}
	m := eventsOf[*protocol.Update](h)[0].Metrics
	if steps := m.Get(protocol.TagSPS) * (m.Get("charts/collection_time") + m.Get("charts/learning_time")); math.Abs(steps-64) > 1e-6 {
		t.Errorf("the first update's SPS counts %v steps", steps)
	}
}

func TestStepsPast32Bits(t *testing.T) {
	first := newHarness(t, "total-timesteps=64")
	first.finished()
	saved := first.saved(checkpoint.Final)[0]
	saved.Update, saved.Step, saved.Timeline.Now.TotalTimesteps = 1<<30, 64<<30, 64<<30+128

	h := restored(t, saved)
	h.finished()
	updates := eventsOf[*protocol.Update](h)
	if len(updates) != 2 || updates[1].Step != 64<<30+128 || h.curve("charts/learning_rate")[1] <= 0 {
		t.Errorf("got %d updates, the last %+v", len(updates), updates[len(updates)-1])
	}
}

func TestAFailingWorkerEndsTheRunAfterACheckpoint(t *testing.T) {
	for fail, want := range map[string]string{"error": "the script failed", "panic": "the script panicked (at testenv.go:", "nan": "observation 1 is NaN"} {
		const words = "norm-obs=false eval-interval=off save-interval=off workers=3 "
		h := newHarness(t, words+".fail_at=40 .fail="+fail) // in the third update
		done, err := h.runWith(t.Context(), Options{})
		if err == nil || !strings.Contains(err.Error(), want) || done.State != protocol.Failed {
			t.Fatalf("%s: got %v", fail, err)
		}

		// The checkpoint is that of the last whole update: mended, the run goes on exactly.
		saved := h.saved(checkpoint.Stopped)[0]
		saved.Timeline.Now.EnvArgs = nil
		if saved.Update != 2 || !slices.Equal(restored(t, saved).finished(), newHarness(t, words).finished()) {
			t.Errorf("%s: the checkpoint of update %d does not resume exactly", fail, saved.Update)
		}
	}
}

func TestAnEnvironmentWithoutStateResumesWithFreshEpisodes(t *testing.T) {
	first := newHarness(t, ".saves=false save-interval=7")
	first.finished()
	h := restored(t, first.saved(checkpoint.Scheduled)[1])
	h.finished()
	if warnings := h.notes(protocol.NoteWarning); len(warnings) != 1 || !strings.Contains(warnings[0].Text, "fresh episodes") || slices.Max(h.curve("charts/episodic_length_max")) != 5 {
		t.Errorf("the warnings are %v", warnings)
	}
}

func TestAnEditTakesEffectAtTheNextUpdate(t *testing.T) {
	h := newHarness(t, "anneal-lr=false save-interval=off")
	_, err := h.steer(Options{}, func() {
		h.must(protocol.Step)
		if reply := h.do(protocol.Set, "lr=0.5 gamma=2"); !reply.BadInput || !strings.Contains(reply.Text, "gamma") {
			t.Errorf("a bad edit gives %+v", reply)
		}
		h.must(protocol.Step)
		testenv.Must(t, h.do(protocol.Set, "lr=0.001 update-epochs=1 minibatch-size=8").Err())
		h.must(protocol.Step, protocol.Stop)
	})
	if rates := h.curve("charts/learning_rate"); err != nil || !slices.Equal(rates, []float64{3e-4, 3e-4, 1e-3}) || h.learners[0].Steps != 4+4+8 {
		t.Errorf("got the rates %v and %d steps; %v", rates, h.learners[0].Steps, err)
	}
	if saved := h.saved(checkpoint.Stopped); len(saved) != 1 || saved[0].Update != 3 || saved[0].Timeline.Now.UpdateEpochs != 1 {
		t.Errorf("stopping saved %+v", saved)
	}
	if reply := h.do(protocol.Pause, ""); !reply.Failed {
		t.Errorf("a command after the end gives %+v", reply)
	}
}

func TestAFinishedRunCanBeExtended(t *testing.T) {
	h := newHarness(t, "total-timesteps=64")
	done, err := h.steer(Options{Linger: true}, func() {
		h.must(protocol.Step, protocol.Evaluate, protocol.Checkpoint)
		if reply := h.do(protocol.Continue, ""); !reply.BadInput {
			t.Errorf("continuing a finished run gives %+v", reply)
		}
		testenv.Must(t, h.do(protocol.Set, "total-timesteps=128").Err())
		h.must(protocol.Step, protocol.Stop)
	})
	if rates := h.curve("charts/learning_rate"); err != nil || done.State != protocol.Finished || !slices.Equal(rates, []float64{3e-4, 1.5e-4}) {
		t.Errorf("got the rates %v and %+v; %v", rates, done, err)
	}
}

func TestTheDefaultIntervals(t *testing.T) {
	h := newHarness(t, "num-envs=1 num-steps=2 update-epochs=1 total-timesteps=50k hidden=none")
	h.finished()
	updates := eventsOf[*protocol.Update](h)
	histograms := slices.DeleteFunc(slices.Clone(updates), func(u *protocol.Update) bool { return u.Histograms == nil })
	got := fmt.Sprint(len(updates), len(histograms), len(h.saved(checkpoint.Scheduled, checkpoint.Final)), len(h.notes(protocol.NoteEval)))
	// Of 25,000 updates, 499 are logged at intervals of 1, 250 each at 2 and at 4, and the
	// 4,601 that remain at 5. Histograms also come at updates 2, 4, ... 128.
	if got != "5600 108 21 10" {
		t.Errorf("points, histograms, checkpoints and evaluations: %s", got)
	}
	if _, last := h.events[len(h.events)-1].(*protocol.Done); !last {
		t.Error("done is not the last event")
	}
}

func TestTheBestCheckpointIsTheEvaluatedPolicy(t *testing.T) {
	h := newHarness(t, ".aim=1 lr=0.02 eval-interval=2")
	h.finished()
	highest := math.Inf(-1)
	for _, note := range h.notes(protocol.NoteEval) {
		highest = max(highest, note.Metrics.Get(protocol.TagEvalReturn))
	}
	bests := h.saved(checkpoint.Best)
	again := restored(t, bests[len(bests)-1])
	_, err := again.steer(Options{Linger: true}, func() { again.must(protocol.Evaluate, protocol.Stop) })
	if got := again.evaluator.latest.Metrics.Get(protocol.TagEvalReturn); err != nil || got != highest || len(bests) < 2 {
		t.Errorf("the last of %d best checkpoints scores %v, want %v; %v", len(bests), got, highest, err)
	}
}

func TestAFullDiskIsReportedAndTrainingGoesOn(t *testing.T) {
	h := newHarness(t, "")
	h.full = true
	done, err := h.runWith(t.Context(), Options{})
	if warnings := h.notes(protocol.NoteWarning); done.Step != 1280 || len(warnings) == 0 || !strings.Contains(warnings[0].Text, "no space left") {
		t.Errorf("the run ended at step %d with the warnings %v", done.Step, warnings)
	}
	if err == nil || !strings.Contains(err.Error(), "safe in elsewhere") || done.Rescued != "elsewhere" {
		t.Errorf("a run whose result could not be saved ends with %v", err)
	}
	if states := h.rescuedStates; len(states) != 2 || states[0].Step != 1280 || states[1].Reason != checkpoint.Best {
		t.Errorf("%d checkpoints were rescued, want the end and the best", len(states))
	}
}

func TestATrainerThatCanSaveNowhereKeepsItsWeights(t *testing.T) {
	h := newHarness(t, "")
	h.full, h.fullEverywhere = true, true
	done, err := h.steer(Options{}, func() {
		h.must(protocol.Step)
		for _, op := range []protocol.Op{protocol.Stop, protocol.Continue, protocol.Stop} {
			if reply := h.do(op, ""); !reply.Failed || !strings.Contains(reply.Text, "stay in the memory") {
				t.Errorf("%s gives %+v", op, reply)
			}
		}
		h.mu.Lock()
		h.full = false
		h.mu.Unlock()
		h.must(protocol.Stop)
	})
	if saved := h.saved(checkpoint.Stopped); err != nil || done.State != protocol.Stopped || len(saved) != 1 || saved[0].Step != 64 {
		t.Errorf("got %+v, %v and %d checkpoints", done, err, len(saved))
	}
}

func TestALongRunIsLoggedFromItsFirstUpdateAndWithinBounds(t *testing.T) {
	for _, total := range []string{"1280", "1M", "1e8", "1e10", "1e15"} {
		c := testenv.Config(t, "total-timesteps="+total)
		points := 0
		for update := int64(1); update <= c.Updates(); points++ {
			interval := logInterval(&c, update)
			if interval > max(1, update/pointsPerDoubling) {
				t.Fatalf("%s steps: update %d waits %d for a point", total, update, interval)
			}
			update += interval - update%interval
		}
		if points > 15_000 {
			t.Errorf("%s steps give %d points", total, points)
		}
	}

	h := newHarness(t, "total-timesteps=1e10")
	_, err := h.steer(Options{}, func() {
		h.must(protocol.Continue)
		for len(eventsOf[*protocol.Update](h)) < 20 {
			h.must(protocol.Continue)
		}
		h.must(protocol.Stop)
	})
	if updates := eventsOf[*protocol.Update](h); err != nil || updates[19].Step != 20*64 || updates[15].Histograms == nil {
		t.Errorf("the 20th point is at step %d; %v", updates[19].Step, err)
	}
}

func TestALongRunIsEvaluatedEarly(t *testing.T) {
	for total, want := range map[string]string{"3M": "", "50M": "1 2", "1e10": "1 2 4 8 16 32 64 128 256"} {
		h := newHarness(t, "num-envs=1 num-steps=1000 total-timesteps="+total)
		var millions []string
		for h.updates = 1; h.updates < h.timeline.Now.Updates()/evaluationsPerRun; h.updates++ {
			if evaluationDue(h.settings(), h.updates, 0) {
				millions = append(millions, fmt.Sprint(h.step()/1e6))
			}
		}
		if got := strings.Join(millions, " "); got != want {
			t.Errorf("%s steps are evaluated after %q million, want %q", total, got, want)
		}
	}
}
