package settings

import (
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/task"
)

func TestAPresetSuitsTheRunsLength(t *testing.T) {
	spec := envs.Spec{Observation: envs.ObservationSpace{Size: 11}, Action: envs.Box(3, -1, 1)}
	for steps, want := range map[int64]int64{0: 8192, 1000: 2048, task.ShortRun: 2048, task.ShortRun + 1: 8192} {
		c, err := preset(tunedPreset, "Hopper-v5", spec, steps)
		if err != nil || c.BatchSize() != want {
			t.Errorf("%d steps have a batch of %d, want %d; %v", steps, c.BatchSize(), want, err)
		}
	}
}

// The reference page covers the other presets, whose environments need neither Python nor arguments.
func TestTasksBringTheirOwnTunedPresets(t *testing.T) {
	vector := envs.Spec{Observation: envs.ObservationSpace{Size: 8}, Action: envs.Discrete(4)}
	image := vector
	image.Observation.Image = envs.ImageShape{Height: 84, Width: 84, Channels: 1}
	biped := envs.Spec{Observation: vector.Observation, Action: envs.Box(2, -1, 1), Variant: "biped"}
	for _, tt := range []struct {
		env  string
		spec envs.Spec
		want string
	}{
		{"gym:LunarLander-v3", vector, "total-timesteps=1000000 num-envs=16 num-minibatches=16 gamma=0.999 gae-lambda=0.98"},
		{"gym:CartPole-v1", vector, "total-timesteps=500000"},
		{"Landmarks-v0", image, "total-timesteps=1000000 channels=16,16,16 lstm-hidden-size=64"},
		{"Locomotion-v0", biped, "total-timesteps=20000000 activation=elu"},
		{"Signal-v0", image, "total-timesteps=2000000 channels=16,16,16 encoder-size=64 lstm-hidden-size=off"},
	} {
		c, err := preset(tunedPreset, tt.env, tt.spec, 0)
		if err != nil {
			t.Fatal(err)
		}
		for word := range strings.FieldsSeq(tt.want) {
			name, want, _ := strings.Cut(word, "=")
			if got := Find(name).Get(&c); got != want {
				t.Errorf("%s: %s is %s, want %s", tt.env, name, got, want)
			}
		}
	}
}
