package onnx

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/cli/internal/onnx/pb"
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// The observations are an ordinary one, a constant, and one whose mean float32
// misses by more than half a standard deviation.
var (
	means     = []float64{0.3, 0.1, 1e6 + 0.03}
	variances = []float64{4, 0, 0.0025}
)

func randomPolicy(t *testing.T, space envs.ActionSpace, words string) *policy.Policy {
	t.Helper()
	spec := envs.Spec{Observation: envs.ObservationSpace{Size: len(means)}, Action: space}
	p := policy.New(testenv.Config(t, words), spec, cpu.New())
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range p.Members[0].Net.Params {
		p.Members[0].Net.Params[i] = float32(rng.NormFloat64() / 2)
	}
	if p.Members[0].ObsNorm != nil {
		copy(p.Members[0].ObsNorm.Mean, means)
		copy(p.Members[0].ObsNorm.Var, variances)
	}
	p.State(new(checkpoint.Checkpoint).Saving(), "") // It makes the changes take effect.
	return p
}

func export(t *testing.T, p *policy.Policy, starts ...int) Model {
	t.Helper()
	m, err := Export(p, 0, Description{Starts: starts}, 4096)
	testenv.Must(t, err)
	return m
}

func act(t *testing.T, m Model, obs []float32) []float32 {
	t.Helper()
	return interpret(t, m.message.Graph, map[string][]float32{"obs": obs})["action"]
}

func near(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(a, b float32) bool { return math.Abs(float64(a-b)) < 2e-5 })
}

// play returns the action that an evaluation would take.
func play(t *testing.T, p *policy.Policy, obs []float64) []float32 {
	t.Helper()
	net := p.Members[0].Net
	actor := model.NewActor(net)
	input := net.NewInputs(1)
	action := make([]float32, net.ActionSize())
	p.Members[0].Input(&input, 0, &policy.Agent{Outcome: &envs.Outcome{Obs: obs}})
	distribution, err := actor.Act(nil, input)
	testenv.Must(t, err)
	actor.Mode(action, distribution.Data)
	for i, low := range p.Spec.Action.Low {
		action[i] = min(max(p.Members[0].ActionMap.Value(i, action[i]), low), p.Spec.Action.High[i])
		if p.Spec.Action.IsInteger(i) {
			action[i] = float32(math.RoundToEven(float64(action[i])))
		}
	}
	return action
}

func TestTheModelActsAsThePolicyDoes(t *testing.T) {
	inf := float32(math.Inf(1))
	low, high := []float32{-0.5, -inf, 0, -inf}, []float32{1, 0.25, inf, inf}
	for name, tt := range map[string]struct {
		space  envs.ActionSpace
		output string
	}{
		"continuous": {envs.ActionSpace{Low: low, High: high}, "float32[batch, 4]"},
		"integers": {envs.ActionSpace{
			Low: []float32{16, -3}, High: []float32{30, 9}, Integer: []bool{false, true},
		}, "float32[batch, 2]"},
		"one choice":      {envs.Discrete(5), "int64[batch]"},
		"several choices": {envs.Discrete(3, 1, 4), "int64[batch, 3]"},
		"mixed":           {envs.ActionSpace{Low: low, High: high, Choices: []int{3, 2}}, "float32[batch, 6]"},
	} {
		for _, words := range []string{
			"hidden=16,8",
			"activation=relu",
			"activation=elu",
			"scale-actions=true",
			"squash-obs=true",
			"norm-obs=false",
			"norm-obs=false activation=relu clip-actions=false",
		} {
			t.Run(name+" "+words, func(t *testing.T) {
				p := randomPolicy(t, tt.space, words)
				m := export(t, p)
				if got, want := m.String(), "obs float32[batch, 3] -> action "+tt.output; got != want {
					t.Errorf("got %s, want %s", got, want)
				}
				rng := rand.New(rand.NewPCG(3, 4))
				for range 200 {
					var given []float32
					var obs []float64
					for i, mean := range means {
						x := 6 * rng.NormFloat64() // A tenth of these lie past the normaliser's clip.
						if p.Members[0].ObsNorm != nil {
							x = mean + x*math.Sqrt(variances[i]+1e-8)
						}
						given, obs = append(given, float32(x)), append(obs, float64(float32(x)))
					}
					got := act(t, m, given)
					want := play(t, p, obs)
					if !near(got, want) {
						t.Fatalf("for %v the model gives %v, and the policy %v", obs, got, want)
					}
				}
			})
		}
	}
}

func TestTheModelTakesNoForbiddenOption(t *testing.T) {
	space := envs.ActionSpace{Low: []float32{2}, High: []float32{2}, Choices: []int{3, 2}, Masked: true}
	m := export(t, randomPolicy(t, space, ""))
	if got := m.String(); !strings.Contains(got, "action_mask bool[batch, 5]") {
		t.Errorf("the model is %s", got)
	}
	for first := range 3 {
		for second := range 2 {
			mask := make([]float32, 5)
			mask[first], mask[3+second] = 1, 1
			got := interpret(t, m.message.Graph, map[string][]float32{"action_mask": mask})["action"]
			if want := []float32{2, float32(first), float32(second)}; !slices.Equal(got, want) {
				t.Errorf("with the mask %v, got %v", mask, got)
			}
		}
	}
}

func TestNoiseMovesAValueByItsDeviationAndALogitByItself(t *testing.T) {
	inf := float32(math.Inf(1))
	p := randomPolicy(t, envs.ActionSpace{Low: []float32{-inf}, High: []float32{inf}, Choices: []int{3}}, "")
	net := p.Members[0].Net
	clear(net.Params) // The mean and the logits are then 0.
	net.LogStd.Of(net.Params)[0] = float32(math.Log(0.25))
	m := export(t, p)
	noise := slices.IndexFunc(m.message.Graph.Initializer, func(c *pb.Tensor) bool { return c.Name == "noise" })
	m.message.Graph.Initializer[noise].FloatData = []float32{-2, 0.1, 0.3, 0.2}
	if got, want := act(t, m, make([]float32, len(means))), []float32{-0.5, 1}; !near(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOptionsCountFromTheirStarts(t *testing.T) {
	for _, tt := range []struct {
		space  envs.ActionSpace
		starts []int
		want   []float32
	}{
		{envs.Discrete(1), []int{-1}, []float32{-1}},
		{envs.Discrete(1, 1), []int{0, 7}, []float32{0, 7}},
		{envs.ActionSpace{Low: []float32{2}, High: []float32{2}, Choices: []int{1}}, []int{5}, []float32{2, 5}},
	} { // Each of these spaces holds one action.
		m := export(t, randomPolicy(t, tt.space, ""), tt.starts...)
		if got := act(t, m, make([]float32, len(means))); !slices.Equal(got, tt.want) {
			t.Errorf("got %v, want %v", got, tt.want)
		}
	}
}

func TestTheModelSaysWhereItCameFrom(t *testing.T) {
	p := randomPolicy(t, envs.Discrete(2), ".limit=9 .fail=nan")
	var got []string
	for _, property := range export(t, p).message.MetadataProps {
		got = append(got, property.Key+": "+property.Value)
	}
	want := []string{
		"env: Script-v0", "env_args: fail=nan limit=9", "step: 4096",
		`spaces: {"agents":["agent_0"],"values":0,"choices":[2]}`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnUnknownActivationIsRefused(t *testing.T) {
	p := randomPolicy(t, envs.Discrete(2), "")
	p.Members[0].Net.Activation = "swish"
	if _, err := Export(p, 0, Description{}, 0); err == nil || !strings.Contains(err.Error(), "swish") {
		t.Errorf("got %v", err)
	}
}

func TestWarnings(t *testing.T) {
	for _, tt := range []struct {
		space       envs.ActionSpace
		words, want string
	}{
		{envs.Box(1, -1, 1), "norm-obs=false", ""},
		{envs.Discrete(2), "norm-obs=false clip-actions=false", ""},
		{envs.Box(1, -1, 1), "norm-obs=false clip-actions=false", "without clip-actions"},
		// 1e6 × 2⁻²⁴ / 0.05 = 1.19
		{envs.Box(1, -1, 1), "", "observation 2 stays so close to 1M that rounding it to float32 may move it by 1.19 "},
	} {
		got := strings.Join(Warnings(randomPolicy(t, tt.space, tt.words), 0), "\n")
		if !strings.Contains(got, tt.want) || tt.want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", tt.words, got, tt.want)
		}
	}
}
