package policy

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

func TestARecordingHoldsEveryStepRaw(t *testing.T) {
	path := filepath.Join(t.TempDir(), "steps.jsonl")
	testenv.Must(t, os.WriteFile(path, []byte("my notes, not a recording"), 0o600))
	if _, err := NewRecorder(path); err == nil {
		t.Fatal("it would overwrite another file")
	}
	testenv.Must(t, os.Remove(path))

	recorder, err := NewRecorder(path)
	testenv.Must(t, err)
	options := EvalOptions{Episodes: 2, Stochastic: true, Step: recorder.Step}
	_, err = newPolicy(t, "env=Hopper-v5 time-limit=4").Evaluate(t.Context(), options)
	testenv.Must(t, errors.Join(err, recorder.Close()))

	data, err := os.ReadFile(path)
	testenv.Must(t, err)
	var previous []float64
	lines := slices.Collect(strings.Lines(string(data)))
	for i, line := range lines {
		var s struct {
			Episode, T              int
			Obs, Action, Qpos, Qvel []float64
			NextObs                 []float64 `json:"next_obs"`
			Truncated               bool
			Metrics                 map[string]float64
		}
		testenv.Must(t, json.Unmarshal([]byte(line), &s))
		if _, has := s.Metrics["env/x_position"]; has != s.Truncated {
			t.Errorf("line %d has the statistics %v", i, s.Metrics)
		}
		inSequence := s.Episode == i/4 && s.T == i%4 && s.Truncated == (s.T == 3)
		followsOn := s.T == 0 || slices.Equal(s.Obs, previous)
		hasJoints := slices.Equal(s.Obs[:5], s.Qpos[1:]) && len(s.Qvel) == 6
		inBounds := slices.Min(s.Action) >= -1 && slices.Max(s.Action) <= 1
		if !inSequence || !followsOn || !hasJoints || !inBounds {
			t.Errorf("line %d is %s", i, line)
		}
		previous = s.NextObs
	}
	if len(lines) != 8 {
		t.Errorf("%d lines, want 8", len(lines))
	}
}
