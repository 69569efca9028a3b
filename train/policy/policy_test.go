package policy

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/checkpoint"
)

func newPolicy(t *testing.T, words string) *Policy {
	t.Helper()
	c := testenv.Config(t, words)
	spec, err := Describe(&c)
	testenv.Must(t, err)
	p := New(c, spec, cpu.New())
	p.Members[0].Net.Initialize(rand.New(rand.NewPCG(1, 2)), 0)
	return p
}

func TestLoadNamesAChangeOfAgentsOrImages(t *testing.T) {
	const relay = "env=" + testenv.Relay + " channels=2 encoder-size=4 "
	for _, c := range []struct{ trained, played, want string }{
		{".agents=3", ".agents=2", "the number of agents is 2, and was 3 in training"},
		{".agents=2", ".agents=3", "the number of agents is 3, and was 2 in training"},
		{".agents=2", ".agents=1", "the number of agents is 1, and was 2 in training"},
		{".agents=1", ".agents=2", "the number of agents is 2, and was 1 in training"},
		// The convolution gives as many features as the vector has, so every shape fits.
		{".image=8 .blind=true", "", "it was trained on images"},
		{"", ".image=8 .blind=true", "it was trained without images"},
		{"share-policy=true .agents=2", "share-policy=true .agents=5", ""},
		{".image=8", ".image=9", ""},
	} {
		var saved checkpoint.Checkpoint
		newPolicy(t, relay+c.trained).State(saved.Saving(), "")
		_, err := Load(&saved, testenv.Config(t, relay+c.played), cpu.New())
		if c.want == "" {
			testenv.Must(t, err)
		} else if !usage.Is(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
