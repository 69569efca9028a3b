package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/cli/internal/onnx"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/policy"
	"github.com/ppotui/ppotui/train/rundir"
)

type exportOptions struct {
	Target string   `arg:"positional,required" placeholder:"RUN|CHECKPOINT"`
	ONNX   string   `arg:"--onnx" placeholder:"FILE" help:"The file to write. It replaces an ONNX model, but no other file"`
	Agent  *integer `arg:"--agent" placeholder:"N" help:"The one agent of a team to export, from 0; by default each gets a file, such as team.agent_0.onnx"`
	Python string   `arg:"--python" placeholder:"PATH" help:"The Python that describes a gym: environment; by default the run's"`
	envArgOption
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
	found, err := rundir.Load(o.Target)
	if err != nil {
		return err
	}
	config := found.Timeline.Now
	config.Python = cmp.Or(o.Python, config.Python)
	config.OverrideEnvArgs(o.list())
	p, err := policy.Load(found.Checkpoint, config, cpu.New())
	if err != nil {
		return err
	}
	files, err := o.files(p)
	if err != nil {
		return err
	}
	starts, err := optionStarts(p)
	if err != nil {
		return err
	}
	report := fmt.Sprintf("%s on %s, step %s\n", format.Printable(found.Path), format.Printable(config.Env), format.Count(found.Step))
	warnings := found.Warnings()
	for _, f := range files {
		model, err := onnx.Export(p, f.member, starts, found.Step)
		if err != nil {
			return err
		}
		if err := model.Save(f.path); err != nil {
			return err
		}
		report += fmt.Sprintf("wrote %s: %s\n", format.Printable(f.path), model)
		for _, warning := range onnx.Warnings(p, f.member) {
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	for _, warning := range warnings {
		a.warn(warning)
	}
	_, err = fmt.Fprint(a.stdout, report)
	return err
}

// modelFile is where one member of a policy goes.
type modelFile struct {
	path   string
	member int
}

// files returns those to write. A team gets none unless it can have them all.
func (o *exportOptions) files(p *policy.Policy) (files []modelFile, err error) {
	switch {
	case o.Agent != nil && (*o.Agent < 0 || *o.Agent >= integer(p.Spec.Agents)):
		return nil, usage.Errorf("--agent: %d is out of range (0 to %d)", *o.Agent, p.Spec.Agents-1)
	case o.Agent != nil:
		return []modelFile{{o.ONNX, p.MemberOf(int(*o.Agent))}}, nil
	case len(p.Members) == 1:
		return []modelFile{{o.ONNX, 0}}, nil
	}
	if stat, err := os.Stat(o.ONNX); err == nil && stat.IsDir() {
		return nil, usage.Errorf("%s is a directory; --onnx needs a file's name", o.ONNX)
	}
	extension := filepath.Ext(o.ONNX)
	for i := range p.Members {
		path := strings.TrimSuffix(o.ONNX, extension) + "." + policy.AgentName(i) + extension
		if err := onnx.CheckPath(path); err != nil {
			return nil, err
		}
		files = append(files, modelFile{path, i})
	}
	return files, nil
}

// optionStarts returns [policy.Instance.Starts] for a policy's environment.
func optionStarts(p *policy.Policy) ([]int, error) {
	instance, err := p.NewInstance()
	if err != nil {
		return nil, err
	}
	defer instance.Close()
	return instance.Starts(), nil
}
