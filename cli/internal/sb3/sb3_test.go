package sb3

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/run"
)

// ownEnv is Pendulum-v1 without a state to save, as a user's simulator is.
const ownEnv = "OwnPendulum-v0"

func init() {
	envs.Register(ownEnv, func(*envs.Args) (envs.Env, error) {
		env, err := envs.Make("Pendulum-v1")
		return struct{ envs.Env }{env}, err
	})
}

// pendulumModel returns a linear policy for Pendulum-v1, from 1,000 steps in updates of 64.
func pendulumModel() *model {
	linear := []layer{{Weight: [][]float32{{1, 2, 3}}, Bias: []float32{0}}}
	return &model{
		Algorithm: "PPO",
		Steps:     1000,
		Hyperparameters: map[string]*float64{
			"n_envs": new(1.0), "n_steps": new(64.0), "batch_size": new(24.0), "learning_rate": nil,
			"gamma": new(0.9), "max_grad_norm": new(1e9), "clip_range_vf": new(0.2), "normalize_advantage": new(0.0),
		},
		Observation: []part{{Name: wholeObservation, Shape: []int{3}}},
		Action:      envs.Box(1, -2, 2),
		Activation:  "tanh",
		Actor:       linear,
		Critic:      linear,
		LogStd:      []float32{3},
	}
}

func TestHyperparametersAreCarriedOverOrNamed(t *testing.T) {
	converted, err := convert(pendulumModel(), new(normalizer), testenv.Layer("env=Pendulum-v1 gamma=0.5"))
	testenv.Must(t, err)
	config := string(converted.Config.YAML())
	for _, setting := range []string{
		"total-timesteps: 960", "num-minibatches: 3", "gamma: 0.5", "anneal-lr: true", "clip-vloss: true",
		"log-std-max: 20", "norm-obs: false", "norm-reward: false", "scale-actions: false", "one-instance: false",
	} {
		if !strings.Contains(config, "\n"+setting+"\n") {
			t.Errorf("the config lacks %q:\n%s", setting, config)
		}
	}
	notes := strings.Join(converted.Notes, "\n")
	if !strings.Contains(notes, "learning_rate is a schedule") || !strings.Contains(notes, "max_grad_norm is 1e+09") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestOnlyTheUserAsksForOneInstance(t *testing.T) {
	for flags, want := range map[string]bool{"": false, "num-envs=1": true} {
		layer := testenv.Layer("env=" + ownEnv + " " + flags)
		c, _, err := resolve(pendulumModel(), new(normalizer), layer)
		testenv.Must(t, err)
		if c.OneInstance != want {
			t.Errorf("with %q, one-instance is %v", flags, c.OneInstance)
		}
	}
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	for _, tt := range []struct {
		flags  string
		change func(*model)
		cause  string
	}{
		{"env=Hopper-v5", nil, "an array of shape [3], and the environment gives an array of shape [11]"},
		{"env=Signal-v0", nil, "agents"},
		{"env=Pendulum-v1", func(m *model) { m.Action = envs.Box(1, -1, 1) }, "the bounds -1 to 1"},
		{"env=Pendulum-v1", func(m *model) { m.Action = envs.Discrete(2) }, "Discrete(2), and the environment's is 1 cont"},
		{"env=Pendulum-v1", func(m *model) { m.Algorithm = maskablePPO }, "needs action masks"},
		{"env=Pendulum-v1 scale-actions=true", nil, "decide scale-actions"},
		{"env=Pendulum-v1 total-timesteps=500", nil, "has taken 1000 steps already"},
	} {
		m := pendulumModel()
		if tt.change != nil {
			tt.change(m)
		}
		_, err := convert(m, new(normalizer), testenv.Layer(tt.flags))
		if !usage.Is(err) || !strings.Contains(err.Error(), tt.cause) {
			t.Errorf("%s: got %v, want %q", tt.flags, err, tt.cause)
		}
	}
}

func importPendulum(ctx context.Context, t *testing.T, flags string) (*protocol.Done, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	converted, err := convert(pendulumModel(), new(normalizer), testenv.Layer("env=Pendulum-v1 "+flags))
	testenv.Must(t, err)
	return run.Import(ctx, converted.Imported, "run", func(warning string) { t.Error(warning) })
}

func TestAnImportIsEvaluatedAndTakesNoStep(t *testing.T) {
	var returns []float64
	for flags, state := range map[string]protocol.State{"": protocol.Finished, "total-timesteps=5000": protocol.Stopped} {
		done, err := importPendulum(t.Context(), t, flags)
		testenv.Must(t, err)
		if done.State != state || done.Step != 960 {
			t.Errorf("with %q it is %s at step %d", flags, done.State, done.Step)
		}
		returns = append(returns, done.Metrics.Get(protocol.TagEvalReturn))
	}
	if returns[0] != returns[1] || slices.Max(returns) >= 0 {
		t.Errorf("the returns are %v", returns)
	}
}

func TestImportedStepsDoNotCountTowardsTheSpeed(t *testing.T) {
	_, err := importPendulum(t.Context(), t, "")
	testenv.Must(t, err)
	r, err := run.Resume("run", testenv.Layer("total-timesteps=1024"), "", nil)
	testenv.Must(t, err)
	defer r.Close()
	done, err := r.Train(t.Context(), run.Mode{})
	testenv.Must(t, err)
	if got, want := done.Metrics.Get(protocol.TagSPS), 64/done.Trained.Seconds(); got != want {
		t.Errorf("one update in %v gave %v steps a second", done.Trained, got)
	}
}

func TestAnInterruptedImportLeavesNoRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := importPendulum(ctx, t, "")
	if _, statErr := os.Stat("run"); err == nil || statErr == nil {
		t.Errorf("the import gave %v, and its directory %v", err, statErr)
	}
}
