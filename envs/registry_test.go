package envs

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/usage"
)

type probe struct {
	Env
	spec   Spec
	weight float64
	skip   int
	strict bool
	span   [2]float64
}

func (p *probe) Spec() Spec { return p.spec }

func init() {
	Register("Probe-v0", func(a *Args) (Env, error) {
		return &probe{
			spec:   Spec{Observation: ObservationSpace{Size: 1}, Action: Discrete(a.Int("options", 2, 0, 9))},
			weight: a.Float("cost_weight", 1, 0, math.Inf(1)),
			skip:   a.Int("frame_skip", 4, 1, 100),
			strict: a.Bool("strict", true),
			span:   a.Range("z_range", [2]float64{0, 1}),
		}, nil
	})
}

func TestMakeReadsArgumentsAsTyped(t *testing.T) {
	env, err := Make("Probe-v0", Arg{"cost-weight", "5"}, Arg{"cost_weight", "1e-3"},
		Arg{"strict", "False"}, Arg{"z_range", "(0.7, inf)"})
	if err != nil {
		t.Fatal(err)
	}
	p := env.(*probe)
	if p.weight != 1e-3 || p.skip != 4 || p.strict || p.span != [2]float64{0.7, math.Inf(1)} {
		t.Errorf("got %+v", p)
	}
}

func TestMakeNamesWhatIsWrong(t *testing.T) {
	for _, tt := range []struct{ id, key, value, want string }{
		{"Prob-v0", "strict", "1", "did you mean Probe-v0?"},
		{"Elsewhere", "strict", "1", "choose from "},
		{"Probe-v0", "frameskip", "1", "did you mean frame_skip?"},
		{"Probe-v0", "colour", "red", "it takes options, cost_weight"},
		{"Probe-v0", "frame_skip", "0", "not between 1 and 100"},
		{"Probe-v0", "cost_weight", "inf", "not finite"},
		{"Probe-v0", "cost_weight", "-1", "not between 0 and"},
		{"Probe-v0", "strict", "maybe", "not true or false"},
		{"Probe-v0", "z_range", "1", "not a range"},
		{"Probe-v0", "z_range", "2,1", "low to high"},
		{"Probe-v0", "options", "0", "choice 0 has 0 options"},
	} {
		_, err := Make(tt.id, Arg{tt.key, tt.value})
		if !usage.Is(err) || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s with %s=%s: got %v, want %q", tt.id, tt.key, tt.value, err, tt.want)
		}
	}
}

func init() {
	failing := func(text string) Factory { return func(*Args) (Env, error) { return nil, errors.New(text) } }
	Register("Early-v0", failing("the program's"))
	for _, id := range []string{"Early-v0", "Late-v0", "Left-v0"} {
		RegisterDefault(id, failing("the default"))
	}
	Register("Late-v0", failing("the program's"))
}

func TestADefaultYieldsItsIDInEitherOrder(t *testing.T) {
	wants := map[string]string{"Early-v0": "the program's", "Late-v0": "the program's", "Left-v0": "the default"}
	for id, want := range wants {
		if _, err := Make(id); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", id, err, want)
		}
	}
	if got, want := IDs(), []string{"Early-v0", "Late-v0", "Left-v0", "Probe-v0"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRegisterRefusesATakenID(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	Register("Probe-v0", nil)
}

// This package's tests import nothing else that could bring the bridge in.
func TestAGymIDNeedsNoOtherImport(t *testing.T) {
	_, err := MakeWith(gym.Options{Python: "no-such-python"}, "gym:CartPole-v1")
	if err == nil || !strings.Contains(err.Error(), "no-such-python is not found") {
		t.Errorf("got %v", err)
	}
}
