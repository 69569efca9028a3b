package onnx

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// noise shows a team random observations, and pays rewards that may pass the clip.
type noise struct {
	spec envs.Spec
	rng  *rand.Rand
	// key is that of an entry in its metadata.
	key string
}

func init() {
	envs.Register("Noise-v0", func(a *envs.Args) (envs.Env, error) {
		spec := envs.Spec{
			Observation: envs.ObservationSpace{Size: a.Int("size", 3, 0, 9)},
			Action:      envs.Box(2, -0.3, 0.3),
			Agents:      2,
			TimeLimit:   6,
		}
		spec.Action.Choices = []int{3, 2}
		if a.Bool("image", false) {
			spec.Observation.Image = envs.ImageShape{Height: 45, Width: 54, Channels: 2}
		}
		if a.Bool("grids", false) {
			spec.Observation.Size += 2*13*14 + 5*4*3
			spec.Observation.Layout = &envs.Layout{Grids: []envs.Grid{
				{Planes: 2, Height: 13, Width: 14, Depth: 1},
				{Start: spec.Observation.Size - 5*4*3, Planes: 1, Height: 5, Width: 4, Depth: 3},
			}}
		}
		spec.Observation.CriticOnly = a.Int("critic_only", 0, 0, 9)
		spec.Observation.Size += spec.Observation.CriticOnly
		return &noise{spec, rand.New(rand.NewPCG(5, 6)), a.String("entry", "names")}, nil
	})
}

func (n *noise) Spec() envs.Spec { return n.spec }

func (n *noise) Metadata() map[string]string {
	return map[string]string{"units": "SI", n.key: "hip,knee"}
}

func (n *noise) Reset(_ uint64, out []envs.Outcome) error {
	for _, o := range out {
		for i := range o.Obs {
			o.Obs[i] = float64(float32(n.rng.NormFloat64()))
		}
		for i := range o.Image {
			o.Image[i] = uint8(n.rng.Uint32())
		}
	}
	return nil
}

func (n *noise) Step(_ []envs.Action, out []envs.Outcome) error {
	for i := range out {
		out[i].Reward = policy.Clip * n.rng.NormFloat64()
	}
	return n.Reset(0, out)
}

func randomTeam(t *testing.T, words string) *policy.Policy {
	t.Helper()
	c := testenv.Config(t, "env=Noise-v0 channels=4,5,3 encoder-size=0 "+words)
	spec, err := policy.Describe(&c)
	testenv.Must(t, err)
	p := policy.New(c, spec, cpu.New())
	rng := rand.New(rand.NewPCG(1, 2))
	for _, m := range p.Members {
		for _, layer := range m.Net.DenseLayers {
			for _, params := range [][]float32{layer.Weight.Of(m.Net.Params), layer.Bias.Of(m.Net.Params)} {
				for i := range params {
					params[i] = float32(rng.NormFloat64() / math.Sqrt(float64(layer.In)))
				}
			}
		}
		for _, grid := range m.Net.Grids {
			m.Net.ShiftInput(grid.Start+1, 2)
		}
		if m.ObsNorm != nil {
			m.ObsNorm.Mean[0] = rng.NormFloat64()
		}
	}
	p.State(new(checkpoint.Checkpoint).Saving(), "") // It makes the changes take effect.
	return p
}

func TestEveryNetworkActsAsItsAgentDoesOverEpisodes(t *testing.T) {
	const (
		image  = "image uint8[batch, 45, 54, 2]"
		obs    = "obs float32[batch, 3]"
		last   = ", last_action float32[batch, 7], last_reward float32[batch]"
		action = " -> action float32[batch, 4]"
		next   = ", next_last_action float32[batch, 7]"
	)
	for _, tt := range []struct{ words, ports string }{
		{"encoder-size=6", obs + action},
		{
			"share-policy=true lstm-hidden-size=5",
			obs + ", h float32[1, batch, 5], c float32[1, batch, 5]" +
				action + ", next_h float32[1, batch, 5], next_c float32[1, batch, 5]",
		},
		{"use-last-action-reward=true clip-actions=false", obs + last + action + next},
		{".critic_only=4 critic-hidden=5", obs + action},
		{".critic_only=2 encoder-size=6 activation=elu use-last-action-reward=true", obs + last + action + next},
		{".critic_only=2 .image=true .size=0", image + action},
		{".critic_only=2 .grids=true norm-obs=false", "obs float32[batch, 427]" + action},
		{".image=true .size=0", image + action},
		{".image=true .size=0 use-last-action-reward=true hidden=none", image + last + action + next},
		{".grids=true .size=0", "obs float32[batch, 424]" + action},
		{
			".grids=true .image=true encoder-size=6 use-last-action-reward=true",
			image + ", obs float32[batch, 427]" + last + action + next,
		},
		{".image=true .size=0 fit-obs=true", image + action},
		{".image=true channels=none encoder-size=6", image + ", " + obs + action},
		{
			".image=true encoder-size=6 lstm-hidden-size=5 lstm-layers=2 use-last-action-reward=true",
			image + ", " + obs + last + ", h float32[2, batch, 5], c float32[2, batch, 5]" +
				action + next + ", next_h float32[2, batch, 5], next_c float32[2, batch, 5]",
		},
	} {
		t.Run(tt.words, func(t *testing.T) {
			p := randomTeam(t, tt.words)
			for agent := range p.Spec.Agents {
				m, err := Export(p, p.MemberOf(agent), Description{}, 0)
				testenv.Must(t, err)
				if m.String() != tt.ports {
					t.Errorf("got %s, want %s", m, tt.ports)
				}
				follow(t, p, agent, m)
			}
		})
	}
}

// follow plays episodes, and feeds an agent's model as a caller would.
func follow(t *testing.T, p *policy.Policy, agent int, m Model) {
	t.Helper()
	player, err := p.NewPlayer()
	testenv.Must(t, err)
	defer player.Close()
	a := &player.Agents[agent]
	for episode := range 2 {
		testenv.Must(t, player.Begin(0, episode))
		inputs := map[string][]float32{}
		for !player.Ended() {
			inputs["obs"] = convert[float32](a.Obs[:p.Spec.Observation.ActorSize()])
			inputs["image"] = convert[float32](a.Image)
			inputs["last_reward"] = []float32{float32(a.Reward)}
			outputs := interpret(t, m.message.Graph, inputs)
			testenv.Must(t, player.Act())
			want := slices.Concat(a.Action.Continuous, convert[float32](a.Action.Discrete))
			for i, low := range p.Spec.Action.Low {
				want[i] = min(max(want[i], low), p.Spec.Action.High[i])
			}
			if !near(outputs["action"], want) {
				t.Fatalf("at step %d agent %d's model gives %v, and the policy %v", player.Length, agent, outputs["action"], want)
			}
			for name, output := range outputs {
				inputs[strings.TrimPrefix(name, "next_")] = output
			}
		}
	}
}
