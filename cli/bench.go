package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/model/device/cuda"
	"github.com/ppotui/ppotui/model/placement"
)

type benchOptions struct {
	Sizes *integer `arg:"--sizes" placeholder:"N"`
	JSON  bool     `arg:"--json"`
}

func (benchOptions) help() flagHelp {
	return flagHelp{
		"sizes": "Time only the N smallest of the three sizes",
		"json":  "Print one object for each timing",
	}
}

// timing is one device's time for one size.
type timing struct {
	Device  string  `json:"device"`
	Hidden  []int   `json:"hidden"`
	Samples int     `json:"samples"`
	Seconds float64 `json:"seconds"`
}

func (a app) bench(c command, args []string) error {
	var o benchOptions
	if err := parse(a, c, args, &o, nil); err != nil {
		return err
	}
	sizes := []timing{
		{Hidden: []int{64, 64}, Samples: 64},
		{Hidden: []int{256, 256}, Samples: 4096},
		{Hidden: []int{1024, 1024}, Samples: 32_768},
	}
	if err := o.Sizes.checkCount("--sizes", int64(len(sizes))); err != nil {
		return err
	}
	if o.Sizes != nil {
		sizes = sizes[:*o.Sizes]
	}
	if o.JSON {
		return a.timeDevices(sizes, func(t timing) error { return a.printJSON(t) })
	}

	fmt.Fprint(a.stdout, "One optimiser step on a minibatch, with Hopper's 11 inputs and 3 actions\n\n")
	table := format.Table{Columns: []format.Column{
		{Title: "HIDDEN", Priority: 3},
		{Title: "SAMPLES", AlignRight: true, Priority: 2},
		{Title: "MS", AlignRight: true, Priority: 4},
		{Title: "GFLOP/S", AlignRight: true, Priority: 1},
		{Title: "DEVICE", Overflow: format.Wrap},
	}}
	timingErr := a.timeDevices(sizes, func(t timing) error {
		hidden := fmt.Sprintf("%d,%d", t.Hidden[0], t.Hidden[1])
		gigaflops := placement.TrainingFLOPs(t.network(), float64(t.Samples)) / t.Seconds / 1e9
		table.Add(hidden, format.Count(int64(t.Samples)), format.Number(1000*t.Seconds), format.Number(gigaflops), t.Device)
		return nil
	})
	printErr := table.Print(a.stdout)
	return cmp.Or(timingErr, printErr)
}

// timeDevices reports each size's time on the CPU and on each GPU. A GPU that fails gives only a warning.
func (a app) timeDevices(sizes []timing, report func(timing) error) error {
	system, err := cuda.Discover()
	if err != nil && !errors.Is(err, cuda.ErrNoHardware) {
		a.warn("no GPU is timed: " + err.Error())
	}
	for _, size := range sizes {
		if err := size.measure(cpu.New(), report); err != nil {
			return err
		}
		for _, gpu := range system.GPUs {
			dev, err := cuda.Open(gpu.Ordinal)
			if err == nil {
				err = size.measure(dev, report)
				dev.Close()
			}
			if err != nil {
				a.warn(fmt.Sprintf("cuda:%d is not timed: %v", gpu.Ordinal, err))
			}
		}
	}
	return nil
}

func (t timing) network() model.Spec {
	return model.Spec{Inputs: 11, Hidden: t.Hidden, Activation: device.Tanh, Continuous: 3}
}

func (t timing) measure(dev device.Device, report func(timing) error) error {
	took, err := placement.TimeOptimizerStep(dev, t.network(), t.Samples, 1, time.Second)
	if err != nil {
		return err
	}
	t.Device = dev.Name()
	t.Seconds = took.Seconds()
	return report(t)
}
