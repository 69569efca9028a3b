package cli

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train"
)

// fault makes one call of one of [faultyEnv]'s methods panic, counting over all instances.
var fault struct {
	sync.Mutex
	method    string
	callsLeft int
	// place is the file and the line of the panic, once it has happened.
	place string
}

func setFault(method string, call int) {
	fault.Lock()
	defer fault.Unlock()
	fault.method = method
	fault.callsLeft = call
	fault.place = ""
}

// faultIsDue counts a call. If it returns true, the caller must panic on its next line.
func faultIsDue(method string) bool {
	fault.Lock()
	defer fault.Unlock()
	if method != fault.method {
		return false
	}
	fault.callsLeft--
	if fault.callsLeft != 0 {
		return false
	}
	_, _, line, _ := runtime.Caller(1)
	fault.place = fmt.Sprintf("(at panic_test.go:%d)", line+1)
	return true
}

// faultyEnv is a user's environment, with episodes of one step.
type faultyEnv struct{}

func init() {
	envs.Register("Faulty-v0", func(*envs.Args) (envs.Env, error) {
		if faultIsDue("factory") {
			panic("a bug")
		}
		return faultyEnv{}, nil
	})
}

func (faultyEnv) Spec() envs.Spec {
	return envs.Spec{Observation: envs.ObservationSpace{Size: 1}, Action: envs.Box(1, -1, 1)}
}

func (faultyEnv) Reset(uint64, []envs.Outcome) error {
	if faultIsDue("Reset") {
		panic("a bug")
	}
	return nil
}

func (faultyEnv) Step(_ []envs.Action, out []envs.Outcome) error {
	if faultIsDue("Step") {
		panic("a bug")
	}
	out[0].Terminated = true
	return nil
}

func (faultyEnv) Draw(scene *envs.Scene) {
	if faultIsDue("Draw") {
		panic("a bug")
	}
	scene.Max = envs.Point{X: 1, Y: 1}
}

func (faultyEnv) AppendBinary(b []byte) ([]byte, error) {
	if faultIsDue("AppendBinary") {
		panic("a bug")
	}
	return b, nil
}

func (faultyEnv) UnmarshalBinary([]byte) error {
	if faultIsDue("UnmarshalBinary") {
		panic("a bug")
	}
	return nil
}

// expectEveryPanicShown runs something once for each call that it makes of a method, with
// that call panicking. run returns what the user is shown.
func expectEveryPanicShown(t *testing.T, method string, run func() string) {
	t.Helper()
	defer setFault("", 0)
	const mostCalls = 8 // Warming up makes a thousand.
	for call := 1; call <= mostCalls; call++ {
		setFault(method, call)
		shown := run()
		testenv.Must(t, os.RemoveAll("new"))
		if fault.place == "" {
			if call == 1 {
				t.Errorf("%s is never called:\n%s", method, shown)
			}
			return
		}
		if !strings.Contains(shown, "panic: a bug "+fault.place) {
			t.Errorf("call %d of %s panics %s, and the user sees:\n%s", call, method, fault.place, shown)
		}
	}
}

func TestAPanicInAUsersEnvironmentShowsItsFileAndLine(t *testing.T) {
	sandbox(t)
	// This is one step in each of two workers, and then one episode of evaluation.
	const oneUpdate = "--env Faulty-v0 --num-envs 2 --workers 2 --num-steps 1 --num-minibatches 1 --total-timesteps 2 " +
		"--hidden 4 --device cpu --num-eval-runs 1 --norm-obs=false "
	ppotui(t, oneUpdate+"--run-dir run")

	for _, tt := range []struct {
		name, words, methods string
		// warns says that the command goes on, and succeeds.
		warns bool
	}{
		{name: "training", words: oneUpdate + "--run-dir new", methods: "factory Reset Step AppendBinary"},
		{name: "async training", words: oneUpdate + "--run-dir new --async", methods: "Step"},
		{name: "warming up", words: oneUpdate + "--run-dir new --norm-obs=true", methods: "Step"},
		{name: "a video in training", words: oneUpdate + "--run-dir new --capture-video", methods: "Draw", warns: true},
		{name: "resuming", words: "resume run --run-dir new --total-timesteps 4", methods: "factory UnmarshalBinary"},
		{name: "evaluation", words: "eval run --episodes 1 --video new.gif", methods: "factory Reset Step Draw"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			for method := range strings.FieldsSeq(tt.methods) {
				expectEveryPanicShown(t, method, func() string {
					o := try(tt.words)
					mustFail := fault.place != "" && !tt.warns
					if (o.status != 0) != mustFail {
						t.Errorf("with a fault in %s %s, got %+v", method, fault.place, o)
					}
					return o.stderr
				})
			}
		})
	}
}

func TestTrainRunReturnsAPanicAsAnError(t *testing.T) {
	sandbox(t)
	options := train.Options{
		Env:    "Faulty-v0",
		RunDir: "new",
		Settings: []string{
			"num-envs=1", "num-steps=2", "num-minibatches=1", "total-timesteps=2",
			"hidden=4", "device=cpu", "num-eval-runs=1", "norm-obs=false",
		},
	}
	for _, method := range []string{"factory", "Step"} {
		expectEveryPanicShown(t, method, func() string {
			_, err := train.Run(t.Context(), options)
			return fmt.Sprint(err)
		})
	}
}
