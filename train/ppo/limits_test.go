package ppo

import (
	"math"
	"testing"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/policy"
)

func TestARunTooLargeForMemoryIsRefused(t *testing.T) {
	for words, want := range map[string]string{
		"num-envs=1000 num-steps=100k":    "lower num-envs or num-steps",
		"hidden=8192,8192":                "lower hidden",
		"num-envs=64 num-steps=2048 lr=0": "",
	} {
		c := testenv.Config(t, "env=Hopper-v5 "+words)
		spec, err := policy.Describe(&c)
		testenv.Must(t, err)
		err = checkMemory(&c, spec, nil, 1<<30)
		if want == "" {
			testenv.Must(t, err)
		} else if !usage.Is(err) || !errorContains(err, want) {
			t.Errorf("%s: got %v", words, err)
		}
	}
}

func TestImpossibleNetworksAreRefusedWithTheNumbers(t *testing.T) {
	for _, tt := range []struct{ words, want string }{
		{"lstm-hidden-size=8 num-steps=100 seq-len=16", "seq-len 16 does not divide num-steps (100); try --seq-len 10"},
		{"lstm-hidden-size=8 seq-len=auto num-envs=3 num-minibatches=4", "has only 3 chunks of 2048 steps"},
		{".image=35", "35×35 pixels, and 3 convolutions need at least 36×36"},
		{
			".image=1000 num-envs=4096 num-steps=1000",
			"a batch of 4096 × 1000 steps, with 5.72 MiB of images in each, is too large",
		},
		{"lstm-hidden-size=4096 seq-len=auto num-steps=50M num-minibatches=1", "a chunk of 50000000 steps is too large"},
	} {
		c, err := settings.Resolve(testenv.Layer(relay + "preset=cleanrl " + tt.words))
		if err == nil {
			_, err = New(c, nil, nil)
		}
		if !usage.Is(err) || !errorContains(err, tt.want) {
			t.Errorf("%s: got %v", tt.words, err)
		}
	}
}

func TestASharedNetworksSamplesMustFitAnIndex(t *testing.T) {
	for words, refused := range map[string]bool{
		"share-policy=true .agents=3": true,
		"share-policy=true .agents=2": false,
		".agents=3":                   false,
	} {
		c := testenv.Config(t, relay+"num-envs=1000 num-steps=1M "+words)
		spec, err := policy.Describe(&c)
		testenv.Must(t, err)
		if err := checkMemory(&c, spec, nil, math.MaxInt64); (err != nil) != refused {
			t.Errorf("%s: got %v", words, err)
		}
	}
}
