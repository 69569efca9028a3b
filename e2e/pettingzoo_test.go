//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/usage"
)

// games is the module of bridge_games.py. With no name it gives Relay, or else Rounds.
const games = "pettingzoo:bridge_games"

// gameSandbox is a bridgeSandbox with the scripted games and the example in it.
func gameSandbox(t *testing.T) {
	t.Helper()
	bridgeSandbox(t)
	for _, path := range []string{"bridge_games.py", "../examples/python/nim.py"} {
		must(t, os.WriteFile(filepath.Base(path), readFile(t, filepath.Join(scripts, path)), 0o666))
	}
}

// playedGame is what one episode of a game showed.
type playedGame struct {
	spec  envs.Spec
	notes []string
	// trace has a line for the reset and for each step. See describeOutcomes.
	trace []string
	stats []envs.Stat
}

// playGame plays an episode and closes the game, so that the next has the same process.
func playGame(options gym.Options, id, args string) (played playedGame, err error) {
	env, err := envs.MakeWith(options, id, envArgs(args)...)
	if err != nil {
		return played, err
	}
	defer env.(io.Closer).Close()
	played.spec = env.Spec()
	played.notes = env.(envs.Noter).Notes()
	out, actions := played.spec.NewOutcomes(), scriptedActions(played.spec)
	playing := len(out)
	for err = env.Reset(42, out); err == nil; err = env.Step(actions, out) {
		played.trace = append(played.trace, describeOutcomes(played.spec, out))
		for _, o := range out {
			if o.Terminated || o.Truncated {
				playing--
			}
		}
		if playing <= 0 {
			played.stats, err = env.(envs.Reporter).EpisodeStats()
			break
		}
	}
	return played, err
}

// scriptedActions has each agent take 0.5, or its last option.
func scriptedActions(spec envs.Spec) []envs.Action {
	actions := spec.NewActions()
	for agent, action := range actions {
		for i := range action.Continuous {
			action.Continuous[i] = 0.5
		}
		for i, options := range spec.Of(agent).Action.Choices {
			action.Discrete[i] = options - 1
		}
	}
	return actions
}

// describeOutcomes gives each agent's reward, and what it sees if it acts next or is truncated.
// It leaves out an agent to which nothing happens.
func describeOutcomes(spec envs.Spec, out []envs.Outcome) string {
	var agents []string
	for i, o := range out {
		text := ""
		if o.Reward != 0 {
			text += fmt.Sprintf(" %+g", o.Reward)
		}
		if !o.Waiting {
			text += fmt.Sprint(" sees ", o.Obs)
		}
		if !o.Waiting && slices.Contains(o.Mask, false) {
			text += fmt.Sprint(" may ", o.Mask)
		}
		if o.Terminated {
			text += " ends"
		}
		if o.Truncated {
			text += fmt.Sprint(" is cut at ", o.Obs)
		}
		if text != "" {
			agents = append(agents, spec.Roles[i].Name+text)
		}
	}
	return strings.Join(agents, ", ")
}

func expectTrace(t *testing.T, options gym.Options, id, args string, want []string) playedGame {
	t.Helper()
	played, err := playGame(options, id, args)
	if err != nil || !slices.Equal(played.trace, want) {
		t.Errorf("%s %s gave %v after\n%s\nwant\n%s",
			id, args, err, strings.Join(played.trace, "\n"), strings.Join(want, "\n"))
	}
	return played
}

// withLine returns a trace with one line replaced.
func withLine(trace []string, index int, line string) []string {
	return slices.Replace(slices.Clone(trace), index, index+1, line)
}

func TestATurnBasedGamePaysWhatLastGives(t *testing.T) {
	usual := []string{
		"a sees [0]",
		"a +1, b +10 sees [1] may [true false]",
		"b +2, c +20 sees [2]",
		"a +30 sees [3], c +3",
		"a +4, b +40 sees [4] may [true false]",
		"a sees [5], b +5, c +50 ends",
		"a +6 is cut at [6], b +60 is cut at [6]",
	}
	// With nothing but last(), a reward shows at its agent's next turn.
	late := []string{
		"a sees [0]",
		"b +10 sees [1] may [true false]",
		"c +20 sees [2]",
		"a +31 sees [3]",
		"b +42 sees [4] may [true false]",
		"a +4 sees [5], c +53 ends",
		"a +6 is cut at [6], b +65 is cut at [6]",
	}
	for name, python := range pythons(t) {
		t.Run(name, func(t *testing.T) {
			gameSandbox(t)
			options := gym.Options{Python: python, Masks: true}
			for habit, want := range map[string][]string{
				"stale_rewards":  usual,
				"keeps_the_dead": usual,
				"only_last":      late,
				"clears_agents":  withLine(usual, 6, "a +6 is cut at [5], b +60 is cut at [4]"),
			} {
				expectTrace(t, options, games+":Rounds", "habit="+habit, want)
			}

			played := expectTrace(t, options, games+":Rounds", "max_episode_steps=9", usual)
			if !played.spec.Turns || played.spec.TimeLimit != 9 || played.spec.Sides != nil {
				t.Errorf("the spec is %+v", played.spec)
			}
			// The returns are 41, 117 and 73.
			if want := []envs.Stat{{Name: "reward_seen", Value: 77}}; !slices.Equal(played.stats, want) {
				t.Errorf("the statistics are %v, want %v", played.stats, want)
			}
		})
	}
}

var relayTrace = []string{
	"steady sees [0], early sees [0]",
	"steady +1 sees [7], early +1 sees [0.5], late sees [0]",
	"steady +2 sees [7], early +2 ends, late +2 sees [7]",
	"steady +3 is cut at [7], late +3 is cut at [7], absent ends",
}

func TestUnlikeAgentsJoinAndLeaveAParallelGame(t *testing.T) {
	for name, python := range pythons(t) {
		t.Run(name, func(t *testing.T) {
			gameSandbox(t)
			options := gym.Options{Python: python, Masks: true, FitObs: true}
			expectTrace(t, options, games, "quirk=no_flags", relayTrace)
			expectTrace(t, options, games, "quirk=masks", []string{
				"steady sees [0] may [false true false], early sees [0]",
				"steady +1 sees [7] may [false true false], early +1 sees [0.5]",
				"steady +2 sees [7] may [false true false], early +2 ends, late +2 sees [5] may [false true false]",
				relayTrace[3],
			})

			played := expectTrace(t, options, games, "", relayTrace)
			spec := played.spec
			if spec.Agents != 4 || spec.Turns || spec.StepSeconds != 0.25 || !reflect.DeepEqual(spec, spec.Of(0)) {
				t.Errorf("the spec is %+v", spec)
			}
			if got := spec.Roles[1].Action; fmt.Sprint(got) != fmt.Sprint(envs.Box(1, -1, 1)) {
				t.Errorf("early's action is %+v", got)
			}
			board := []envs.Grid{{Planes: 1, Height: 6, Width: 7, Depth: 2}}
			absent := spec.Roles[3]
			if !slices.Equal(absent.Observation.Grids(), board) || !absent.Action.Masked || spec.Action.Masked {
				t.Errorf("absent has the grids %v and the action %+v", absent.Observation.Grids(), absent.Action)
			}
			if got, want := fmt.Sprint(played.stats), "[{letters 5} {is_steady 1} {is_early 1} {is_late 1}]"; got != want {
				t.Errorf("the statistics are %s, want %s", got, want)
			}
		})
	}
}

func TestAGamesStateIsForTheCritic(t *testing.T) {
	gameSandbox(t)
	options := gym.Options{State: true, FitObs: true}
	withState := []string{
		"steady sees [0 0 -1], early sees [0 0 -1]",
		"steady +1 sees [7 1 -1], early +1 sees [0.5 1 -1], late sees [0 1 -1]",
		"steady +2 sees [7 2 -1], early +2 ends, late +2 sees [7 2 -1]",
		"steady +3 is cut at [7 3 -1], late +3 is cut at [7 3 -1], absent ends",
	}
	for _, role := range expectTrace(t, options, games, "", withState).spec.Roles {
		if space := role.Observation; space.CriticOnly != 2 || space.Layout.Unfitted != nil &&
			space.Layout.Unfitted.CriticOnly != 2 {
			t.Errorf("%s observes %+v", role.Name, space)
		}
	}
	expectTrace(t, options, games, "quirk=fragile_state", append(withState[:2:2],
		"steady +2 sees [7 1 -1], early +2 ends, late +2 sees [7 1 -1]",
		"steady +3 is cut at [7 1 -1], late +3 is cut at [7 1 -1], absent ends"))
	expectTrace(t, options, games, "quirk=no_state", relayTrace)
	notes := expectTrace(t, options, games, "quirk=picture", relayTrace).notes
	if len(notes) != 1 || !strings.Contains(notes[0], "it is a picture") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestAWrapperGoesRoundTheWholeGame(t *testing.T) {
	gameSandbox(t)
	played, err := playGame(gym.Options{Wrappers: []string{"bridge_games:Scale(2)", "bridge_games:Scale(5)"}}, games, "")
	must(t, err)
	if want := "steady +30 is cut at [7], late +30 is cut at [7], absent ends"; last(played.trace) != want {
		t.Errorf("the last step is %q, want %q", last(played.trace), want)
	}

	played, err = playGame(gym.Options{Wrappers: []string{"bridge_games:turn_based_only"}}, games, "")
	must(t, err)
	const note = "it is made by env, since parallel_env failed with AssertionError: it takes only turn-based games"
	if !played.spec.Turns || !slices.Equal(played.notes, []string{note}) {
		t.Errorf("Turns is %v, and the notes are %q", played.spec.Turns, played.notes)
	}

	_, err = playGame(gym.Options{Wrappers: []string{"gymnasium.wrappers:ClipAction"}}, games, "")
	if !usage.Is(err) || !strings.Contains(err.Error(), "is Gymnasium's, for one agent") {
		t.Errorf("a wrapper of Gymnasium's gave %v", err)
	}
}

func TestGamesShareAProcessAndAllocateNothing(t *testing.T) {
	gameSandbox(t)
	first, out := makeBridged(t, "", games, envArgs("quirk=draws")...)
	frame, err := render(first)
	if err != nil || frame.Rect.Dx() != 3 || frame.Rect.Dy() != 2 {
		t.Fatalf("rendering gave %v and %v", frame, err)
	}
	second, err := first.(interface {
		Another(seed uint32) (envs.Env, error)
	}).Another(1)
	must(t, err)
	defer second.(io.Closer).Close()

	type queuer interface{ Queue([]envs.Action) }
	actions, secondOut := first.Spec().NewActions(), second.Spec().NewOutcomes()
	allocations := testing.AllocsPerRun(10, func() {
		must(t, first.Reset(7, out))
		must(t, second.Reset(7, secondOut))
		for range 3 {
			first.(queuer).Queue(actions)
			second.(queuer).Queue(actions)
			must(t, first.Step(actions, out))
			must(t, second.Step(actions, secondOut))
		}
	})
	if allocations > 0 {
		t.Errorf("an episode makes %v allocations", allocations)
	}
	// Each draws from its own state of Python's random.
	if out[0].Obs[0] == 0 || !reflect.DeepEqual(out, secondOut) {
		t.Errorf("one seed gave %v and %v", out, secondOut)
	}
}

func TestAGameThatBreaksTheAPIIsToldHow(t *testing.T) {
	gameSandbox(t)
	for _, c := range []struct{ name, args, want string }{
		{"Rounds", "habit=stuck", "the agent c has ended, but the turn stays with it"},
		{"Rounds", "habit=revives", "the agent c came back after it was terminated"},
		{"Relay", "quirk=revives", "the agent early came back after it was terminated"},
		{"Relay", "quirk=unlisted", "the agent 'late' is not one of steady, early; possible_agents must list"},
		{"Relay", "quirk=wrong_shape", "for the agent late, the observation has the shape (2,)"},
		{"Relay", "quirk=late_masks", "the agent steady has an action_mask, but reset gave none"},
		{"Relay", "quirk=four_values", "step must return (observations, rewards, terminations, truncations, infos)"},
		{"Relay", "quirk=raises", "step raised ValueError at bridge_games.py"},
		{"Relay", "laps=2", "it takes quirk, render_mode, each as --env-arg"},
	} {
		_, err := playGame(gym.Options{Masks: true}, games+":"+c.name, c.args)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %q", c.name, c.args, err, c.want)
		}
	}
}

func TestAGameIsFoundByAnyOfItsNamesOrRefusedWithTheWayOut(t *testing.T) {
	gameSandbox(t)
	expectRefusal := func(id, want string) {
		t.Helper()
		if _, err := envs.Make(id); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", id, err, want)
		}
	}
	expectRefusal("pettingzoo:pettingzoo.classic.nim_v2", "has no PettingZoo; install it with `pip install pettingzoo`")

	// This package has the layout of PettingZoo's, and its registry.
	must(t, os.MkdirAll("pettingzoo/classic", 0o777))
	for path, source := range map[string]string{
		"pettingzoo/__init__.py": "import nim, types\n" +
			"aec_registry = {'mine/nim-v0': types.SimpleNamespace(make=nim.Nim)}",
		"pettingzoo/classic/__init__.py": "",
		"pettingzoo/classic/nim_v2.py":   "from nim import Nim as raw_env",
	} {
		must(t, os.WriteFile(path, []byte(source), 0o666))
	}
	gym.CloseIdle()
	for _, name := range []string{"pettingzoo.classic.nim_v2", "classic/nim-v2", "pettingzoo:mine/nim-v0"} {
		env, _ := makeBridged(t, "", "pettingzoo:"+name)
		if roles := env.Spec().Roles; len(roles) != 2 || roles[0].Name != "player_0" {
			t.Errorf("%s has the roles %v", name, roles)
		}
	}
	for id, want := range map[string]string{
		"pettingzoo:nim_v2":                    "did you mean pettingzoo:pettingzoo.classic.nim_v2?",
		"pettingzoo:pettingzoo.classic.nin_v1": "did you mean pettingzoo:pettingzoo.classic.nim_v2?",
		"pettingzoo:pettingzoo.classic":        "name one of the games: pettingzoo.classic.nim_v2",
		"pettingzoo:nim.py":                    "add :NAME to choose from nim.py; its environments are Nim",
		"pettingzoo:CartPole-v1":               "write gym: in place of pettingzoo:",
		"pettingzoo:catch.py:Catch":            "write gym: in place of pettingzoo:",
		"gym:nim.py:Nim":                       "write pettingzoo: in place of gym:",
		"gym:pettingzoo.classic.nim_v2":        "write pettingzoo:pettingzoo.classic.nim_v2",
	} {
		expectRefusal(id, want)
	}
}
