//go:build e2e

package e2e

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
)

// batchLane is what the trainer uses of a VectorEnv's lane.
type batchLane interface {
	envs.Env
	io.Closer
	Resize(lanes, timeLimit int) error
	Another(seed uint32) (envs.Env, error)
	Queue(actions []envs.Action)
	NextEpisode(out []envs.Outcome) (bool, error)
}

func batchID(t *testing.T, name string) string {
	t.Helper()
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	return "gym:" + filepath.Join(scripts, "bridge_batches.py:"+name)
}

// scriptedLane holds a lane to what bridge_batches.py says of it.
type scriptedLane struct {
	batchLane
	out []envs.Outcome
	// length is its episodes', and limit the time limit or 0.
	length, limit int
	episode, step int
	waiting       bool
}

func (l *scriptedLane) action() []envs.Action {
	return []envs.Action{{Discrete: []int{(l.step + 1) % 3}}}
}

func (l *scriptedLane) checkOutcome(t *testing.T) (ended bool) {
	t.Helper()
	o := l.out[0]
	obs := make([]float64, 6)
	obs[0], obs[1+l.step] = float64(l.episode), 1
	over := l.step == l.length
	truncated := (over && l.episode%2 == 1) || (l.step > 0 && l.step == l.limit)
	terminated := over && l.episode%2 == 0
	ended = terminated || truncated
	maskFits := ended || slices.Equal(o.Mask, []bool{l.step%3 != 0, l.step%3 != 1, l.step%3 != 2})
	flagsFit := o.Terminated == terminated && o.Truncated == truncated
	if !slices.Equal(o.Obs, obs) || o.Reward != float64(l.step) || !maskFits || !flagsFit {
		t.Fatalf("step %d of episode %d, of %d steps, gave %+v", l.step, l.episode, l.length, o)
	}
	return ended
}

func (l *scriptedLane) checkStats(t *testing.T) {
	t.Helper()
	want := map[string]float64{"episode": float64(l.episode), "reward_step": float64(l.step * (l.step + 1) / 2)}
	got := episodeStats(t, l.batchLane)
	if l.step == l.length {
		want["success_rate"], want["arm/reach"] = float64(1-l.episode%2), float64(l.step)
	} else if got["success_rate"] == 0 {
		delete(got, "success_rate") // It is there once any lane has had it.
	}
	if !maps.Equal(got, want) {
		t.Fatalf("step %d of episode %d has %v, want %v", l.step, l.episode, got, want)
	}
}

// advance takes a queued step, and goes on to the next episode as the trainer does.
func (l *scriptedLane) advance(t *testing.T) {
	t.Helper()
	must(t, l.Step(l.action(), l.out))
	if !l.waiting {
		l.step++
		ended := l.checkOutcome(t)
		l.checkStats(t)
		if !ended {
			return
		}
	}
	begun, err := l.NextEpisode(l.out)
	must(t, err)
	l.waiting = !begun
	if begun {
		l.episode, l.step = l.episode+1, 0
		l.checkOutcome(t)
	}
}

// checkBatch plays the first lane alone, as an evaluation does, and then all the lanes.
func checkBatch(t *testing.T, first batchLane, count, limit int) {
	t.Helper()
	alone := scriptedLane{batchLane: first, out: first.Spec().NewOutcomes(), length: 2}
	for _, steps := range []int{1, 9} {
		alone.episode, alone.step = 0, 0
		must(t, alone.Reset(1, alone.out))
		alone.checkOutcome(t)
		for range steps {
			alone.advance(t)
		}
	}

	must(t, first.Resize(count, limit))
	lanes := make([]scriptedLane, count)
	for i := range lanes {
		lanes[i] = scriptedLane{batchLane: first, out: first.Spec().NewOutcomes(), length: i%3 + 2, limit: limit}
		if i > 0 {
			other, err := first.Another(0)
			must(t, err)
			lanes[i].batchLane = other.(batchLane)
		}
		must(t, lanes[i].Reset(1, lanes[i].out))
		lanes[i].checkOutcome(t)
	}
	for range 16 {
		for i := range lanes {
			lanes[i].Queue(lanes[i].action())
		}
		for i := range lanes {
			lanes[i].advance(t)
		}
	}
	if episodes := lanes[2].episode; episodes < 3 {
		t.Errorf("the longest lane has had %d episodes", episodes)
	}
}

func TestEachAutoresetModeGivesTheSameEpisodes(t *testing.T) {
	bridgeSandbox(t)
	for _, tt := range []struct {
		pythons, name, args string
		lanes, limit        int
	}{
		{"new old", "Arrays", "mode=NextStep", 4, 0},
		{"new old", "Arrays", "mode=SameStep", 4, 0},
		{"new old", "Arrays", "mode=SameStep says=nothing", 4, 0},
		{"new old", "Arrays", "mode=Disabled", 4, 3},
		{"new", "Arrays", "mode=NextStep says=nothing", 4, 0},
		{"new", "listed", "", 4, 0},
		{"new", "fixed", "mode=NextStep", 70, 0},
		{"new", "fixed", "mode=Disabled", 70, 0},
		{"new old", "sync", "", 3, 0},
		{"new", "sync", "mode=NextStep", 3, 3},
		{"new", "sync", "mode=SameStep", 3, 3},
		{"new", "sync", "mode=Disabled", 3, 0},
		{"new old", "forked", "", 3, 0},
	} {
		for python := range strings.FieldsSeq(tt.pythons) {
			t.Run(strings.Join([]string{python, tt.name, tt.args}, " "), func(t *testing.T) {
				options := gym.Options{Python: pythons(t)[python], Masks: true}
				env, err := envs.MakeWith(options, batchID(t, tt.name), envArgs(tt.args)...)
				must(t, err)
				defer env.(io.Closer).Close()
				checkBatch(t, env.(batchLane), tt.lanes, tt.limit)
			})
		}
	}
}

func TestEachLaneHasItsOwnImage(t *testing.T) {
	bridgeSandbox(t)
	first, out := makeBridged(t, "", batchID(t, "lamps"))
	must(t, first.(batchLane).Resize(2, 0))
	second, err := first.(batchLane).Another(0)
	must(t, err)
	for number, lane := range []envs.Env{first, second} {
		must(t, lane.Reset(0, out))
		image := slices.Repeat([]uint8{uint8(number)}, 3*36*40)
		if !slices.Equal(out[0].Image, image) || !slices.Equal(out[0].Obs, []float64{7}) {
			t.Errorf("lane %d sees %v, and an image that starts with %v", number, out[0].Obs, out[0].Image[0])
		}
	}
}

func TestAVectorEnvsFirstLaneRenders(t *testing.T) {
	inEachPython(t, func(t *testing.T, python string) {
		env, _ := makeBridged(t, python, batchID(t, "sync"))
		if frame, err := render(env); err != nil || frame.Rect.Dx() != 3 {
			t.Error(err)
		}
	})
}

const briefly = " --num-steps 60 --total-timesteps 4200 --num-eval-runs 2 --eval-interval off --workers 2"

func TestAVectorEnvsWaitingStepsCountForNothing(t *testing.T) {
	bridgeSandbox(t)
	// Of 70 lanes, 24 have 20 episodes that return 3, 23 have 15 of 6, and 23 have 12 of 10.
	const episodes = 24*20 + 23*15 + 23*12
	const mean = (24*20*3 + 23*15*6 + 23*12*10) / float64(episodes)
	wanted := map[string]float64{"charts/episodic_return": mean, "env/reward_step": mean, evalReturn: 3}
	for _, flags := range []string{"", " --async --lstm-hidden-size 8 --seq-len 4"} {
		stdout := ppotui(t, "--env "+batchID(t, "fixed")+" --env-arg mode=NextStep --ui json"+briefly+flags)
		metrics := map[string]float64{}
		for _, event := range decode[line](t, stdout) {
			maps.Copy(metrics, event.Metrics)
		}
		for tag, want := range wanted {
			if !near(metrics[tag], want, 1e-6) {
				t.Errorf("with%s, %s is %v, want %v", flags, tag, metrics[tag], want)
			}
		}
	}
}

func TestAVectorEnvThatCannotDoAsAskedIsRefused(t *testing.T) {
	bridgeSandbox(t)
	for _, tt := range []struct {
		name, words string
		status      int
		want        string
	}{
		{"fixed", "mode=NextStep --num-envs 8", 2, "holds 70 environments, and not 8; give --num-envs 70"},
		{"Arrays", "mode=NextStep --env-arg num_envs=6 --num-envs 8", 2, "give --num-envs 6"},
		{"fixed", "mode=SameStep --time-limit 3", 2, "time-limit needs a VectorEnv that resets the lanes"},
		{"Arrays", "mode=Sometimes", 2, "its autoreset mode is 'Sometimes'"},
		{"sync", "mode=Disabled --wrapper gymnasium.wrappers:ClipAction", 2, "is for a single environment"},
		{"Arrays", "mode=SameStep --env-arg final=false", 1, `info has no "final_obs"`},
		{"Arrays", "mode=SameStep --env-arg final=false --env-arg says=nothing", 1, "autoreset_mode"},
		{"Sparse", "mode=SameStep", 1, "did not just reset the lane"},
		{"Sparse", "mode=Disabled", 1, `must read options["reset_mask"]`},
	} {
		expectExit(t, "--env "+batchID(t, tt.name)+briefly+" --env-arg "+tt.words, tt.status, tt.want)
	}
}

func TestNumPyCartPolesAreLearnt(t *testing.T) {
	bridgeSandbox(t)
	must(t, os.WriteFile("cartpoles.py", readFile(t, inCheckout("bench/cartpoles.py")), 0o666))
	done := train(t, "--env gym:cartpoles.py:CartPoles --env-arg num_envs=256 --num-steps 16 "+
		"--total-timesteps 200k --num-eval-runs 3 --eval-interval off")
	if got := done.Metrics[evalReturn]; got < 400 {
		t.Errorf("it returns only %v of 500", got)
	}
}

func TestAVectorEnvPutsTheCriticsKeyLast(t *testing.T) {
	env, err := envs.MakeWith(gym.Options{Python: "python", CriticObs: "episode"}, batchID(t, "sync"))
	must(t, err)
	lane := env.(batchLane)
	defer lane.Close()
	must(t, lane.Resize(1, 0))
	out := lane.Spec().NewOutcomes()
	must(t, lane.Reset(1, out))
	must(t, lane.Step([]envs.Action{{Discrete: []int{1}}}, out))
	// The step is one-hot, and the episode's number follows it.
	if want := []float64{0, 1, 0, 0, 0, 0}; lane.Spec().Observation.CriticOnly != 1 || !slices.Equal(out[0].Obs, want) {
		t.Errorf("got %+v and %v, want %v", lane.Spec().Observation, out[0].Obs, want)
	}
}
