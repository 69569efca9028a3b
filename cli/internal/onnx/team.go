package onnx

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/policy"
)

// File is the model file of one member of a policy.
type File struct {
	Path string
	// Signature describes its inputs and outputs.
	Signature string
	// Layout says where each part of its observation goes, if there are several.
	Layout []string
	member int
}

// WriteFiles exports a policy that has trained for some steps to a path. A team whose agents
// have their own networks gets a file for each, named after the path, unless agent gives the
// index or the name of one. It returns the files, and the members' [Warnings].
func WriteFiles(p *policy.Policy, step int64, path string, agent *string) (files []File, warnings []string, err error) {
	files, err = planFiles(p, path, agent)
	if err != nil {
		return nil, nil, err
	}
	instance, err := p.NewInstance()
	if err != nil {
		return nil, nil, err
	}
	defer instance.Close()
	for i, file := range files {
		model, err := Export(p, file.member, describe(instance, file.member), step)
		if err != nil {
			return nil, nil, err
		}
		if err := model.Save(file.Path); err != nil {
			return nil, nil, err
		}
		files[i].Signature = model.String()
		files[i].Layout = layout(p.Spec.Of(file.member).Observation)
		for _, warning := range Warnings(p, file.member) {
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	return files, warnings, nil
}

// planFiles returns the files to write. A team gets none unless it can have them all.
func planFiles(p *policy.Policy, path string, agent *string) (files []File, err error) {
	if agent != nil {
		index, err := findAgent(p.Spec, *agent)
		if err != nil {
			return nil, err
		}
		return []File{{Path: path, member: p.MemberOf(index)}}, nil
	}
	if len(p.Members) == 1 {
		return []File{{Path: path}}, nil
	}
	if stat, err := os.Stat(path); err == nil && stat.IsDir() {
		return nil, usage.Errorf("%s is a directory; --onnx needs a file's name", path)
	}
	extension := filepath.Ext(path)
	for member := range p.Members {
		memberPath := strings.TrimSuffix(path, extension) + "." + policy.AgentName(member) + extension
		if _, err := destination(memberPath); err != nil {
			return nil, err
		}
		files = append(files, File{Path: memberPath, member: member})
	}
	return files, nil
}

// agentNames returns each agent's name: its role's, or else one that counts it.
func agentNames(spec envs.Spec) []string {
	names := make([]string, max(spec.Agents, 1))
	for i := range names {
		names[i] = policy.AgentName(i)
		if spec.Roles != nil {
			names[i] = spec.Roles[i].Name
		}
	}
	return names
}

// findAgent returns the index of the agent that a user gave, by that index or by its name.
func findAgent(spec envs.Spec, given string) (int, error) {
	names := agentNames(spec)
	if index, err := strconv.Atoi(given); err == nil {
		if index < 0 || index >= len(names) {
			return 0, usage.Errorf("--agent: %d is out of range (0 to %d)", index, len(names)-1)
		}
		return index, nil
	}
	index := slices.Index(names, given)
	if index < 0 {
		return 0, usage.Errorf("--agent: there is no agent %q; the agents are %s", given, strings.Join(names, ", "))
	}
	return index, nil
}

// inPython is an environment that runs in Python.
type inPython interface {
	SpaceTrees(agent int) (observation, action json.RawMessage)
}

// describe asks an instance of a policy's environment about one agent.
func describe(instance *policy.Instance, agent int) Description {
	description := Description{Starts: policy.Starts(instance.Env, agent)}
	if env, ok := instance.Env.(inPython); ok {
		description.ObservationTree, description.ActionTree = env.SpaceTrees(agent)
	}
	if describer, ok := instance.Env.(envs.Describer); ok {
		description.Metadata = describer.Metadata()
	}
	return description
}
