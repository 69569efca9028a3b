package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestImportsPointOneWay(t *testing.T) {
	const module = "github.com/ppotui/ppotui/"
	for part, forbidden := range map[string][]string{
		"model":    {"envs", "train", "logging", "tui", "cli", "internal/settings", "internal/protocol"},
		"envs":     {"model", "train", "logging", "tui", "cli", "internal/settings", "internal/protocol"},
		"logging":  {"train", "tui", "cli"},
		"tui":      {"train", "cli", "logging/wandb", "envs/builtin"},
		"train":    {"tui", "cli"},
		"internal": {"train", "logging", "tui", "cli"},
	} {
		listed, err := exec.Command("go", "list", "-deps", "./"+part+"/...").Output()
		if err != nil {
			t.Fatal(err)
		}
		for dependency := range strings.FieldsSeq(string(listed)) {
			for _, other := range forbidden {
				if strings.HasPrefix(dependency+"/", module+other+"/") {
					t.Errorf("%s depends on %s", part, dependency)
				}
			}
		}
	}
}
