package tasks

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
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

// player acts at random, and resets when an episode ends.
type player struct {
	tb      testing.TB
	env     envs.Env
	space   envs.ActionSpace
	actions []envs.Action
	out     []envs.Outcome
	rng     *rand.Rand
}

func newPlayer(tb testing.TB, id string, args ...envs.Arg) *player {
	tb.Helper()
	env, err := envs.Make(id, args...)
	must(tb, err)
	spec := env.Spec()
	p := &player{tb, env, spec.Action, spec.NewActions(), spec.NewOutcomes(), rand.New(rand.NewPCG(1, 2))}
	must(tb, env.Reset(1, p.out))
	return p
}

func (p *player) play(steps int) {
	for range steps {
		for i := range p.actions[0].Continuous {
			p.actions[0].Continuous[i] = 2*p.rng.Float32() - 1
		}
		for i, options := range p.space.Choices {
			p.actions[0].Discrete[i] = p.rng.IntN(options)
		}
		p.out[0].Terminated = false
		err := p.env.Step(p.actions, p.out)
		if err == nil && p.out[0].Terminated {
			err = p.env.Reset(p.rng.Uint64(), p.out)
		}
		if err != nil {
			p.tb.Fatal(err)
		}
	}
}

func TestASavedStateContinuesExactly(t *testing.T) {
	for _, id := range envs.IDs() {
		a, b := newPlayer(t, id), newPlayer(t, id)
		a.play(137)
		saved, err := a.env.(envs.Saver).AppendBinary(nil)
		must(t, err)
		must(t, b.env.(envs.Saver).UnmarshalBinary(saved))
		if b.env.(envs.Saver).UnmarshalBinary(saved[1:]) == nil {
			t.Errorf("%s took a cut state", id)
		}

		a.rng, b.rng = rand.New(rand.NewPCG(3, 4)), rand.New(rand.NewPCG(3, 4))
		for range 200 {
			a.env.(envs.Drawer).Draw(new(envs.Scene)) // Drawing must change nothing.
			a.play(1)
			b.play(1)
			if !reflect.DeepEqual(a.out, b.out) {
				t.Fatalf("%s: the copy gives %v, the original %v", id, b.out, a.out)
			}
		}
	}
}

func TestStepsAllocateNothing(t *testing.T) {
	for _, id := range envs.IDs() {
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
		{"CartPole-v1", nil, 3, 0, uniform(0.05)},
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

func TestAResetForgetsThePast(t *testing.T) {
	for _, id := range envs.IDs() {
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
	p := newPlayer(t, "Hopper-v5")
	p.actions[0].Continuous[0] = float32(math.NaN())
	if p.env.Step(p.actions, p.out) == nil {
		t.Error("no error")
	}
}

func BenchmarkStep(b *testing.B) {
	for _, id := range envs.IDs() {
		b.Run(id, func(b *testing.B) {
			p := newPlayer(b, id)
			for b.Loop() {
				p.play(1)
			}
		})
	}
}
