package rollout

import (
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

func TestABootstrapIsTheValueThatTheNextStepWouldHave(t *testing.T) {
	const words = ".agents=1 .length=100" + withLSTM + withImages
	whole := collectRelay(t, words, false).Groups[0]
	for name, cut := range map[string]string{"the rollout's end": "num-steps=8", "a time limit": ".limit=8"} {
		if got := collectRelay(t, words+cut, false).Groups[0].bootstrapValues[7]; got != whole.Values[8] || got == 0 {
			t.Errorf("at %s it is %v, want %v", name, got, whole.Values[8])
		}
	}
}

func TestRecomputingValuesWithAnUnchangedCriticChangesNothing(t *testing.T) {
	for _, words := range []string{
		withLSTM,
		withImages,
		withLSTM + withImages + "share-policy=true",
		withLSTM + "seq-len=1",
	} {
		c := collectRelay(t, ".limit=4 num-envs=30 workers=1"+words, false)
		b := c.Groups[0]
		before := slices.Concat(b.Values, b.bootstrapValues)
		clear(b.Values)
		clear(b.bootstrapValues)
		testenv.Must(t, c.RecomputeValues())
		if !slices.Equal(slices.Concat(b.Values, b.bootstrapValues), before) {
			t.Errorf("%s: the values changed", words)
		}
	}
}
