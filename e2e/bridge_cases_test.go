//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/usage"
)

// bridgeCase is an environment of bridge_cases.py. Its wrappers are from there too, unless
// they name a module.
type bridgeCase struct {
	name, args string
	wrappers   []string
}

func (c bridgeCase) make(t *testing.T, python string) (envs.Env, error) {
	t.Helper()
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	file := filepath.Join(scripts, "bridge_cases.py")
	options := gym.Options{Python: python, Masks: true}
	for _, wrapper := range c.wrappers {
		if strings.HasPrefix(wrapper, ":") {
			wrapper = file + wrapper
		}
		options.Wrappers = append(options.Wrappers, wrapper)
	}
	return envs.MakeWith(options, "gym:"+file+":"+c.name, envArgs(c.args)...)
}

// play makes the environment, and shows each outcome of one episode to a function. It closes the
// environment, so that the next has the same process.
func (c bridgeCase) play(t *testing.T, python string, see func(env envs.Env, o *envs.Outcome)) error {
	t.Helper()
	env, err := c.make(t, python)
	if err != nil {
		return err
	}
	defer env.(io.Closer).Close()
	return playEpisode(env, see)
}

func playEpisode(env envs.Env, see func(env envs.Env, o *envs.Outcome)) error {
	out := env.Spec().NewOutcomes()
	err := env.Reset(42, out)
	for step := 0; err == nil; step++ {
		see(env, &out[0])
		if out[0].Terminated || out[0].Truncated || (step > 0 && step == env.Spec().TimeLimit) {
			break
		}
		err = env.Step(env.Spec().NewActions(), out)
	}
	return err
}

func inEachPython(t *testing.T, test func(t *testing.T, python string)) {
	t.Helper()
	for name, python := range pythons(t) {
		t.Run(name, func(t *testing.T) {
			bridgeSandbox(t)
			test(t, python)
		})
	}
}

func TestMasksComeFromEachSource(t *testing.T) {
	const masks, want = " masks=[[1,0,1],[false,true,true]]", "101 011 111 "
	const flatten, dropped = "gymnasium.wrappers:FlattenObservation", "   Fewer changes the action space"
	asDigits := strings.NewReplacer("true", "1", "false", "0", " ", "", "[", "", "]", " ")
	inEachPython(t, func(t *testing.T, python string) {
		for _, tt := range []struct {
			args     string
			wrappers []string
			want     string
		}{
			{"source=method" + masks, nil, want},
			{"source=info" + masks, nil, want},
			{"source=obs" + masks, nil, want},
			{"source=none" + masks, nil, "   "},
			{"source=method" + masks, []string{flatten}, want},
			{"source=obs" + masks, []string{flatten}, want},
			{"source=info" + masks, []string{":Masker"}, "010 010 111 "},
			{"source=method space=multi masks=[[[1],[0,1.0]],[1,1,0]]", nil, "101 110 111 "},
			{"source=info space=dict masks=[{'c':[0,1],'a':[1]}]", nil, "101 111 "},
			{"source=method space=binary masks=[[[1,0],[0,1]]]", nil, "1001 1111 "},
			{"source=method" + masks, []string{":Fewer"}, dropped},
			{"source=info" + masks, []string{":Fewer"}, dropped},
			{"source=obs" + masks, []string{":Fewer"}, dropped},
			{"source=method masks=[[1,0]]", nil, "action_masks() has 2 entries, but the action needs 3"},
			{"source=info masks=[[1,0,2]]", nil, `info["action_mask"] holds 2; a mask has 1 where allowed`},
			{"source=info masks=[['1','0','1']]", nil, `info["action_mask"] holds '1'`},
			{"source=info masks=[None,[1,1,1]]", nil, " info has an \"action_mask\", but the first reset gave none"},
			{"source=info masks=[[1,1,1],None]", nil, `111 info["action_mask"] gave no mask in an episode`},
		} {
			var got, notes string
			err := bridgeCase{"Masked", tt.args, tt.wrappers}.play(t, python, func(env envs.Env, o *envs.Outcome) {
				got += asDigits.Replace(fmt.Sprint(o.Mask))
				notes = strings.Join(env.(interface{ Notes() []string }).Notes(), "")
			})
			got += strings.TrimPrefix(notes, "its action mask is not used, since ")
			if err != nil {
				got += err.Error()
			}
			if !strings.HasPrefix(got, tt.want) || (strings.HasSuffix(tt.want, " ") && got != tt.want) {
				t.Errorf("%s in %v: got %q, want %q", tt.args, tt.wrappers, got, tt.want)
			}
		}
	})
}

func TestOnlyTheFirstInstanceIsResetToLookForAMask(t *testing.T) {
	bridgeSandbox(t)
	for _, want := range []float64{2, 1} {
		env, err := bridgeCase{name: "Counter"}.make(t, "") // Each has a process of its own.
		must(t, err)
		t.Cleanup(func() { _ = env.(io.Closer).Close() })
		out := env.Spec().NewOutcomes()
		must(t, env.Reset(0, out))
		if resets := out[0].Obs[1]; resets != want {
			t.Errorf("it has had %v resets, want %v", resets, want)
		}
	}
}

func episodeStats(t *testing.T, env envs.Env) map[string]float64 {
	t.Helper()
	stats, err := env.(envs.Reporter).EpisodeStats()
	must(t, err)
	byName := map[string]float64{}
	for _, stat := range stats {
		byName[stat.Name] = stat.Value
	}
	return byName
}

func TestInfoBecomesStatistics(t *testing.T) {
	inEachPython(t, func(t *testing.T, python string) {
		informer := bridgeCase{name: "Informer"}
		must(t, informer.play(t, python, func(envs.Env, *envs.Outcome) {})) // This one has the probing reset.
		env, err := informer.make(t, python)
		must(t, err)
		defer env.(io.Closer).Close()
		var got []map[string]float64
		for range 2 {
			must(t, playEpisode(env, func(env envs.Env, _ *envs.Outcome) { got = append(got, episodeStats(t, env)) }))
		}
		must(t, env.(io.Closer).Close())

		want := map[string]float64{
			"level": 7, "reward_step": 1 + 3, "speed": 3, "rewards/near": 1, "arm/0": 1, "arm/reward_grip": 4,
			"a__": 1, strings.Repeat("é", 60): 2, "success_rate": 1, "reward_goal": 10,
		}
		if got[1]["reward_step"] != 1 || !maps.Equal(got[3], want) {
			t.Errorf("the first episode has %v, and then %v", got[1], got[3])
		}
		delete(want, "success_rate") // The trainer counts both as 0.
		delete(want, "reward_goal")
		if !maps.Equal(got[7], want) {
			t.Errorf("the second episode has %v", got[7])
		}

		var flood map[string]float64
		must(t, bridgeCase{name: "Flood"}.play(t, python, func(env envs.Env, _ *envs.Outcome) {
			flood = episodeStats(t, env)
		}))
		if len(flood) != 100 || flood["success_rate"] != 1 {
			t.Errorf("of a flood of keys, %v are kept", flood)
		}
	})
}

func TestWrappersApplyInOrderAndKeepTheTimeLimit(t *testing.T) {
	inEachPython(t, func(t *testing.T, python string) {
		for _, tt := range []struct {
			wrappers []string
			// The episode's return, the steps taken under the wrappers, and the trainer's limit.
			want [3]float64
		}{
			{[]string{":Scale(2)", ":Scale(1, plus=-.5)"}, [3]float64{4 * 1.5, 4, 4}},
			{[]string{":Scale(1, plus=-.5)", ":Scale(factor=2, on=true)"}, [3]float64{4 * 1, 4, 4}},
			{[]string{":Scale(2, on=false)", "gymnasium.wrappers.FlattenObservation"}, [3]float64{4, 4, 4}},
			{[]string{"gymnasium.wrappers:TimeLimit(max_episode_steps=2)"}, [3]float64{2, 2, 2}},
			{[]string{":Twice"}, [3]float64{2, 4, 0}},
			{[]string{":Twice", "gymnasium.wrappers.TimeLimit(3)"}, [3]float64{2, 4, 3}},
		} {
			var got [3]float64
			err := bridgeCase{"Counter-v0", "", tt.wrappers}.play(t, python, func(env envs.Env, o *envs.Outcome) {
				got = [3]float64{got[0] + o.Reward, o.Obs[0], float64(env.Spec().TimeLimit)}
				_, err := render(env)
				must(t, err)
			})
			if err != nil || got != tt.want {
				t.Errorf("%v: got %v, %v; want %v", tt.wrappers, got, err, tt.want)
			}
		}
	})
}

func TestWrappersTakeTheOldAPIAndAtari(t *testing.T) {
	bridgeSandbox(t)
	record := []string{"gymnasium.wrappers:RecordEpisodeStatistics"}
	for _, class := range []string{"Duck", "Old", "Registered-v0"} {
		env, err := envs.MakeWith(gym.Options{Wrappers: record}, "gym:"+filepath.Join(scripts, "old_api.py:"+class))
		must(t, err)
		t.Cleanup(func() { _ = env.(io.Closer).Close() })
		var end envs.Outcome
		must(t, playEpisode(env, func(_ envs.Env, o *envs.Outcome) { end = *o }))
		if !end.Truncated || !slices.Equal(end.Obs, []float64{42, 2}) || episodeStats(t, env)["episode/l"] != 2 {
			t.Errorf("%s ends with %+v", class, end)
		}
	}
	stack := []string{"gymnasium.wrappers:FrameStackObservation(stack_size=2)"}
	env, err := envs.MakeWith(gym.Options{Python: atariPython(t), Wrappers: stack}, tetris)
	must(t, err)
	defer env.(io.Closer).Close()
	if got := env.Spec().Observation.Image; got != (envs.ImageShape{Height: 84, Width: 84, Channels: 2}) {
		t.Errorf("Tetris has images of %+v", got)
	}
}

func TestAWrongWrapperIsRefusedWithItsCause(t *testing.T) {
	bridgeSandbox(t)
	for wrapper, want := range map[string]string{
		"Scale":                      "write MODULE:NAME or FILE.py:NAME",
		"scale.py":                   "write MODULE:NAME or FILE.py:NAME",
		"nothing.py:Scale":           "there is no such file",
		"no.thing:Scale":             "there is no module no",
		":Scal":                      "bridge_cases.py has no Scal; did you mean Scale?",
		":KEPT":                      "but not as a class or a function",
		":Scale":                     "argument: 'factor'; after the environment it takes factor, plus, on",
		":Scale(1, minus=2)":         "argument 'minus'",
		":Scale(1":                   "as in a Python call",
		":Scale(1)(2)":               "as in a Python call",
		":Scale(open('made', 'w'))":  "open('made', 'w') is not a literal",
		":forgetful":                 "gave None, and not an environment",
		"gymnasium.wrappers.ClipAct": "did you mean ClipAction",
	} {
		// A refusal that left the environment open would make the next fail on its lock.
		_, err := bridgeCase{"Locked", "closes=true", []string{wrapper}}.make(t, "")
		if !usage.Is(err) || !strings.Contains(err.Error(), want) || exists("made") {
			t.Errorf("%s: got %v, want %q", wrapper, err, want)
		}
	}
	must(t, bridgeCase{name: "Locked"}.play(t, "", func(envs.Env, *envs.Outcome) {}))
}

func TestOneInstanceAtATimeIsEnough(t *testing.T) {
	inEachPython(t, func(t *testing.T, python string) {
		for _, args := range []string{"closes=false", "closes=true", "closes=false"} {
			must(t, bridgeCase{name: "Locked", args: args}.play(t, python, func(env envs.Env, _ *envs.Outcome) {
				_, err := render(env)
				must(t, err)
			}))
		}
	})
}

func TestInstancesDoNotShareTheGlobalGenerators(t *testing.T) {
	const alone = `
import json, random, numpy
numpy.random.seed(42)
random.seed(42)
for step in range(4):
    print(json.dumps([numpy.random.rand(), random.random(), numpy.random.randn(), random.gauss(0, 1)]))`
	inEachPython(t, func(t *testing.T, python string) {
		t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
		id := "gym:" + filepath.Join(scripts, "bridge_cases.py:Gambler")
		first, err := gym.Make(gym.Options{Python: python}, id, nil)
		must(t, err)
		defer first.Close()
		second, err := first.Another(0)
		must(t, err)
		defer second.Close()
		for step, want := range decode[[]float64](t, output(t, python, "-c", alone)) {
			var drawn []float64
			for _, env := range []*gym.Env{first, second} {
				var outcome *gym.Outcome
				if step == 0 {
					outcome, err = env.Reset(42)
				} else {
					env.Queue(nil, []int{0})
					outcome, err = env.Await()
				}
				must(t, err)
				drawn = append(drawn, outcome.Obs[0])
				if !slices.Equal(outcome.Obs[2:], want) {
					t.Errorf("step %d drew %v, want %v", step, outcome.Obs[2:], want)
				}
			}
			if drawn[0] != drawn[1] {
				t.Errorf("constructors with one seed drew %v", drawn)
			}
		}
	})
}
