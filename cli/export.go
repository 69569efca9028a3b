package cli

import (
	"fmt"

	"github.com/ppotui/ppotui/cli/internal/onnx"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/session"
)

type exportOptions struct {
	Target string  `arg:"positional,required" placeholder:"RUN|CHECKPOINT"`
	ONNX   string  `arg:"--onnx" placeholder:"FILE"`
	Agent  *string `arg:"--agent" placeholder:"N|NAME"`
	Python string  `arg:"--python" placeholder:"PATH"`
	envArgOption
}

func (exportOptions) help() flagHelp {
	return flagHelp{
		"onnx":   "The file to write. It replaces an ONNX model, but no other file",
		"agent":  "The one agent to export, from 0 or by name; by default each gets a file, such as team.agent_0.onnx",
		"python": "The Python that describes a gym: or pettingzoo: environment; by default the run's",
	}
}

func (a app) export(c command, args []string) error {
	var o exportOptions
	if err := parse(a, c, args, &o, nil); err != nil {
		return err
	}
	switch o.ONNX {
	case "":
		return usage.Errorf("--onnx is required; the usage is: ppotui %s", c.synopsis)
	case "-":
		return usage.Errorf("--onnx needs a file's name")
	}
	overrides := session.Overrides{EnvArgs: o.EnvArgs.list(), Python: o.Python}
	saved, err := session.LoadPolicy(o.Target, overrides.Apply, a.warn)
	if err != nil {
		return err
	}
	files, warnings, err := onnx.WriteFiles(saved.Policy, saved.Step, o.ONNX, o.Agent)
	if err != nil {
		return err
	}

	for _, warning := range warnings {
		a.warn(warning)
	}
	report := saved.String() + "\n"
	for _, file := range files {
		report += fmt.Sprintf("wrote %s: %s\n", format.Printable(file.Path), file.Signature)
		for _, line := range file.Layout {
			report += "  " + format.Printable(line) + "\n"
		}
	}
	_, err = fmt.Fprint(a.stdout, report)
	return err
}
