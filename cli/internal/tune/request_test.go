package tune

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

func layer(tb testing.TB, words string) (l settings.Layer) {
	tb.Helper()
	for word := range strings.FieldsSeq(words) {
		a, err := settings.ParseAssignment(word)
		testenv.Must(tb, err)
		if a.Name == "obs" {
			l.EnvArgs = append(l.EnvArgs, envs.Arg{Key: a.Name, Value: a.Value})
		} else {
			l.Values = append(l.Values, a)
		}
	}
	return l
}

// request is for the scripted environment, unless the flags say otherwise.
func request(tb testing.TB, flags string, vary ...string) *Request {
	tb.Helper()
	return &Request{
		Flags: layer(tb, "env="+testenv.ID+" "+flags), Vary: vary, Sampler: TPE, Prune: true, Budget: 8 * time.Minute,
	}
}

func mustPlan(tb testing.TB, r *Request) *Plan {
	tb.Helper()
	p, err := r.Plan()
	testenv.Must(tb, err)
	p.Steps = p.baseline.TotalTimesteps
	p.Expected = time.Second
	return p
}

func searched(p *Plan) (names []string) {
	for _, axis := range p.axes {
		names = append(names, axis.Key())
	}
	return names
}

func TestTheDefaultSpaceFitsTheTaskAndHoldsItsBaseline(t *testing.T) {
	for _, test := range []struct{ flags, has, lacks string }{
		{"", "log-std-init hidden", "seq-len"},
		{"env=CartPole-v1", "ent-coef hidden", "log-std-init"},
		{"env=CartPole-v1 preset=cleanrl", "minibatch-size", "desired-kl"},
		{"env=Hopper-v5", "log-std-fall", "desired-kl"},
		{"env=Pendulum-v1", "desired-kl", "log-std-fall"},
		{"env=PendulumNoVel-v1", "seq-len", "kl-coef"},
		{"env=Signal-v0 obs=pixels", "learning-rate", "hidden"},
	} {
		p := mustPlan(t, request(t, test.flags))
		names := searched(p)
		isLacking := func(name string) bool { return !slices.Contains(names, name) }
		if slices.ContainsFunc(strings.Fields(test.has), isLacking) || !isLacking(test.lacks) || p.origin == nil {
			t.Errorf("%+v has the baseline at %v in\n%s", test, p.origin, p.preview())
		}
		rng := rand.New(rand.NewPCG(1, 0))
		possible := 0
		for range 100 {
			if _, err := p.valuesAt(p.space.Uniform(rng)); err == nil {
				possible++
			}
		}
		if possible < 50 {
			t.Errorf("%s can train only %d points of 100 in\n%s", test.flags, possible, p.preview())
		}
	}
}

func TestTheSpaceHoldsAnOddBaselineToo(t *testing.T) {
	const odd = "lr=0.9 num-envs=3 num-steps=7 num-minibatches=2 update-epochs=1 gamma=1 gae-lambda=0.1 " +
		"clip-coef=0.123456789012345 ent-coef=0.0007 log-std-init=2 hidden=301,1 desired-kl=0.7"
	r := request(t, "")
	r.File = layer(t, odd)
	if p := mustPlan(t, r); p.origin == nil || len(p.axes) < 10 {
		t.Errorf("the baseline is at %v in\n%s", p.origin, p.preview())
	}
}

func TestWhatTheUserGivesIsFixed(t *testing.T) {
	r := request(t, "lr=0.01 minibatch-size=32", "gamma=0.5,0.6", "activation=tanh,relu")
	r.File = layer(t, "n_epochs=3")
	p := mustPlan(t, r)
	rng := rand.New(rand.NewPCG(1, 0))
	rollouts := map[int]bool{}
	for range 30 {
		values, err := p.valuesAt(p.space.Uniform(rng))
		testenv.Must(t, err)
		c, err := p.runConfig(values)
		testenv.Must(t, err)
		rollouts[c.NumSteps] = true
		if c.LearningRate != 0.01 || c.BatchSize() != 32*int64(c.NumMinibatches) || c.UpdateEpochs != 3 || c.Gamma > 0.6 {
			t.Fatalf("a trial has\n%s", c.YAML())
		}
	}
	if len(rollouts) < 2 || p.origin != nil {
		t.Errorf("the rollouts are %v, and a baseline outside the space is at %v", rollouts, p.origin)
	}
	r.OnlyVaried = true
	if got := searched(mustPlan(t, r)); !slices.Equal(got, []string{"gamma", "activation"}) {
		t.Errorf("only %q are searched", got)
	}
}

func TestBestSettingsAreAPlaceToStartFrom(t *testing.T) {
	first := mustPlan(t, request(t, "seed=7"))
	values := first.baselineValues()
	values[0] = "0.00123"
	contents, err := first.configFile(values, "a remark\nseed: 3")
	testenv.Must(t, err)
	r := request(t, "")
	r.File, err = settings.ParseYAML(bestFile, contents)
	testenv.Must(t, err)
	again := mustPlan(t, r)
	if r.File.Sets(settings.Seed) || again.FixedLength || !slices.Equal(again.baselineValues(), values) {
		t.Errorf("from\n%s\nthe space is\n%s", contents, again.preview())
	}
}

func TestShortenedRunsKeepTheSettingsOfTheFullLength(t *testing.T) {
	p := mustPlan(t, request(t, "env=Hopper-v5"))
	p.Steps = 100_000
	trial, err := p.runConfig(p.baselineValues())
	testenv.Must(t, err)
	contents, err := p.configFile(p.baselineValues(), "")
	testenv.Must(t, err)
	file, err := settings.ParseYAML(bestFile, contents)
	testenv.Must(t, err)
	best, err := settings.Resolve(file, settings.Layer{Values: p.runChanges()})
	testenv.Must(t, err)

	short := mustPlan(t, request(t, "env=Hopper-v5 total-timesteps=100k")).baseline
	isForLongRuns := trial.NumSteps == p.baseline.NumSteps && trial.NumSteps != short.NumSteps
	if !isForLongRuns || !slices.Equal(best.YAML(), trial.YAML()) {
		t.Errorf("a trial has\n%s\nand best.yaml at its length\n%s", trial.YAML(), best.YAML())
	}
}

func TestALaterPresetAddsNothingToTheBestSettings(t *testing.T) {
	p := mustPlan(t, request(t, "env=Hopper-v5 log-std-fall=off"))
	contents, err := p.configFile(p.baselineValues(), "")
	testenv.Must(t, err)
	// The release that wrote the file did not know this setting, which the preset turns on.
	older := strings.Replace(string(contents), "log-std-fall: off\n", "", 1)
	path := filepath.Join(t.TempDir(), bestFile)
	testenv.Must(t, os.WriteFile(path, []byte(older), 0o666))
	file, err := rundir.ReadLayer(path)
	testenv.Must(t, err)
	best, err := settings.Resolve(file)
	testenv.Must(t, err)
	if older == string(contents) || best.LogStdFall != 0 {
		t.Errorf("from\n%s\nlog-std-fall is %v", older, best.LogStdFall)
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	for _, test := range []struct{ flags, vary, want string }{
		{"", "env=CartPole-v1,Acrobot-v1", "compare its values with ppotui sweep"},
		{"", "total-timesteps=1k,2k", "cannot vary"},
		{"", "time-limit=5,6", "add --rank-by"},
		{"lr=0.1", "learning_rate=0.1,0.2", "both set and varied"},
		{"", "lr=0.1,0.2 lr=0.3", "varied twice"},
		{"", "update-epochs=uniform:1:9", "int:LOW:HIGH"},
		{"lstm-hidden-size=8 seq-len=16", "num-steps=64,100", "with num-steps=100: "},
		{"", "lrr=1,2", "did you mean"},
	} {
		_, err := request(t, test.flags, strings.Fields(test.vary)...).Plan()
		if !usage.Is(err) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v gave %v", test, err)
		}
	}
}
