package main

import (
	"fmt"
	"regexp"
	"strings"
)

// platformTags says where each target's binary runs. On Linux it loads glibc, but needs no particular
// version of it, and older pips know that platform only by its second name. Go 1.26 needs macOS 12.
var platformTags = map[string][]string{
	"linux/amd64":  {"manylinux_2_17_x86_64", "manylinux2014_x86_64"},
	"linux/arm64":  {"manylinux_2_17_aarch64", "manylinux2014_aarch64"},
	"darwin/amd64": {"macosx_12_0_x86_64"},
	"darwin/arm64": {"macosx_12_0_arm64"},
}

// anyPython is the tags of the interpreter and its ABI, since nothing links against Python.
const anyPython = "py3-none"

// name is what tells one wheel from another.
type name struct {
	// version follows PEP 440.
	version   string
	platforms []string
}

func newName(target, version string) (name, error) {
	platforms, ok := platformTags[target]
	if !ok {
		return name{}, fmt.Errorf("the target %q has no platform tag", target)
	}
	converted, err := pythonVersion(version)
	return name{converted, platforms}, err
}

func (n name) fileName() string {
	return fmt.Sprintf("ppotui-%s-%s-%s.whl", n.version, anyPython, strings.Join(n.platforms, "."))
}

// distInfo returns the folder of the wheel's metadata.
func (n name) distInfo() string { return "ppotui-" + n.version + ".dist-info" }

// scripts returns the folder whose files are installed as commands.
func (n name) scripts() string { return "ppotui-" + n.version + ".data/scripts" }

// semanticVersion has groups for the release, a stage before it, that stage's number, and a commit.
var semanticVersion = regexp.MustCompile(`^(\d+\.\d+\.\d+)(?:-(dev|alpha|beta|rc)\.?(\d+)(?:\.(g[0-9a-f]+))?)?$`)

var pythonStages = map[string]string{"dev": ".dev", "alpha": "a", "beta": "b", "rc": "rc"}

// pythonVersion returns a semantic version in PEP 440's normal form.
func pythonVersion(version string) (string, error) {
	match := semanticVersion.FindStringSubmatch(version)
	if match == nil {
		return "", fmt.Errorf("the version %q is not like 1.2.0, 1.2.0-rc.1 or 1.2.0-dev.TIME.gCOMMIT", version)
	}
	release, stage, number, commit := match[1], match[2], match[3], match[4]
	converted := release + pythonStages[stage] + number
	if commit != "" {
		converted += "+" + commit
	}
	return converted, nil
}
