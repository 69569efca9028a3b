package settings_test

import (
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

func TestStableBaselines3sNamesMeanWhatTheyDoThere(t *testing.T) {
	for theirs, ours := range map[string]string{
		"n_envs=2 n-steps=32 n_epochs=7 clip_range=0.3": "num-envs=2 num-steps=32 update-epochs=7 clip-coef=0.3",
		"n_steps=32 batch_size=32":                      "num-steps=32 num-minibatches=4",
		"batch_size=128 n_envs=8":                       "num-envs=8 num-minibatches=1",
		"num_steps=32 batch_size=32":                    "num-steps=32 num-envs=1",
	} {
		got, want := testenv.Config(t, theirs), testenv.Config(t, ours)
		if string(got.YAML()) != string(want.YAML()) {
			t.Errorf("%s is not %s, but\n%s", theirs, ours, got.YAML())
		}
	}
}
