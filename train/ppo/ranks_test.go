package ppo

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/checkpoint"
)

func TestRanksHoldTheSameWeightsAtEveryStep(t *testing.T) {
	eachRank(func(group *ranks.Group) {
		var seen [][]float32
		record := func(own *algorithm, _ []float32, _ *device.Minibatch) {
			seen = append(seen, slices.Clone(own.learners[0].Net.Params))
		}
		const words = "env=Hopper-v5 num-envs=7 lr=0.02 update-epochs=4 target-kl=0.01 total-timesteps=1120 optimizer=soap"
		spyOnRanks(t, group, words, record, func(h *harness) {
			h.trainToEnd()
			if slices.Max(h.curve("debug/kl_early_stopped")) != 1 {
				t.Error("the KL never stopped an update")
			}
		})
		for rank, other := range gathered(t, group, seen) {
			if !slices.EqualFunc(other, seen, slices.Equal) || len(seen) < 20 || slices.Equal(seen[0], seen[1]) {
				t.Errorf("rank %d's %d sets of weights are not rank %d's %d", rank, len(other), group.Rank(), len(seen))
			}
		}
	})
}

func TestRanksFindOneProcesssGradientAndMetrics(t *testing.T) {
	// One step takes all the samples, which are the same however they are divided. Adam's
	// first moment is then a tenth of the gradient.
	const oneStep = " num-envs=7 update-epochs=1 num-minibatches=3 gradient-accumulation=3 " +
		"norm-adv=batch max-grad-norm=off norm-value=true "
	kinds := map[string]string{"robot": "env=Hopper-v5", "script": ".vary=true .choices=true .aim=1 .limit=11"}
	kinds["masks and reported statistics"] = chores + ".keys=1"
	for name, words := range networks {
		kinds[name] = relay + ".recall=1 " + words
	}
	asLeader(t, func(group *ranks.Group) {
		for name, words := range kinds {
			for _, steps := range []string{"total-timesteps=112", "total-timesteps=448", "total-timesteps=448 async=true"} {
				alone := newHarness(t, words+oneStep+steps)
				shared := newHarnessOn(t, words+oneStep+steps, nil, group)
				alone.trainToEnd()
				shared.trainToEnd()
				for i, l := range alone.learners {
					apart := largestDifference(l.M.Host, shared.learners[i].M.Host)
					size := largestDifference(l.M.Host, make([]float32, len(l.M.Host)))
					if !(apart < 1e-4*size) {
						t.Errorf("%s, %s: gradients of up to %v are %v apart", name, steps, size, apart)
					}
				}
				expectSameMetrics(t, name, eventsOf[*protocol.Update](shared), eventsOf[*protocol.Update](alone))
			}
		}
	})
}

func expectSameMetrics(t *testing.T, name string, got, want []*protocol.Update) {
	t.Helper()
	for i, update := range want {
		for _, m := range update.Metrics {
			if m.Tag == protocol.TagSPS || strings.HasSuffix(m.Tag, "_time") {
				continue
			}
			value := got[i].Metrics.Get(m.Tag)
			tolerance := 1e-4 * (1 + math.Abs(m.Value))
			if math.IsNaN(value) != math.IsNaN(m.Value) || math.Abs(value-m.Value) > tolerance {
				t.Errorf("%s: %s is %v at step %d, and %v in one process", name, m.Tag, value, update.Step, m.Value)
			}
		}
	}
}

func TestRanksStandardizeEachMinibatchTogether(t *testing.T) {
	eachRank(func(group *ranks.Group) {
		var seen [][]float64
		record := func(_ *algorithm, _ []float32, batch *device.Minibatch) {
			var advantages []float64
			for _, row := range batch.Rows {
				advantages = append(advantages, normalizedAdvantage(batch, row))
			}
			seen = append(seen, advantages)
		}
		const words = "env=Hopper-v5 num-envs=7 num-minibatches=5 update-epochs=1 total-timesteps=112"
		spyOnRanks(t, group, words, record, func(h *harness) { h.trainToEnd() })
		all := gathered(t, group, seen)
		for i := range 5 {
			var whole []float64
			for _, own := range all {
				whole = append(whole, own[i]...)
			}
			mean, std := stat.MeanStdDev(whole, nil)
			isAFifth := len(whole) == 22 || len(whole) == 23
			if math.Abs(mean) > 1e-9 || math.Abs(std-1) > 1e-6 || !isAFifth {
				t.Errorf("minibatch %d has %d advantages of %v ± %v", i, len(whole), mean, std)
			}
		}
	})
}

func TestRanksAllSkipAStepThatIsNaNOnOne(t *testing.T) {
	eachRank(func(group *ranks.Group) {
		calls := 0
		spoil := func(_ *algorithm, grads []float32, _ *device.Minibatch) {
			calls++
			if calls == 3 && group.Rank() == 1 {
				grads[0] = float32(math.NaN())
			}
		}
		spyOnRanks(t, group, "total-timesteps=128", spoil, func(h *harness) {
			h.trainToEnd()
			if !slices.Equal(h.curve(protocol.TagSkippedSteps), []float64{1, 0}) {
				t.Errorf("the skipped steps are %v", h.curve(protocol.TagSkippedSteps))
			}
		})
	})
}

func TestRanksReportAFaultOfOne(t *testing.T) {
	for _, tt := range []struct {
		want  string
		fault func(*algorithm)
	}{
		{"rank 1: panic: out of order", func(*algorithm) { panic("out of order") }},
		{"rank 1: its weights differ from rank 0's", func(own *algorithm) { own.learners[0].Net.Params[0]++ }},
	} {
		eachRank(func(group *ranks.Group) {
			calls := 0
			spoil := func(own *algorithm, _ []float32, _ *device.Minibatch) {
				calls++
				if calls == 6 && group.Rank() == 1 {
					tt.fault(own)
				}
			}
			spyOnRanks(t, group, "save-interval=off", spoil, func(h *harness) {
				_, err := h.runWith(t.Context(), Options{})
				if err == nil || !strings.HasPrefix(err.Error(), tt.want) || len(h.files) != 1 {
					t.Errorf("got %v and %d checkpoints, want %s and only the first", err, len(h.files), tt.want)
				}
			})
		})
	}
}

// makeEnvsFail gives one rank environments that fail in the third update.
func makeEnvsFail(t *testing.T, a *algorithm) {
	a.policy.Config.EnvArgs = testenv.Layer(".fail_at=40").EnvArgs
	where := a.placement
	a.placement = nil // It stays open.
	if err := a.buildOn(where); err != nil {
		t.Error(err)
	}
	a.placement = where
}

func TestRanksSaveTheRunWhenOneEnvironmentFails(t *testing.T) {
	eachRank(func(group *ranks.Group) {
		if group.Rank() != 0 {
			followWithHook(group, buildOp, func(follower *algorithm) {
				if group.Rank() == 1 {
					makeEnvsFail(t, follower)
				}
			})
			return
		}
		defer Dismiss(group)
		h := newHarnessOn(t, "save-interval=off", nil, group)
		_, err := h.runWith(t.Context(), Options{})
		if !strings.HasPrefix(fmt.Sprint(err), "rank 1: "+testenv.ID) {
			t.Fatalf("got %v", err)
		}
		restored(t, h.expectStoppedAt(2)).trainToEnd()
	})
}

func TestRanksResumeBitForBitAndOnAnyNumber(t *testing.T) {
	asLeader(t, func(group *ranks.Group) {
		for name, words := range networks {
			words = relay + ".recall=1 num-envs=7 total-timesteps=448 save-interval=2 " + words
			sources := map[string]*checkpoint.Checkpoint{
				"": nil,
				"async=true init-from=source kl-coef=0.5": pretrained(t, words),
			}
			for more, source := range sources {
				whole := newHarnessOn(t, words+" "+more, source, group)
				want := whole.trainToEnd()
				middle := whole.saved(checkpoint.Scheduled)[1]
				if !slices.Equal(restoredOn(t, middle, group).trainToEnd(), want) {
					t.Errorf("%s %s: resuming gives another run", name, more)
				}
				// The next rollout is the same on one process, so its episodes are too.
				alone := restored(t, middle)
				alone.trainToEnd()
				if got, want := alone.curve(protocol.TagReturn100)[0], whole.curve(protocol.TagReturn100)[2]; got != want {
					t.Errorf("%s %s: one process goes on with a return of %v, and the ranks with %v", name, more, got, want)
				}
			}
		}
	})
}

func TestRanksAllTakeAnEdit(t *testing.T) {
	eachRank(func(group *ranks.Group) {
		var clips []float64
		record := func(_ *algorithm, _ []float32, batch *device.Minibatch) { clips = append(clips, batch.Control[0].Clip) }
		spyOnRanks(t, group, "update-epochs=1 num-minibatches=1 total-timesteps=192", record, func(h *harness) {
			_, err := h.steer(Options{}, func() {
				h.must(protocol.Step)
				testenv.Must(t, h.do(protocol.Set, "clip-coef=0.5").Err())
				h.must(protocol.Checkpoint, protocol.Continue)
			})
			testenv.Must(t, err)
		})
		if !slices.Equal(clips, []float64{0.2, 0.5, 0.5}) {
			t.Errorf("rank %d clipped at %v", group.Rank(), clips)
		}
	})
}

func TestRanksStopWhenOneIsAskedTo(t *testing.T) {
	for _, tt := range []struct {
		paused bool
		step   int64
	}{{false, 64}, {true, 0}} {
		eachRank(func(group *ranks.Group) {
			if group.Rank() != 0 {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				if group.Rank() == group.Size()-1 {
					cancel()
				}
				Follow(ctx, group)
				return
			}
			defer Dismiss(group)
			deadline, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			done, err := newHarnessOn(t, "", nil, group).runWith(deadline, Options{Paused: tt.paused})
			if err != nil || deadline.Err() != nil || done.State != protocol.Stopped || done.Step != tt.step {
				t.Errorf("paused is %v: got %+v, %v, %v", tt.paused, done, err, deadline.Err())
			}
		})
	}
}

func TestRanksNeedAnEnvironmentEach(t *testing.T) {
	asLeader(t, func(group *ranks.Group) {
		_, err := New(testenv.Config(t, "num-envs=1"), nil, group)
		if !usage.Is(err) || !strings.HasPrefix(err.Error(), "num-envs is 1") {
			t.Errorf("got %v", err)
		}
	})
}
