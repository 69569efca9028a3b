package report

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/cli/internal/sweep"
	_ "github.com/ppotui/ppotui/envs/builtin"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
)

func TestOtherTrainersLogsAreGroupedByTheirFolders(t *testing.T) {
	for _, test := range []struct{ dirs, sources, task, want, note string }{
		{dirs: "tb/PPO_1 tb/PPO_2 tb/PPO_10 tb/SAC_1", want: "PPO x3; SAC x1"},
		{
			dirs: "Hopper-v4__ppo_2__1__1700000001 Hopper-v4__ppo_2__2__1700000002 cheetah-run-v0__ppo_2__1__1700000003",
			want: "Hopper-v4: ppo_2 x2; cheetah-run-v0: ppo_2 x1",
		},
		{dirs: "ALE/Pong-v5__ppo__1__1700000001 ALE/Pong-v5__rnd__1__1700000001", want: "Pong-v5: ppo x1; Pong-v5: rnd x1"},
		{dirs: "ppo/Ant-v4_1/PPO_1 ppo/Ant-v4_2/PPO_1 sac/Ant-v4_1/SAC_1", want: "Ant-v4: ppo/PPO x2; Ant-v4: sac/SAC x1"},
		{dirs: "PPO-MiniGrid-Empty-8x8-v0-s1 PPO-MiniGrid-Empty-8x8-v0-s2", want: "MiniGrid-Empty-8x8-v0: PPO x2"},
		{dirs: "constant_ant/0 constant_ant/1 constant_hopper/0", want: "ant: constant x2; hopper: constant x1"},
		{dirs: "maze/a/1 maze/a/2 cliff/a/1", task: "maze|cliff", want: "cliff: a x1; maze: a x2"},
		{dirs: "a_Hopper-v4_1 b_Hopper-v5_1", task: "Hopper", want: "Hopper: a x1; Hopper: b x1"},
		{dirs: "a/seed1/train a/seed2/train b/seed-1/train", want: "a x2; b x1"},
		{dirs: "seed_1/a seed_1/b seed_2/a", want: "a x2; b x1"},
		{dirs: "lr=0.1,seed=1,n=2 lr=0.1,seed=2,n=2 lr=0.2,seed=1,n=2", want: "lr=0.1,n=2 x2; lr=0.2,n=2 x1"},
		{dirs: "x_64_seed1_1 x_64_seed2_1 x_8_seed1_1", want: "x_64 x2; x_8 x1"},
		{dirs: "64/PPO_1 64/PPO_2 8/PPO_1 8/PPO_2", want: "64 x2; 8 x2"},
		{dirs: "bs_64 bs_8 clip_0.1 clip_0.2 lr_1e-3 lr_1e-4", want: "bs_64 x1; bs_8 x1; clip_0.1 x1; clip_0.2 x1; " +
			"lr_1e-3 x1; lr_1e-4 x1"},
		{dirs: "gamma/9 gamma/99", want: "9 x1; 99 x1"},
		{dirs: "a_1234 a_42", want: "a x2", note: "taken for the seed"},
		{dirs: "2024-01-05/12-30-00/a 2024-01-06/01-02-03/a b_20240105-123000 b_2024-01-05T12:30:01", want: "a x2; b x2"},
		{dirs: "Jan05_12-30-00_node-7-wide Jan05_12-31-00_node-7-wide Jan06_12-31-00_node-7-deep", want: "wide x2; deep x1"},
		{dirs: "version_0 version_1", want: "runs x2"},
		{dirs: "-a_ _b-", want: "-a_ x1; _b- x1"},
		{dirs: "Ant-v4/a_1 b_1", want: "Ant-v4: a x1; Ant-v4: b x1", note: "Taken for runs of Ant-v4"},
		{dirs: "x/a x/b y=1/c y=1/d", sources: "logs n=2=logs/x logs/y=1", want: "c x1; d x1; n=2 x2"},
		{dirs: "1/train 1/eval 2/train 2/eval", sources: "A=logs", want: "A/eval x2; A x2"},
		{dirs: "red blue green", sources: "A=logs/*re* logs/blue logs/blue/", want: "A x2; blue x1"},
	} {
		t.Run(test.dirs, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for dir := range strings.FieldsSeq(test.dirs) {
				logCurve(t, "logs/"+dir, protocol.TagReturn, 1)
			}
			o := Options{Sources: []string{"logs"}}
			if test.sources != "" {
				o.Sources = strings.Fields(test.sources)
			}
			if test.task != "" {
				o.Task = regexp.MustCompile(test.task)
			}
			got, notes := groupsOf(t, o)
			if got != test.want {
				t.Errorf("got %s\nnot %s", got, test.want)
			}
			wantNotes(t, notes, slices.DeleteFunc([]string{test.note}, func(s string) bool { return s == "" })...)
		})
	}
}

func TestOurRunsAreGroupedByTheirSettings(t *testing.T) {
	const pole = "env=CartPole-v1 "
	for _, test := range []struct {
		name    string
		runs    []string
		sources string
		want    string
		notes   []string
	}{{
		name: "what does not change learning",
		runs: []string{"seed=1", "seed=2 workers=2 num-eval-runs=3 save-interval=5 wandb-project=x device=cpu"},
		want: "Script-v0: ppotui x2",
	}, {
		name: "settings",
		runs: []string{"lr=1e-3", "lr=1e-3 seed=2", "lr=1e-4 gamma=0.5"},
		want: "Script-v0: gamma=0.99 learning-rate=0.001 x2; Script-v0: gamma=0.5 learning-rate=1e-4 x1",
	}, {
		name: "presets, over tasks",
		runs: []string{pole + "preset=tuned", pole, "env=Pendulum-v1 preset=tuned"},
		want: "CartPole-v1: tuned x1; CartPole-v1: cleanrl x1; Pendulum-v1: tuned x1",
	}, {
		name: "exp-names",
		runs: []string{"exp-name=v-1", "exp-name=v-1 seed=2", "exp-name=v-2", "exp-name=try-1", "exp-name=try-2 seed=2"},
		want: "Script-v0: v-1 x2; Script-v0: v-2 x1; Script-v0: try x2",
	}, {
		name: "conditions",
		runs: []string{pole, pole + ".sutton_barto_reward=true"},
		want: "CartPole-v1: ppotui x1; CartPole-v1 sutton_barto_reward=true: ppotui x1",
	}, {
		name: "returns against random moves, and against itself",
		runs: []string{"env=" + testenv.Nim + " self-play=true", "env=" + testenv.Nim + " self-play=false"},
		want: "Nim-v0 self-play=true: ppotui x1; Nim-v0 self-play=false: ppotui x1",
	}, {
		name: "named conditions", sources: "A=0 B=1",
		runs:  []string{pole, pole + "time-limit=7"},
		want:  "CartPole-v1: A x1; CartPole-v1: B x1",
		notes: []string{"CartPole-v1 differs in time-limit"},
	}, {
		name: "a named pool", sources: "A=.",
		runs:  []string{"lr=1e-3", "lr=1e-4"},
		want:  "Script-v0: A x2",
		notes: []string{"A on Script-v0, in learning-rate"},
	}, {
		name: "lengths that a preset goes by",
		runs: []string{
			"total-timesteps=1M num-steps=8", "total-timesteps=3M num-steps=16",
			pole + "total-timesteps=1M lr=0.1", pole + "total-timesteps=3M lr=0.2",
		},
		want: "Script-v0: total-timesteps=1M x1; Script-v0: total-timesteps=3M x1; " +
			"CartPole-v1: total-timesteps=1M x1; CartPole-v1: total-timesteps=3M x1",
	}, {
		name:  "shorter episodes in training",
		runs:  []string{"", "train-time-limit=3"},
		want:  "Script-v0: train-time-limit=off x1; Script-v0: train-time-limit=3 x1",
		notes: []string{"Training returns do not compare"},
	}, {
		name:  "a repeat",
		runs:  []string{"", "", "seed=2"},
		want:  "Script-v0: ppotui x2",
		notes: []string{"another run's settings and seed"},
	}} {
		t.Run(test.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for i, words := range test.runs {
				logOwnRun(t, fmt.Sprint(i), words)
			}
			sources := []string{"."}
			if test.sources != "" {
				sources = strings.Fields(test.sources)
			}
			got, notes := groupsOf(t, Options{Sources: sources})
			if got != test.want {
				t.Errorf("got %s\nnot %s", got, test.want)
			}
			wantNotes(t, notes, test.notes...)
		})
	}
}

func TestTheIncidentalSettingsExist(t *testing.T) {
	for _, name := range incidentalSettings {
		if settings.Find(name) == nil {
			t.Errorf("there is no setting %s", name)
		}
	}
	for _, name := range incidentalGroups {
		if !slices.ContainsFunc(settings.Groups(), func(g settings.Group) bool { return g.Name == name }) {
			t.Errorf("there is no group %s", name)
		}
	}
}

func TestStoredSweepsNameTheirVariants(t *testing.T) {
	for _, test := range []struct {
		format string
		runs   map[string]string
		want   string
	}{{
		format: "format1",
		runs: map[string]string{
			"1_hidden=8,8_sutton_barto_reward=true/seed-4":  "env=CartPole-v1 seed=4 hidden=8,8",
			"1_hidden=8,8_sutton_barto_reward=true/seed-9":  "env=CartPole-v1 seed=9 hidden=8,8",
			"2_hidden=none_sutton_barto_reward=true/seed-4": "env=CartPole-v1 seed=4 hidden=none lr=0.1",
		},
		want: "CartPole-v1: hidden=8,8 x2; CartPole-v1: hidden=none x1",
	}, {
		format: "format2",
		runs:   map[string]string{"1_fail=hidden-1/seed-1": "", "2_fail=hidden-2/seed-1": ""},
		want:   "Script-v0 fail=<hidden-1>: ppotui x1; Script-v0 fail=<hidden-2>: ppotui x1",
	}} {
		dir := t.TempDir()
		testenv.Must(t, os.CopyFS(dir, os.DirFS("../sweep/testdata/"+test.format)))
		for name, words := range test.runs {
			logOwnRun(t, dir+"/"+name, words)
			if words == "" {
				writeFile(t, dir+"/"+name+"/config.yaml", []byte("env: Script-v0\nenv-args: {fail: <hidden>}\n"))
			}
		}
		got, notes := groupsOf(t, Options{Sources: []string{dir}})
		if got != test.want {
			t.Errorf("got %s\nnot %s", got, test.want)
		}
		wantNotes(t, notes, fmt.Sprintf("has %d of 4", len(test.runs)))
	}
}

func TestASweptSizeNamesItsVariants(t *testing.T) {
	dir := t.TempDir()
	plan := sweep.NewPlan([]sweep.Variable{{Name: "minibatch_size"}}, []int64{1}, sweep.Measure{})
	for _, size := range []string{"9", "16"} {
		words := "num-envs=2 num-steps=16 minibatch-size=" + size
		plan.Add(sweep.Combination{Name: size, Values: []string{size}}, testenv.Config(t, words))
	}
	s, err := sweep.Create(plan, dir)
	testenv.Must(t, err)
	s.Close()
	logOwnRun(t, dir+"/9/seed-1", "num-envs=2 num-steps=16 num-minibatches=4")
	logOwnRun(t, dir+"/16/seed-1", "num-envs=2 num-steps=16 num-minibatches=2")
	got, _ := groupsOf(t, Options{Sources: []string{dir}})
	if got != "Script-v0: minibatch-size=9 x1; Script-v0: minibatch-size=16 x1" {
		t.Error(got)
	}
}

func TestAGamesPreprocessingMakesVariantsAndNotTasks(t *testing.T) {
	t.Chdir(t.TempDir())
	for i, rest := range []string{
		"preset: tuned\nenv-args: {frame_stack: 4, screen_size: 64}",
		"preset: cleanrl\nenv-args: {frame_stack: 4, preprocess: cleanrl}",
	} {
		dir := fmt.Sprint(i)
		logOwnRun(t, dir, "")
		writeFile(t, dir+"/config.yaml", []byte("env: gym:ALE/Pong-v5\n"+rest))
	}
	logCurve(t, "ALE/Pong-v5__ppo_atari__1__1700000001", protocol.TagReturn, 1)
	got, _ := groupsOf(t, Options{Sources: []string{"."}})
	if got != "Pong-v5: tuned x1; Pong-v5: cleanrl x1; Pong-v5: ppo_atari x1" {
		t.Error(got)
	}
}

func TestLinksAreFollowedOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	logCurve(t, "elsewhere/x", protocol.TagReturn, 1)
	logCurve(t, "logs/a_1", protocol.TagReturn, 1)
	testenv.Must(t, os.Symlink("../elsewhere/x", "logs/a_2"))
	testenv.Must(t, os.Symlink("a_1", "logs/latest"))
	testenv.Must(t, os.Symlink(".", "logs/loop"))
	if got, _ := groupsOf(t, Options{Sources: []string{"logs"}}); got != "a x2" {
		t.Error(got)
	}
}

func FuzzFolderNames(f *testing.F) {
	f.Add("Hopper-v4__ppo__1__1700000001/ant_seed3_2024-01-05/7", "x*")
	f.Fuzz(func(t *testing.T, dir, task string) {
		pattern, _ := regexp.Compile(task)
		_, folders := cutTask(strings.Split(dir, "/"), pattern)
		kept, _ := withoutSeeds(folders, 0)
		if slices.Contains(kept, "") || len(strings.Join(kept, "/")) > len(dir) {
			t.Errorf("%q became %q", dir, kept)
		}
	})
}
