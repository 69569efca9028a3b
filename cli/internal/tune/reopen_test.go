package tune

import (
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
)

func TestTheFirstCommandGoesOnWhateverThePreset(t *testing.T) {
	const file, flags, vary = "vf-coef=0.7", "seed=3 minibatch-size=64", "activation=tanh,relu"
	first := request(t, flags, vary)
	first.File = layer(t, file)
	p := mustPlan(t, first)
	// Another release had another preset, and so another space.
	baseline, err := p.baseline.With(layer(t, "optimizer=adamw gamma=0.5").Values...)
	testenv.Must(t, err)
	p.Space = []string{"gamma=0.5,0.6", vary}
	testenv.Must(t, p.adopt(baseline))
	dir := t.TempDir()
	tuning, err := Create(p, dir, time.Now())
	testenv.Must(t, err)
	tuning.Close()

	for _, test := range []struct {
		file, flags, vary string
		goesOn            bool
	}{
		{file, flags, vary, true},
		{"vf-coef=0.8", flags, vary, false},
		{"", flags, vary, false},
		{file, "seed=4 minibatch-size=64", vary, false},
		{file, "seed=3 minibatch-size=32", vary, false},
		{file, "seed=3", vary, false},
		{file, flags + " gamma=0.5", vary, false},
		{file, flags, "activation=tanh,elu", false},
	} {
		again := request(t, test.flags, test.vary)
		again.File = layer(t, test.file)
		tuning, err := again.Reopen(dir)
		if err == nil {
			tuning.Close()
		}
		if test.goesOn && (err != nil || tuning.now.Plan.baseline.Gamma != 0.5) || !test.goesOn && !usage.Is(err) {
			t.Errorf("%+v gave %v", test, err)
		}
	}
}
