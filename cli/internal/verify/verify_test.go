package verify

import (
	"os"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	_ "github.com/ppotui/ppotui/envs/builtin"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/policy"
)

func TestAProgramThatIsNoPythonIsNamed(t *testing.T) {
	values := []settings.Assignment{{Name: settings.Env, Value: "Pendulum-v1"}, {Name: "python", Value: "true"}}
	c, err := settings.Resolve(settings.Layer{Values: values})
	if err != nil {
		t.Fatal(err)
	}
	spec, err := policy.Describe(&c)
	if err != nil {
		t.Fatal(err)
	}
	_, err = Replay(t.Context(), policy.New(c, spec, cpu.New()), Options{Steps: 10_000})
	if !usage.Is(err) || !strings.Contains(err.Error(), "true ended without a report") {
		t.Errorf("got %v", err)
	}
}

func TestPythonGetsArgumentsOnlyOnStandardInputAndNoLaunchersVariables(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PMI_SIZE", "2")
	const python = "#!/bin/sh\necho \"$@\" >argv; echo \"$PMI_SIZE\" >size; head -n 1 >stdin; echo {}"
	testenv.Must(t, os.WriteFile("python", []byte(python), 0o700))
	c, err := settings.Resolve(settings.Layer{
		Values:  []settings.Assignment{{Name: settings.Env, Value: "Pendulum-v1"}, {Name: "python", Value: "./python"}},
		EnvArgs: []envs.Arg{{Key: "g", Value: "3.721"}},
	})
	testenv.Must(t, err)
	spec, err := policy.Describe(&c)
	testenv.Must(t, err)
	_, err = Replay(t.Context(), policy.New(c, spec, cpu.New()), Options{Steps: 1})
	testenv.Must(t, err)

	got := map[string]string{}
	for _, name := range []string{"argv", "size", "stdin"} {
		text, err := os.ReadFile(name)
		testenv.Must(t, err)
		got[name] = strings.TrimSpace(string(text))
	}
	if strings.Contains(got["argv"], "3.721") || got["size"] != "" || got["stdin"] != `{"g":3.721}` {
		t.Errorf("Python got %q", got)
	}
}

func TestArgumentsBecomeWhatGymnasiumTakes(t *testing.T) {
	for _, tt := range []struct{ key, value, want string }{
		{"frame-skip", "2", `{"frame_skip":2}`},
		{"healthy_reward", "1", `{"healthy_reward":1}`},
		{"gravity", "1e-1", `{"gravity":0.1}`},
		{"terminate_when_unhealthy", "False", `{"terminate_when_unhealthy":false}`},
		{"include_cvel_in_observation", "1", `{"include_cvel_in_observation":true}`},
		{"healthy_z_range", "(-inf, inf)", `{"healthy_z_range":[-Infinity,Infinity]}`},
		{"main_body", "aux_1", `{"main_body":"aux_1"}`},
	} {
		if got := keywords([]envs.Arg{{Key: tt.key, Value: tt.value}}); got != tt.want {
			t.Errorf("%s=%s gives %s, want %s", tt.key, tt.value, got, tt.want)
		}
	}
}

func TestOnlyJudgedStepsDecide(t *testing.T) {
	for _, tt := range []struct {
		comparisons []Comparison
		want        bool
	}{
		{nil, false},
		{[]Comparison{{Judged: true, Steps: 10_000, Agreeing: 9990}, {Steps: 500}}, true},
		{[]Comparison{{Judged: true, Steps: 10_000, Agreeing: 9989}, {Steps: 1e6, Agreeing: 1e6}}, false},
	} {
		if got := (&Report{Comparisons: tt.comparisons}).Agrees(); got != tt.want {
			t.Errorf("%+v: got %v", tt.comparisons, got)
		}
	}
}
