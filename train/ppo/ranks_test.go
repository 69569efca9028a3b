package ppo

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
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
	"github.com/ppotui/ppotui/train/mpi"
)

// world is nil unless mpirun has started the tests, as one in e2e/ does.
var world *ranks.Group

func TestMain(m *testing.M) {
	if flag.Parse(); testing.Short() { // The race detector is slow, and these two have every part.
		maps.DeleteFunc(networks, func(name, _ string) bool { return name != "everything" && name != "async" })
	}
	if launch, launched := mpi.Launched(); launched {
		joined, err := launch.Join(func(err error) { log.Print(err) })
		if err != nil {
			log.Fatal(err)
		}
		world = ranks.Join(joined)
		status := m.Run()
		joined.Leave()
		mpi.Exit(status)
	}
	m.Run()
}

// eachRank runs a body as mpirun's ranks, or else as three of its own.
func eachRank(body func(*ranks.Group)) {
	if world != nil {
		body(world)
	} else {
		testenv.Ranks(3, body)
	}
}

// leading runs a body as rank 0, while the others follow.
func leading(t *testing.T, body func(*ranks.Group)) {
	eachRank(func(group *ranks.Group) {
		if group.Rank() != 0 {
			Follow(t.Context(), group)
			return
		}
		defer Dismiss(group)
		body(group)
	})
}

// rigged is leading for a new run, with every rank's algorithm passed to rig first.
func rigged(t *testing.T, group *ranks.Group, words string, rig func(*algorithm), lead func(*harness)) {
	t.Helper()
	if group.Rank() == 0 {
		defer Dismiss(group)
		h := sharedHarness(t, words, nil, group)
		rig(h.algorithm)
		lead(h)
		return
	}
	follower := &algorithm{peers: peers{group: group}}
	defer follower.close()
	for done := follower.followOnce(); done != exitOp; done = follower.followOnce() {
		if done == startOp {
			rig(follower)
		}
	}
}

func watch(a *algorithm, after func(grads []float32, batch *device.Minibatch)) {
	a.learners[0].Backend = spy{a.learners[0].Backend, after}
}

// gathered returns every rank's values.
func gathered[T any](t *testing.T, group *ranks.Group, own []T) (all [][]T) {
	data, err := json.Marshal(own)
	for _, part := range group.Gather(data) {
		all = append(all, nil)
		err = errors.Join(err, json.Unmarshal(part, &all[len(all)-1]))
	}
	if err != nil {
		t.Error(err)
	}
	return all
}

func TestRanksHoldTheSameWeightsAtEveryStep(t *testing.T) {
	eachRank(func(group *ranks.Group) {
		var seen [][]float32
		rigged(t, group, "env=Hopper-v5 num-envs=7 lr=0.02 update-epochs=4 target-kl=0.01 total-timesteps=1120", func(own *algorithm) {
			watch(own, func([]float32, *device.Minibatch) { seen = append(seen, slices.Clone(own.learners[0].Net.Params)) })
		}, func(h *harness) {
			if h.finished(); slices.Max(h.curve("debug/kl_early_stopped")) != 1 {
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
	const oneStep = " num-envs=7 update-epochs=1 num-minibatches=3 gradient-accumulation=3 norm-adv=batch max-grad-norm=off norm-value=true "
	kinds := map[string]string{"robot": "env=Hopper-v5", "script": ".vary=true .choices=true .aim=1 .limit=11"}
	for name, words := range networks {
		kinds[name] = relay + ".recall=1 " + words
	}
	leading(t, func(group *ranks.Group) {
		for name, words := range kinds {
			for _, steps := range []string{"total-timesteps=112", "total-timesteps=448", "total-timesteps=448 async=true"} {
				alone, shared := newHarness(t, words+oneStep+steps), sharedHarness(t, words+oneStep+steps, nil, group)
				alone.finished()
				shared.finished()
				for i, l := range alone.learners {
					if apart, size := largestDifference(l.M.Host, shared.learners[i].M.Host), largestDifference(l.M.Host, make([]float32, len(l.M.Host))); !(apart < 1e-4*size) {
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
			timed, value := m.Tag == protocol.TagSPS || strings.HasSuffix(m.Tag, "_time"), got[i].Metrics.Get(m.Tag)
			if !timed && (math.IsNaN(value) != math.IsNaN(m.Value) || math.Abs(value-m.Value) > 1e-4*(1+math.Abs(m.Value))) {
				t.Errorf("%s: %s is %v at step %d, and %v in one process", name, m.Tag, value, update.Step, m.Value)
			}
		}
	}
}

func TestRanksStandardizeEachMinibatchTogether(t *testing.T) {
	eachRank(func(group *ranks.Group) {
		var seen [][]float64
		rigged(t, group, "env=Hopper-v5 num-envs=7 num-minibatches=5 update-epochs=1 total-timesteps=112", func(own *algorithm) {
			watch(own, func(_ []float32, batch *device.Minibatch) {
				var advantages []float64
				for _, row := range batch.Rows {
					advantages = append(advantages, (float64(batch.Advantages[row])-batch.Control[0].AdvantageShift)*batch.Control[0].AdvantageScale)
				}
				seen = append(seen, advantages)
			})
		}, func(h *harness) { h.finished() })
		all := gathered(t, group, seen)
		for i := range 5 {
			var whole []float64
			for _, own := range all {
				whole = append(whole, own[i]...)
			}
			if mean, std := stat.MeanStdDev(whole, nil); math.Abs(mean) > 1e-9 || math.Abs(std-1) > 1e-6 || len(whole) != 22 && len(whole) != 23 {
				t.Errorf("minibatch %d has %d advantages of %v ± %v", i, len(whole), mean, std)
			}
		}
	})
}

func TestRanksAllSkipAStepThatIsNaNOnOne(t *testing.T) {
	eachRank(func(group *ranks.Group) {
		calls := 0
		rigged(t, group, "total-timesteps=128", func(own *algorithm) {
			watch(own, func(grads []float32, _ *device.Minibatch) {
				if calls++; calls == 3 && group.Rank() == 1 {
					grads[0] = float32(math.NaN())
				}
			})
		}, func(h *harness) {
			if h.finished(); !slices.Equal(h.curve(protocol.TagSkippedSteps), []float64{1, 0}) {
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
			rigged(t, group, "save-interval=off", func(own *algorithm) {
				watch(own, func([]float32, *device.Minibatch) {
					if calls++; calls == 6 && group.Rank() == 1 {
						tt.fault(own)
					}
				})
			}, func(h *harness) {
				if _, err := h.runWith(t.Context(), Options{}); err == nil || !strings.HasPrefix(err.Error(), tt.want) || len(h.files) != 1 {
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
			follower := &algorithm{peers: peers{group: group}}
			defer follower.close()
			for done := follower.followOnce(); done != exitOp; done = follower.followOnce() {
				if done == buildOp && group.Rank() == 1 {
					makeEnvsFail(t, follower)
				}
			}
			return
		}
		defer Dismiss(group)
		h := sharedHarness(t, "save-interval=off", nil, group)
		_, err := h.runWith(t.Context(), Options{})
		if saved := h.saved(checkpoint.Stopped); !strings.HasPrefix(fmt.Sprint(err), "rank 1: "+testenv.ID) || len(saved) != 1 || saved[0].Update != 2 {
			t.Fatalf("got %v, and %d checkpoints", err, len(saved))
		}
		restored(t, h.saved(checkpoint.Stopped)[0]).finished()
	})
}

func TestRanksResumeBitForBitAndOnAnyNumber(t *testing.T) {
	leading(t, func(group *ranks.Group) {
		for name, words := range networks {
			words = relay + ".recall=1 num-envs=7 total-timesteps=448 save-interval=2 " + words
			for more, source := range map[string]*checkpoint.Checkpoint{"": nil, "async=true init-from=source kl-coef=0.5": pretrained(t, words)} {
				whole := sharedHarness(t, words+" "+more, source, group)
				want, middle := whole.finished(), whole.saved(checkpoint.Scheduled)[1]
				if !slices.Equal(restoredOn(t, middle, group).finished(), want) {
					t.Errorf("%s %s: resuming gives another run", name, more)
				}
				// The next rollout is the same on one process, so its episodes are too.
				alone := restored(t, middle)
				alone.finished()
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
		rigged(t, group, "update-epochs=1 num-minibatches=1 total-timesteps=192", func(own *algorithm) {
			watch(own, func(_ []float32, batch *device.Minibatch) { clips = append(clips, batch.Control[0].Clip) })
		}, func(h *harness) {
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
			patience, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			done, err := sharedHarness(t, "", nil, group).runWith(patience, Options{Paused: tt.paused})
			if err != nil || patience.Err() != nil || done.State != protocol.Stopped || done.Step != tt.step {
				t.Errorf("paused is %v: got %+v, %v, %v", tt.paused, done, err, patience.Err())
			}
		})
	}
}

func TestRanksNeedAnEnvironmentEach(t *testing.T) {
	leading(t, func(group *ranks.Group) {
		if _, err := New(testenv.Config(t, "num-envs=1"), nil, group); !usage.Is(err) || !strings.HasPrefix(err.Error(), "num-envs is 1") {
			t.Errorf("got %v", err)
		}
	})
}
