package gpucheck

import (
	"context"
	"errors"
	"flag"
	"regexp"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/placement"
)

var withCUDA = flag.Bool("cuda", false, "report on cuda:0, and fail if it cannot be opened")

func TestThePresetsHaveTheirMinibatches(t *testing.T) {
	workloads, err := Presets()
	testenv.Must(t, err)
	// These are ppo_atari.py's batch and NatureCNN's parameters, with 6 actions.
	const samples, parameters = 256, 1_687_719
	for _, w := range workloads {
		if w.Name != "cleanrl atari" {
			continue
		}
		count := 0
		for _, layer := range w.Shape.Layout().DenseLayers {
			count += (layer.In + 1) * layer.Out
		}
		if w.Samples() != samples || count != parameters {
			t.Errorf("it has %d parameters: %+v", count, w)
		}
		return
	}
	t.Error("CleanRL's Atari is missing")
}

func TestAReportHasEverySectionAndGoesOnAfterAFailure(t *testing.T) {
	if !*withCUDA {
		t.Skip("it needs -cuda")
	}
	broken := placement.Case{Name: "broken", Run: func(device.Device) error { return errors.New("as planned") }}
	plan := Plan{
		Conformance: []placement.Case{broken, placement.Conformance()[0]},
		Runs:        []Run{{"CartPole-v1", nil, "total-timesteps=64 num-steps=8 hidden=8 num-eval-runs=1"}},
		Workloads:   []placement.Workload{{Name: "small", Shape: Perceptrons()[0].Shape, Chunks: 9, Length: 1}},
	}
	var text strings.Builder
	if err := plan.Write(t.Context(), &text, 0); !errors.Is(err, ErrFailed) {
		t.Errorf("the result is %v", err)
	}
	for _, want := range []string{
		`broken +FAILED: as planned +FAILED: as planned\n`,
		`hopper +right +right\n`,
		`CartPole-v1( +return \S+ after 64 steps in [\d.]+ s){2}\n`,
		`small +9( +[\d.]+){3}\n`,
		`small +adamW +1 +[\d.e-]+\n`,
	} {
		if !regexp.MustCompile(want).MatchString(text.String()) {
			t.Errorf("%q is missing from\n%s", want, &text)
		}
	}

	stopped, stop := context.WithCancel(t.Context())
	stop()
	text.Reset()
	err := plan.Write(stopped, &text, 0)
	if !errors.Is(err, context.Canceled) || !regexp.MustCompile(`hopper +skipped`).MatchString(text.String()) {
		t.Errorf("a stopped report ends with %v, after\n%s", err, &text)
	}
}
