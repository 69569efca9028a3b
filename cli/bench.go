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
	"github.com/ppotui/ppotui/train/gpucheck"
)

type benchOptions struct {
	Sizes   *integer `arg:"--sizes" placeholder:"N"`
	Presets bool     `arg:"--presets"`
	JSON    bool     `arg:"--json"`
}

func (benchOptions) help() flagHelp {
	return flagHelp{
		"sizes":   "Time only the first N networks",
		"presets": "Time the presets' networks, in place of three sizes of perceptron",
		"json":    "Print one object for each timing",
	}
}

// timing is one device's time for one workload.
type timing struct {
	Device  string  `json:"device"`
	Name    string  `json:"name"`
	Hidden  []int   `json:"hidden"`
	Samples int     `json:"samples"`
	Seconds float64 `json:"seconds"`
	// These let bench/torch_update.py build the same network.
	Network model.Spec `json:"network"`
	SeqLen  int        `json:"seq_len"`
}

func (a app) bench(c command, args []string) (err error) {
	var o benchOptions
	if err := parse(a, c, args, &o, nil); err != nil {
		return err
	}
	workloads := gpucheck.Perceptrons()
	about, firstColumn := "with Hopper's 11 inputs and 3 actions", "HIDDEN"
	if o.Presets {
		about, firstColumn = "with each preset's network and optimiser", "PRESET"
		workloads, err = gpucheck.Presets()
		if err != nil {
			return err
		}
	}
	if err := o.Sizes.checkCount("--sizes", int64(len(workloads))); err != nil {
		return err
	}
	if o.Sizes != nil {
		workloads = workloads[:*o.Sizes]
	}
	if o.JSON {
		return a.timeDevices(workloads, func(t timing) error { return a.printJSON(t) })
	}

	fmt.Fprintf(a.stdout, "One optimiser step on a minibatch, %s\n\n", about)
	table := format.Table{Columns: []format.Column{
		{Title: firstColumn, Priority: 3},
		{Title: "SAMPLES", AlignRight: true, Priority: 2},
		{Title: "MS", AlignRight: true, Priority: 4},
		{Title: "GFLOP/S", AlignRight: true, Priority: 1},
		{Title: "DEVICE", Overflow: format.Wrap},
	}}
	timingErr := a.timeDevices(workloads, func(t timing) error {
		gigaflops := placement.TrainingFLOPs(t.Network, float64(t.Samples)) / t.Seconds / 1e9
		table.Add(t.Name, format.Count(int64(t.Samples)), format.Number(1000*t.Seconds), format.Number(gigaflops), t.Device)
		return nil
	})
	printErr := table.Print(a.stdout)
	return cmp.Or(timingErr, printErr)
}

// timeDevices reports each workload's time on the CPU and on each GPU. A GPU that fails gives only a warning.
func (a app) timeDevices(workloads []placement.Workload, report func(timing) error) error {
	system, err := cuda.Discover()
	if err != nil && !errors.Is(err, cuda.ErrNoHardware) {
		a.warn("no GPU is timed: " + err.Error())
	}
	for _, w := range workloads {
		bench := placement.NewBench(w)
		measure := func(dev device.Device) error {
			took, err := bench.Time(dev, time.Second)
			if err != nil {
				return err
			}
			return report(timing{dev.Name(), w.Name, w.Shape.Hidden, w.Samples(), took.Seconds(), w.Shape, w.Length})
		}
		if err := measure(cpu.New()); err != nil {
			return err
		}
		for _, info := range system.GPUs {
			gpu, err := cuda.Open(info.Ordinal)
			if err == nil {
				_ = gpu.UseCuBLAS(cuda.LargeProducts) // A run would go on without it too, and the name tells.
				err = measure(gpu)
				gpu.Close()
			}
			if err != nil {
				a.warn(fmt.Sprintf("cuda:%d is not timed: %v", info.Ordinal, err))
			}
		}
	}
	return nil
}
