package onnx

import (
	"encoding/json"
	"fmt"

	"github.com/ppotui/ppotui/train/policy"
)

// spaces is what the Python package needs in order to feed a model, and to sample its actions.
// A file holds it for good, so python/ppotui/_model.py must go on reading any form that it has had.
type spaces struct {
	Agents []string `json:"agents"`
	// Values is the number of continuous values in an action, and Choices the options of each choice.
	Values  int   `json:"values"`
	Choices []int `json:"choices,omitempty"`
	// Observation and Action are left out for an environment in Go.
	Observation json.RawMessage `json:"observation,omitempty"`
	Action      json.RawMessage `json:"action,omitempty"`
}

// encodeSpaces returns the metadata's entry spaces, for a member.
func encodeSpaces(p *policy.Policy, member int, env Description) (string, error) {
	action := p.Spec.Of(member).Action
	encoded, err := json.Marshal(spaces{
		Agents:      agentNames(p.Spec),
		Values:      len(action.Low),
		Choices:     action.Choices,
		Observation: env.ObservationTree,
		Action:      env.ActionTree,
	})
	if err != nil {
		return "", fmt.Errorf("describing the spaces: %w", err)
	}
	return string(encoded), nil
}
