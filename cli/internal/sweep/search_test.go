package sweep

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
)

const tiny = "env=" + testenv.ID + " preset=cleanrl num-envs=2 num-steps=16 num-minibatches=2 " +
	"hidden=8 total-timesteps=64"

// search reads words as for [testenv.Layer]: the flags, and the axes. The tiny run is its file.
func newSearch(flags, axes, seeds string, trials int64) (*Search, error) {
	s := &Search{File: testenv.Layer(tiny), Flags: testenv.Layer(flags), Trials: trials, Seed: 1}
	for word := range strings.FieldsSeq(axes) {
		a, err := ParseAxis(strings.CutPrefix(word, "."))
		if err != nil {
			return nil, err
		}
		s.Axes = append(s.Axes, a)
	}
	if seeds != "" {
		if err := s.Seeds.UnmarshalText([]byte(seeds)); err != nil {
			return nil, usage.Errorf("%w", err)
		}
	}
	return s, nil
}

func search(flags, axes, seeds string, trials int64) (*Plan, error) {
	s, err := newSearch(flags, axes, seeds, trials)
	if err != nil {
		return nil, err
	}
	return s.Plan()
}

func mustSearch(t *testing.T, flags, axes, seeds string) *Search {
	t.Helper()
	s, err := newSearch(flags, axes, seeds, 0)
	testenv.Must(t, err)
	return s
}

func mustPlan(t *testing.T, flags, axes, seeds string, trials int64) *Plan {
	t.Helper()
	p, err := search(flags, axes, seeds, trials)
	testenv.Must(t, err)
	return p
}

func labels(p *Plan) (all []string) {
	for _, c := range p.Combinations {
		all = append(all, p.label(c.Values))
	}
	return all
}

func TestGridHasEveryCombination(t *testing.T) {
	p := mustPlan(t, "gamma=0.5", "lr=1e-3,.01 hidden=[4,4],none .reward=-2", "", 0)
	want := []string{
		"lr=0.001 hidden=[4,4] reward=-2",
		"lr=0.001 hidden=none reward=-2",
		"lr=0.01 hidden=[4,4] reward=-2",
		"lr=0.01 hidden=none reward=-2",
	}
	if got := labels(p); !slices.Equal(got, want) {
		t.Errorf("the combinations are %q", got)
	}
	c := p.Combinations[2]
	s := c.config
	if s.LearningRate != 0.01 || !slices.Equal(s.Hidden, []int{4, 4}) || s.Gamma != 0.5 ||
		s.EnvArgsText() != "reward=-2" || s.Workers != 1 {
		t.Errorf("the third has the settings\n%s", s.YAML())
	}
	wantCommand := "ppotui --gamma 0.5 --lr 0.01 --hidden '[4,4]' --env-arg reward=-2"
	if c.Name != "3_lr=0.01_hidden=4,4_reward=-2" || c.Command() != wantCommand {
		t.Errorf("the third is %s, trained by %s", c.Name, c.Command())
	}
	if two := mustPlan(t, "", "workers=1,2", "", 0); p.Jobs(8) != 8 || two.Jobs(8) != 4 || two.Jobs(1) != 1 {
		t.Errorf("8 cores take %d jobs of one worker and %d of two", p.Jobs(8), two.Jobs(8))
	}
}

func TestSeeds(t *testing.T) {
	for _, test := range []struct {
		flags, seeds string
		want         []int64
	}{
		{"", "", []int64{1, 2, 3}},
		{"seed=10", "2", []int64{10, 11}},
		{"", "7,0", []int64{7, 0}},
		{"", "7-7", []int64{7}},
		{"", "[1, 101-103, 1k..1001]", []int64{1, 101, 102, 103, 1000, 1001}},
	} {
		if got := mustPlan(t, test.flags, "", test.seeds, 0).Seeds; !slices.Equal(got, test.want) {
			t.Errorf("%+v gave %v", test, got)
		}
	}
}

func TestBadSearchesAreRefused(t *testing.T) {
	for _, test := range []struct {
		flags, axes, seeds string
		trials             int64
		want               string
	}{
		{"", "lr", "", 0, "NAME=VALUES"},
		{"", "gama=1", "", 0, "did you mean gamma?"},
		{"", "seed=1,2", "", 0, "use --seeds"},
		{"", "lr=0.1,2", "", 0, "out of range"},
		{"", "lr=0.1,,0.2", "", 0, "missing"},
		{"", "lr=1e-3,0.001", "", 0, "twice"},
		{"", "hidden=64,128", "", 0, "brackets"},
		{"", "hidden=[64,64", "", 0, "do not match"},
		{"", "lr=0.1 learning_rate=0.2", "", 0, "varied twice"},
		{"learning-rate=0.1", "lr=0.2", "", 0, "both set and varied"},
		{"", ".lemgth=1,2", "", 0, "did you mean length?"},
		{"", "num-minibatches=2,64", "", 0, "with num-minibatches=64: "},
		{"", "env=CartPole-v1,Hoper-v5", "", 0, "did you mean Hopper-v5?"},
		{"num-steps=1000 lstm-hidden-size=4096 lstm-layers=16 seq-len=1", "num-envs=1M", "", 0, "too large"},
		{"", "lr=log:1e-4:1e-2", "", 0, "add --trials"},
		{"", "lr=log:0:1", "", 2, "above 0"},
		{"", "lr=log:1e-3", "", 2, "a range is"},
		{"", "lr=normal:0:1", "", 2, "a range is"},
		{"", "lr=uniform:1:0", "", 2, "below"},
		{"", "lr=uniform:0:2", "", 2, "out of range"},
		{"", "update-epochs=uniform:1:9", "", 2, "int:LOW:HIGH"},
		{"", "update-epochs=int:1:3", "", 4, "only 3 different"},
		{"", "", "", 2, "nothing to draw"},
		{"", "lr=0.1,0.2", "5001", 0, "10,000 runs at most"},
		{"", "lr=log:1e-4:1", "", math.MaxInt64, "10,000 runs at most"},
		{"", "", "0-9e18", 0, "10,000 runs at most"},
		{"", "", "0", 0, "count"},
		{"", "", "3-1", 0, "backwards"},
		{"", "", "1-3,2", 0, "twice"},
		{"", "", "-1,2", 0, "out of range"},
		{"seed=9e18", "", "2", 0, "out of range"},
		{"seed=4", "", "1,2", 0, "leave it out"},
	} {
		_, err := search(test.flags, test.axes, test.seeds, test.trials)
		if !usage.Is(err) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v gave %v", test, err)
		}
	}
}

func TestRandomSearchRepeatsAndTriesEachEnvironment(t *testing.T) {
	const axes = "lr=log:1e-5:1e-2 update-epochs=int:1:9 norm-adv=off,batch env=CartPole-v1,Acrobot-v1"
	few, more := mustPlan(t, "", axes, "1", 2), mustPlan(t, "", axes, "1", 5)
	if len(more.Combinations) != 10 || !slices.Equal(labels(few), labels(more)[:4]) {
		t.Fatalf("2 trials are %q, and 5 are %q", labels(few), labels(more))
	}
	for pair := range slices.Chunk(more.Combinations, 2) {
		a, b := pair[0], pair[1]
		if !slices.Equal(a.Values[:3], b.Values[:3]) || a.config.Env != "CartPole-v1" || b.config.Env != "Acrobot-v1" {
			t.Errorf("a trial is %q and %q", a.Values, b.Values)
		}
	}
}

func TestRangesHaveTheirDistributions(t *testing.T) {
	const draws = 3000
	for _, test := range []struct {
		text string
		// below is the chance of a value under split.
		low, split, high, below float64
	}{
		{"uniform:-1:3", -1, 0, 3, 0.25},
		{"uniform:0.99:0.9999", 0.99, 0.99495, 0.9999, 0.5},
		{"log:1e-6:1e-2", 1e-6, 1e-5, 1e-2, 0.25},
		{"int:1:4", 1, 4, 4, 0.75},
		{"log-int:1:15", 1, 2, 15, 0.25}, // log 2 / log 16
	} {
		a, err := ParseAxis("x="+test.text, true)
		testenv.Must(t, err)
		rng := rand.New(rand.NewPCG(1, 2))
		below := 0.0
		for range draws {
			text, err := a.draw(rng)
			testenv.Must(t, err)
			x, err := strconv.ParseFloat(text, 64)
			if err != nil || x < test.low || x > test.high || text == "-0" || a.span.whole && x != math.Trunc(x) {
				t.Fatalf("%s gave %s", test.text, text)
			}
			if x < test.split {
				below += 1.0 / draws
			}
		}
		if math.Abs(below-test.below) > 0.04 { // over four standard errors
			t.Errorf("%s was under %v with a chance of %v", test.text, test.split, below)
		}
	}
}

func FuzzAxis(f *testing.F) {
	for _, text := range []string{
		"lr=1e-3,3e-4",
		"hidden=[64,64],none",
		"gamma=uniform:0.9:1",
		"num-steps=log-int:1:1k",
		"env=gym:a:b",
	} {
		f.Add(text, false)
		f.Add(text, true)
	}
	f.Fuzz(func(t *testing.T, text string, envArg bool) {
		a, err := ParseAxis(text, envArg)
		if err == nil {
			_, err = a.draw(rand.New(rand.NewPCG(1, 2)))
		}
		if err != nil && !usage.Is(err) {
			t.Errorf("%v is not marked as bad input", err)
		}
	})
}

func FuzzSeeds(f *testing.F) {
	for _, text := range []string{"5", "1,4,7", "101-105", "0..9e18"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var s Seeds
		if s.UnmarshalText(text) != nil {
			return
		}
		if seeds, err := s.from(1); err != nil || len(seeds) == 0 || len(seeds) > MostRuns || slices.Min(seeds) < 0 {
			t.Errorf("%q gave %v, %v", text, seeds, err)
		}
	})
}
