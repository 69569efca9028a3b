package builtin

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/envs"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// everyTask lists each task as it comes, and some in their other forms. Arguments follow the id.
func everyTask() []string {
	return append(envs.IDs(),
		"CoopCrafting-v0 obs=pixels",
		"CoopCrafting-v0 num_agents=3 forced_coop_rate=0.5 message_length=2 contact=true time_till_end=true",
		"Landmarks-v0 obs=pixels single_reward=true",
		"Landmarks-v0 single_goal=false message_length=1 one_hot_message=true",
		"Signal-v0 obs=pixels",
		"Walker2d-v5 mass_scale=0.8,1.2 friction_scale=0.5,1.5",
	)
}

// player acts at random for every agent, and resets when all have ended.
type player struct {
	tb      testing.TB
	env     envs.Env
	spec    envs.Spec
	actions []envs.Action
	out     []envs.Outcome
	rng     *rand.Rand
	length  int
	ended   []bool
}

func newPlayer(tb testing.TB, task string, args ...envs.Arg) *player {
	tb.Helper()
	words := strings.Fields(task)
	for _, word := range words[1:] {
		key, value, _ := strings.Cut(word, "=")
		args = append(args, envs.Arg{Key: key, Value: value})
	}
	env, err := envs.Make(words[0], args...)
	must(tb, err)
	spec := env.Spec()
	p := &player{
		tb: tb, env: env, spec: spec,
		actions: spec.NewActions(), out: spec.NewOutcomes(),
		rng:   rand.New(rand.NewPCG(1, 2)),
		ended: make([]bool, max(spec.Agents, 1)),
	}
	must(tb, env.Reset(1, p.out))
	return p
}

func newSeededPlayer(tb testing.TB, task string, seed uint64) *player {
	tb.Helper()
	p := newPlayer(tb, task)
	p.rng = rand.New(rand.NewPCG(seed, 2))
	must(tb, p.env.Reset(seed, p.out))
	return p
}

func (p *player) play(steps int) {
	for range steps {
		p.choose()
		p.step()
	}
}

func (p *player) choose() {
	for agent, action := range p.actions {
		for i := range action.Continuous {
			action.Continuous[i] = (2*p.rng.Float32() - 1) * p.spec.Action.High[i]
		}
		choices := envs.Discrete(p.spec.Action.Choices...)
		choices.Sample(&envs.Action{Discrete: action.Discrete}, p.out[agent].Mask, p.rng)
		p.out[agent].Reward, p.out[agent].Terminated = 0, false
	}
}

func (p *player) step() {
	err := p.env.Step(p.actions, p.out)
	for agent := range p.out {
		p.ended[agent] = p.ended[agent] || p.out[agent].Terminated
	}
	p.length++
	if err == nil && (!slices.Contains(p.ended, false) || p.length == p.spec.TimeLimit) {
		clear(p.ended)
		p.length = 0
		err = p.env.Reset(p.rng.Uint64(), p.out)
	}
	if err != nil {
		p.tb.Fatal(err)
	}
}

func sameOutcome(a, b envs.Outcome) bool {
	sameImage := slices.Equal(a.Image, b.Image)
	a.Image, b.Image = nil, nil
	return sameImage && fmt.Sprint(a) == fmt.Sprint(b) // A statistic may be NaN.
}

func TestASavedStateContinuesExactly(t *testing.T) {
	for _, id := range everyTask() {
		a, b := newPlayer(t, id), newPlayer(t, id)
		a.play(137)
		saved, err := a.env.(envs.Saver).AppendBinary(nil)
		must(t, err)
		must(t, b.env.(envs.Saver).UnmarshalBinary(saved))
		if b.env.(envs.Saver).UnmarshalBinary(saved[1:]) == nil {
			t.Errorf("%s took a cut state", id)
		}

		a.rng, b.rng = rand.New(rand.NewPCG(3, 4)), rand.New(rand.NewPCG(3, 4))
		b.length = a.length
		copy(b.ended, a.ended)
		for agent := range b.out {
			copy(b.out[agent].Mask, a.out[agent].Mask)
		}
		for range 200 {
			a.env.(envs.Drawer).Draw(new(envs.Scene)) // Drawing must change nothing.
			a.play(1)
			b.play(1)
			if !slices.EqualFunc(a.out, b.out, sameOutcome) {
				t.Fatalf("%s: the copy gives %v, the original %v", id, b.out, a.out)
			}
		}
	}
}

func TestStepsAllocateNothing(t *testing.T) {
	for _, id := range everyTask() {
		p := newPlayer(t, id)
		if n := testing.AllocsPerRun(3, func() { p.play(300) }); n != 0 {
			t.Errorf("%s allocates %v times in 300 steps", id, n)
		}
	}
}

func TestResetNoise(t *testing.T) {
	uniform := func(scale float64) float64 { return scale / math.Sqrt(3) }
	for _, tt := range []struct {
		id        string
		args      []envs.Arg
		index     int
		mean, std float64
	}{
		{"Hopper-v5", nil, 0, 1.25, uniform(5e-3)},
		{"Hopper-v5", nil, 10, 0, uniform(5e-3)},
		{"Walker2d-v5", []envs.Arg{{Key: "reset_noise_scale", Value: "0.2"}}, 16, 0, uniform(0.2)},
		{"HalfCheetah-v5", nil, 0, 0, uniform(0.1)},
		{"HalfCheetah-v5", nil, 16, 0, 0.1},
		{"Ant-v5", nil, 0, 0.75, uniform(0.1)},
		{"Ant-v5", nil, 26, 0, 0.1},
		{"Humanoid-v5", nil, 0, 1.4, uniform(0.01)},
		{"Humanoid-v4", nil, 44, 0, uniform(0.01)},
		{"HumanoidStandup-v5", nil, 0, 0.105, uniform(0.01)},
		{"Swimmer-v5", nil, 7, 0, uniform(0.1)},
		{"InvertedPendulum-v5", nil, 3, 0, uniform(0.01)},
		{"InvertedDoublePendulum-v5", nil, 0, 0, uniform(0.1)},
		{"InvertedDoublePendulum-v5", nil, 7, 0, 0.1},
		{"Reacher-v5", nil, 4, 0, 0.2 / 2}, // a coordinate of a point in a disc
		{"Reacher-v5", nil, 6, 0, uniform(0.005)},
		{"Pusher-v5", nil, 13, 0, uniform(0.005)},
		{"CartPole-v1", nil, 3, 0, uniform(0.05)},
		{"Pendulum-v1", nil, 0, 0, math.Sqrt(0.5)}, // the cosine of any angle
		{"Pendulum-v1", nil, 2, 0, uniform(1)},
		{"Acrobot-v1", nil, 5, 0, uniform(0.1)},
		{"MountainCar-v0", nil, 0, -0.5, uniform(0.1)},
		{"MountainCarContinuous-v0", nil, 0, -0.5, uniform(0.1)},
	} {
		p := newPlayer(t, tt.id, tt.args...)
		samples := make([]float64, 4000)
		for i := range samples {
			must(t, p.env.Reset(uint64(i), p.out))
			samples[i] = p.out[0].Obs[tt.index]
		}
		mean, std := stat.MeanStdDev(samples, nil)
		if math.Abs(mean-tt.mean) > 0.1*tt.std || math.Abs(std/tt.std-1) > 0.05 {
			t.Errorf("%s obs[%d] is %v ± %v, want %v ± %v", tt.id, tt.index, mean, std, tt.mean, tt.std)
		}
	}
}

func TestHidingVelocitiesChangesNothingElse(t *testing.T) {
	for _, tt := range []struct {
		id, parent string
		shown      [2]int
	}{
		{"CartPoleNoVel-v1", "CartPole-v1", [2]int{0, 2}},
		{"PendulumNoVel-v1", "Pendulum-v1", [2]int{0, 1}},
	} {
		hidden, parent := newPlayer(t, tt.id), newPlayer(t, tt.parent)
		for range 600 {
			want := parent.out[0]
			want.Obs = []float64{want.Obs[tt.shown[0]], want.Obs[tt.shown[1]]}
			if !sameOutcome(hidden.out[0], want) {
				t.Fatalf("%s gives %v, want %v", tt.id, hidden.out[0], want)
			}
			hidden.play(1)
			parent.play(1)
		}
	}
}

func TestAResetForgetsThePast(t *testing.T) {
	for _, id := range everyTask() {
		used, fresh := newPlayer(t, id), newPlayer(t, id)
		used.play(50)
		must(t, used.env.Reset(1, used.out))
		a, _ := used.env.(envs.Saver).AppendBinary(nil)
		b, _ := fresh.env.(envs.Saver).AppendBinary(nil)
		if !slices.Equal(a, b) {
			t.Errorf("%s starts differently from one seed", id)
		}
	}
}

func TestADivergedSimulationIsAnError(t *testing.T) {
	for _, id := range everyTask() {
		p := newPlayer(t, id)
		if _, robot := p.env.(envs.Articulated); !robot {
			continue
		}
		p.actions[0].Continuous[0] = float32(math.NaN())
		if err := p.env.Step(p.actions, p.out); err == nil || !strings.Contains(err.Error(), "diverged") {
			t.Errorf("%s: got %v", id, err)
		}
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for _, tt := range []struct{ id, key, value, want string }{
		{"Ant-v5", "gravity", "-9.81", "gravity"},
		{"Swimmer-v5", "mass_scale", "0", "mass_scale"},
		{"Swimmer-v5", "mass_scale", "0,1", "not between 0.01 and 100"},
		{"Swimmer-v5", "gain_scale", "2,1", "from low to high"},
		{"Hopper-v5", "friction_scale", "nan", "friction_scale"},
		{"Ant-v5", "main_body", "14", "a number from 1 to 13"},
		{"Ant-v5", "main_body", "head", "a name such as torso"},
		{"Reacher-v5", "xml_file", "arm.xml", "cannot read arm.xml"},
		{"Humanoid-v4", "xml_file", "humanoid.xml", "unknown env-arg"},
		{"Reacher-v5", "colour", "red", "it takes xml_file, frame_skip, gravity,"},
		{"Humanoid-v4", "contact_cost_weight", "1", "contact_cost_weight"},
		{"Pendulum-v1", "gravity", "5", "gravity"},
	} {
		_, err := envs.Make(tt.id, envs.Arg{Key: tt.key, Value: tt.value})
		if err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%+v: got %v", tt, err)
		}
	}
}

func TestEveryTaskDrawsItselfInView(t *testing.T) {
	for _, id := range everyTask() {
		p, scene := newPlayer(t, id), new(envs.Scene)
		p.play(40)
		p.env.(envs.Drawer).Draw(scene)
		colouredInView := func(s envs.Shape) bool {
			inView := s.From.X > scene.Min.X && s.From.X < scene.Max.X && s.From.Y > scene.Min.Y && s.From.Y < scene.Max.Y
			return inView && s.Color != envs.Grey
		}
		if !slices.ContainsFunc(scene.Shapes, colouredInView) {
			t.Errorf("%s shows nothing but scenery: %+v", id, scene)
		}
	}
}

func BenchmarkStep(b *testing.B) {
	for _, id := range everyTask() {
		b.Run(id, func(b *testing.B) {
			p := newPlayer(b, id)
			p.play(1) // This compiles a robot.
			for b.Loop() {
				p.play(1)
			}
		})
	}
}
