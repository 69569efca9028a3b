package onnx

import (
	"os"
	"path/filepath"
	"slices"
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
	member    int
}

// WriteFiles exports a policy that has trained for some steps to a path. A team whose agents
// have their own networks gets a file for each, named after the path, unless agent picks one.
// It returns the files, and the members' [Warnings].
func WriteFiles(p *policy.Policy, step int64, path string, agent *int64) (files []File, warnings []string, err error) {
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
		for _, warning := range Warnings(p, file.member) {
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	return files, warnings, nil
}

// planFiles returns the files to write. A team gets none unless it can have them all.
func planFiles(p *policy.Policy, path string, agent *int64) (files []File, err error) {
	switch {
	case agent != nil && (*agent < 0 || *agent >= int64(p.Spec.Agents)):
		return nil, usage.Errorf("--agent: %d is out of range (0 to %d)", *agent, p.Spec.Agents-1)
	case agent != nil:
		return []File{{Path: path, member: p.MemberOf(int(*agent))}}, nil
	case len(p.Members) == 1:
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

// describe asks an instance of a policy's environment about one agent.
func describe(instance *policy.Instance, agent int) Description {
	description := Description{Starts: instance.Starts(agent)}
	if describer, ok := instance.Env.(envs.Describer); ok {
		description.Metadata = describer.Metadata()
	}
	return description
}
