package rollout

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/policy"
)

// These are words for [testenv.Config].
const (
	withLSTM   = " lstm-hidden-size=6 lstm-layers=2 seq-len=4 use-last-action-reward=true "
	withImages = " .image=20 channels=3,4 encoder-size=5 "
)

// collect returns a first rollout under a linear critic that values step t of an
// episode at 10·t, unless the words turn the normaliser on.
func collect(t *testing.T, words string, gamma float64) *Collector {
	t.Helper()
	config := testenv.Config(t, "hidden=none norm-obs=false norm-reward=false num-envs=1 num-minibatches=1 "+words)
	spec, err := policy.Describe(&config)
	testenv.Must(t, err)
	p := policy.New(config, spec, cpu.New())
	p.Members[0].Net.Critic[0].Weight.Of(p.Members[0].Net.Params)[0] = 10
	p.Members[0].Net.Refresh()

	c, err := New(p, nil, replicas(p), nil)
	testenv.Must(t, err)
	t.Cleanup(c.Close)
	testenv.Must(t, c.WarmUp(func() bool { return false }))
	testenv.Must(t, c.Start())
	testenv.Must(t, c.Collect(0, gamma))
	return c
}

// collectRelay returns a first rollout of [testenv.Relay], by random networks.
func collectRelay(t *testing.T, words string, lockstep bool) *Collector {
	t.Helper()
	const plain = " norm-obs=false norm-reward=false num-envs=1 num-minibatches=1 num-steps=12 "
	config := testenv.Config(t, "env="+testenv.Relay+plain+words)
	spec, err := policy.Describe(&config)
	testenv.Must(t, err)
	p := policy.New(config, spec, cpu.New())
	for i, m := range p.Members {
		m.Net.Initialize(rand.New(rand.NewPCG(uint64(i), 2)), 0.5)
	}
	var acting device.Device
	if lockstep {
		acting = cpu.New()
	}
	c, err := New(p, nil, replicas(p), acting)
	testenv.Must(t, err)
	t.Cleanup(c.Close)
	testenv.Must(t, c.Start())
	testenv.Must(t, c.Collect(0, 1))
	return c
}

func replicas(p *policy.Policy) (all []*model.Replica) {
	for _, m := range p.Members {
		all = append(all, m.Net.On(cpu.New()))
	}
	return all
}

func expectClose[T float32 | float64](t *testing.T, what string, got []T, want ...float64) {
	t.Helper()
	isClose := func(g T, w float64) bool { return math.Abs(float64(g)-w) <= 1e-4*(1+math.Abs(w)) }
	if !slices.EqualFunc(got, want, isClose) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
