package ppo

import (
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
)

func TestUpdatesAllocateNothing(t *testing.T) {
	for _, words := range []string{
		"env=Hopper-v5 workers=2 time-limit=7 recompute-adv=true",
		"env=CartPole-v1 workers=1",
		"env=Hopper-v5 workers=2 optimizer=soap bounds-coef=0.01 num-minibatches=32",
		"env=Hopper-v5 async=true",
		relay + ".agents=1 .limit=3 .secret=1 workers=2 critic-hidden=5 activation=elu desired-kl=0.01",
	} {
		h := newHarness(t, words)
		checkHealth := newReporter(h.algorithm, h, func(protocol.Event) {}).checkHealth
		update := func() { testenv.Must(t, h.leader.update(checkHealth)) }
		update()
		if n := testing.AllocsPerRun(10, update); n != 0 {
			t.Errorf("%s: %v allocations an update", words, n)
		}
	}
}

// BenchmarkUpdate is for profiling whole updates, from the start of training.
func BenchmarkUpdate(b *testing.B) {
	const tunedNetwork = " hidden=64,64 activation=elu optimizer=soap"
	for _, c := range []struct{ name, settings string }{
		{"Hopper", "env=Hopper-v5 num-envs=1 num-steps=2048 num-minibatches=32 update-epochs=10 hidden=64,64"},
		{"Ant", "env=Ant-v5 num-envs=64 num-steps=128 num-minibatches=8 update-epochs=3" + tunedNetwork},
		{"Humanoid", "env=Humanoid-v5 num-envs=128 num-steps=128 num-minibatches=8 update-epochs=2" + tunedNetwork},
	} {
		b.Run(c.name, func(b *testing.B) {
			config := testenv.Config(b, c.settings+" total-timesteps=1B")
			trainer, err := New(config, nil, nil)
			testenv.Must(b, err)
			defer trainer.Close()
			b.ReportAllocs()
			for b.Loop() {
				testenv.Must(b, trainer.leader.update(func() {}))
			}
			b.ReportMetric(float64(config.NumEnvs*config.NumSteps*b.N)/b.Elapsed().Seconds(), "steps/s")
		})
	}
}
