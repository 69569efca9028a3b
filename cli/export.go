package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ppotui/ppotui/internal/device/cpu"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/onnx"
	"github.com/ppotui/ppotui/internal/policy"
	"github.com/ppotui/ppotui/internal/rundir"
	"github.com/ppotui/ppotui/internal/usage"
)

type exportOptions struct {
	Target string `arg:"positional,required" placeholder:"RUN|CHECKPOINT"`
	ONNX   string `arg:"--onnx,required" placeholder:"FILE" help:"The file to write. It replaces an ONNX model, but no other file"`
	Python string `arg:"--python" placeholder:"PATH" help:"The Python that describes a gym: environment; by default the run's"`
	envArgOption
}

func (a app) export(c command, args []string) error {
	var o exportOptions
	if err := parse(a, c, args, &o, nil); err != nil {
		return err
	}
	if o.ONNX == "-" {
		return usage.Errorf("--onnx needs a file's name")
	}
	found, err := rundir.Load(o.Target)
	if err != nil {
		return err
	}
	config := found.Timeline.Now
	config.Python = cmp.Or(o.Python, config.Python)
	for _, arg := range o.list() {
		config.SetEnvArg(arg)
	}
	p, err := policy.Load(found.Checkpoint, config, cpu.New())
	if err != nil {
		return err
	}
	starts, err := optionStarts(p)
	if err != nil {
		return err
	}
	model, err := onnx.Export(p, starts, found.Step)
	if err != nil {
		return err
	}
	if err := model.Save(o.ONNX); err != nil {
		return err
	}
	for _, warning := range slices.Concat(found.Warnings(), onnx.Warnings(p)) {
		a.warn(warning)
	}
	_, err = fmt.Fprintf(a.stdout, "%s on %s, step %s\nwrote %s: %s\n",
		format.Printable(found.Path), format.Printable(config.Env), format.Count(found.Step), format.Printable(o.ONNX), model)
	return err
}

// optionStarts returns the value of each choice's first option, or nil if the
// environment counts from 0, as all but Gymnasium's do.
func optionStarts(p *policy.Policy) ([]int, error) {
	instance, err := p.NewInstance()
	if err != nil {
		return nil, err
	}
	defer instance.Close()
	if offset, ok := instance.Env.(interface{ Starts() []int }); ok {
		return offset.Starts(), nil
	}
	return nil, nil
}
