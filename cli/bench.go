package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/model/device/cuda"
	"github.com/ppotui/ppotui/model/placement"
)

type benchOptions struct {
	Sizes *integer `arg:"--sizes" placeholder:"N" help:"Time only the N smallest of the three sizes"`
	JSON  bool     `arg:"--json" help:"Print one object for each timing"`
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
	sizes := []timing{{Hidden: []int{64, 64}, Samples: 64}, {Hidden: []int{256, 256}, Samples: 4096}, {Hidden: []int{1024, 1024}, Samples: 32_768}}
	if o.Sizes != nil {
		if *o.Sizes < 1 || int(*o.Sizes) > len(sizes) {
			return usage.Errorf("--sizes: %d is out of range (1 to %d)", *o.Sizes, len(sizes))
		}
		sizes = sizes[:*o.Sizes]
	}
	system, err := cuda.Discover()
	if err != nil && !errors.Is(err, cuda.ErrNoHardware) {
		a.warn("no GPU is timed: " + err.Error())
	}

	if !o.JSON {
		fmt.Fprint(a.stdout, "One optimiser step on a minibatch, with Hopper's 11 inputs and 3 actions\n\n")
		fmt.Fprintf(a.stdout, "%-10s %7s %10s %9s  %s\n", "HIDDEN", "SAMPLES", "MS", "GFLOP/S", "DEVICE")
	}
	for _, size := range sizes {
		if err := a.time(size, cpu.New(), o.JSON); err != nil {
			return err
		}
		for _, gpu := range system.GPUs {
			dev, err := cuda.Open(gpu.Ordinal)
			if err == nil {
				err = a.time(size, dev, o.JSON)
				dev.Close()
			}
			if err != nil {
				a.warn(fmt.Sprintf("cuda:%d is not timed: %v", gpu.Ordinal, err))
			}
		}
	}
	return nil
}

func (a app) time(t timing, dev device.Device, asJSON bool) error {
	shape := model.Spec{Inputs: 11, Hidden: t.Hidden, Activation: device.Tanh, Continuous: 3}
	took, err := placement.TimeOptimizerStep(dev, shape, t.Samples, 1, time.Second)
	if err != nil {
		return err
	}
	if t.Device, t.Seconds = dev.Name(), took.Seconds(); asJSON {
		return json.NewEncoder(a.stdout).Encode(t)
	}
	_, err = fmt.Fprintf(a.stdout, "%-10s %7s %10s %9s  %s\n", fmt.Sprintf("%d,%d", t.Hidden[0], t.Hidden[1]), format.Count(int64(t.Samples)),
		format.Number(1000*t.Seconds), format.Number(placement.TrainingFLOPs(shape, float64(t.Samples))/t.Seconds/1e9), format.Printable(t.Device))
	return err
}
