// Package gpucheck tries a GPU on what ppotui would ask of it, and reports how that went.
//
// This package is not part of ppotui's stable API, and may change.
package gpucheck

import (
	"fmt"
	"strings"

	"github.com/ppotui/ppotui/envs"
	_ "github.com/ppotui/ppotui/envs/builtin" // The workloads are the built-in tasks'.
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/placement"
	"github.com/ppotui/ppotui/train/policy"
)

// Perceptrons returns three sizes of network, with Hopper's 11 inputs and 3 actions.
func Perceptrons() (workloads []placement.Workload) {
	for _, size := range []struct{ width, samples int }{{64, 64}, {256, 4096}, {1024, 32_768}} {
		workloads = append(workloads, placement.Workload{
			Name:   fmt.Sprintf("%d,%d", size.width, size.width),
			Shape:  model.Spec{Inputs: 11, Hidden: []int{size.width, size.width}, Activation: device.Tanh, Continuous: 3},
			Chunks: size.samples,
			Length: 1,
		})
	}
	return workloads
}

// preset is a run whose network and minibatch make a workload.
type preset struct {
	name     string
	settings string
	envArgs  []envs.Arg
	// frames, unless 0, replaces the environment's spaces with an Atari game's, which would need Python.
	frames int
}

var pixels = []envs.Arg{{Key: "obs", Value: "pixels"}}

var presets = []preset{
	{name: "hopper", settings: "env=Hopper-v5"},
	{name: "humanoid", settings: "env=Humanoid-v5"},
	{name: "locomotion", settings: "env=Locomotion-v0"},
	{name: "recurrent", settings: "env=CartPoleNoVel-v1 preset=recurrent"},
	{name: "racing", settings: "env=Racing-v0 preset=racing"},
	{name: "cleanrl atari", settings: "env=CartPole-v1 preset=cleanrl num-envs=8 encoder-size=512 hidden=none", frames: 4},
	{name: "atari", settings: "env=CartPole-v1 preset=atari fit-obs=false", frames: 1},
	{name: "teams", settings: "env=CoopCrafting-v0 preset=teams", envArgs: pixels},
}

// Presets returns the network and the minibatch of each preset, on a task that it is meant for.
func Presets() (workloads []placement.Workload, err error) {
	for _, p := range presets {
		w, err := p.workload()
		if err != nil {
			return nil, fmt.Errorf("the %s workload: %w", p.name, err)
		}
		workloads = append(workloads, w)
	}
	return workloads, nil
}

func (p preset) workload() (placement.Workload, error) {
	layer := settings.Layer{EnvArgs: p.envArgs}
	for word := range strings.FieldsSeq(p.settings) {
		assignment, err := settings.ParseAssignment(word)
		if err != nil {
			return placement.Workload{}, err
		}
		layer.Values = append(layer.Values, assignment)
	}
	c, err := settings.Resolve(layer)
	if err != nil {
		return placement.Workload{}, err
	}
	spec, err := policy.Describe(&c)
	if err != nil {
		return placement.Workload{}, err
	}
	if p.frames > 0 {
		spec.Observation = envs.ObservationSpace{Image: envs.ImageShape{Height: 84, Width: 84, Channels: p.frames}}
		spec.Action = envs.ActionSpace{Choices: []int{6}}
	}
	samples := c.NumEnvs * c.NumSteps * spec.Agents / policy.Networks(&c, spec) / c.NumMinibatches
	return placement.Workload{
		Name:   p.name,
		Shape:  policy.Shape(&c, spec),
		Chunks: samples / c.ChunkLength(),
		Length: c.ChunkLength(),
		SOAP:   c.Optimizer == settings.SOAP,
	}, nil
}
