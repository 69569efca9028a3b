package builtin

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// golden is a file that e2e/record_golden.py recorded in real Gymnasium.
type golden struct {
	Env    string
	Args   []envs.Arg
	Bodies []physics.Constants
	steps  []goldenStep
}

type goldenStep struct {
	State      []float64
	Action     []float32
	NextObs    []float64 `json:"next_obs"`
	Reward     float64
	Terminated bool
}

func eachGolden(t *testing.T, test func(t *testing.T, g golden, env envs.Env)) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.jsonl")
	if len(paths) == 0 {
		t.Fatal("no golden files")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			must(t, err)
			lines := json.NewDecoder(bytes.NewReader(data))
			var g golden
			must(t, lines.Decode(&g))
			for lines.More() {
				var step goldenStep
				must(t, lines.Decode(&step))
				g.steps = append(g.steps, step)
			}
			env, err := envs.Make(g.Env, g.Args...)
			must(t, err)
			test(t, g, env)
		})
	}
}

func setState(t *testing.T, env envs.Env, state []float64) {
	t.Helper()
	if robot, ok := env.(envs.Articulated); ok {
		qpos, qvel := robot.Joints()
		copy(qpos, state)
		copy(qvel, state[len(qpos):])
		if stale, ok := env.(interface{ Refresh() }); ok {
			stale.Refresh()
		}
		return
	}
	saved, err := binary.Append(nil, binary.LittleEndian, state)
	must(t, err)
	must(t, env.(envs.Saver).UnmarshalBinary(saved))
}

func relative(got, want float64) float64 { return math.Abs(got-want) / (1 + math.Abs(want)) }

func TestStepsMatchGymnasium(t *testing.T) {
	eachGolden(t, func(t *testing.T, g golden, env envs.Env) {
		actions, worst := env.Spec().NewActions(), 0.0
		for i, want := range g.steps {
			setState(t, env, want.State)
			copy(actions[0].Continuous, want.Action)
			for k := range actions[0].Discrete {
				actions[0].Discrete[k] = int(want.Action[k])
			}
			out := env.Spec().NewOutcomes()
			must(t, env.Step(actions, out))

			got := out[0]
			if got.Terminated != want.Terminated || len(got.Obs) != len(want.NextObs) {
				t.Fatalf("step %d: got %+v, want %+v", i, got, want)
			}
			worst = max(worst, relative(got.Reward, want.Reward))
			for k, value := range got.Obs {
				worst = max(worst, relative(value, want.NextObs[k]))
			}
		}
		t.Logf("largest error in %d steps: %.1e", len(g.steps), worst)
		if len(g.steps) == 0 || math.IsNaN(worst) || worst > 1e-10 {
			t.Errorf("largest error %g, want at most 1e-10", worst)
		}
	})
}

func TestConstantsMatchMuJoCo(t *testing.T) {
	eachGolden(t, func(t *testing.T, g golden, env envs.Env) {
		var bodies []physics.Constants
		if sim, ok := env.(interface{ Constants() []physics.Constants }); ok {
			bodies = sim.Constants()
		}
		if len(bodies) != len(g.Bodies) {
			t.Fatalf("%d bodies, want %d", len(bodies), len(g.Bodies))
		}
		for i, got := range bodies {
			want := g.Bodies[i]
			worst := max(
				math.Abs(got.Mass/want.Mass-1),
				math.Abs(got.Inertia/want.Inertia-1),
				math.Abs(got.InvWeight/want.InvWeight-1),
				math.Abs(got.JointInvWeight-want.JointInvWeight)/cmp.Or(want.JointInvWeight, 1),
			)
			if math.IsNaN(worst) || worst > 1e-12 {
				t.Errorf("body %d: got %+v, want %+v", i, got, want)
			}
		}
	})
}
