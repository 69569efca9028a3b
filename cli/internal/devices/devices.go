// Package devices shares a machine's GPUs among the runs of a sweep or a tuning. Devices round
// differently and differ in speed, so all the runs that leave the choice open get one kind.
package devices

import (
	"fmt"
	"slices"
	"sync"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model/device/cuda"
	"github.com/ppotui/ppotui/train/ppo"
)

// Kind is what a study trains on: [CPU], or the name of a model of GPU. It is "" until one is chosen.
type Kind string

// CPU is the kind that is no GPU.
const CPU Kind = "cpu"

// Choose returns the first working GPU's kind if any of some runs would take a GPU, and otherwise the CPU.
// The warning is "" unless one would, and the machine's cannot be used.
func Choose(configs []*settings.Config) (kind Kind, warning string, err error) {
	system, _ := cuda.Discover() // Without a driver the runs all fall back alike, and say why.
	if len(system.GPUs) == 0 {
		return CPU, "", nil
	}
	wanted, err := anyWantsGPU(configs)
	if !wanted || err != nil {
		return CPU, "", err
	}
	for _, gpu := range system.GPUs {
		problem := check(gpu)
		if problem == nil {
			return Kind(gpu.Name), "", nil
		}
		warning = fmt.Sprintf("the runs train on the CPU; a GPU would pay, but %v", problem)
	}
	return CPU, warning, nil
}

func anyWantsGPU(configs []*settings.Config) (bool, error) {
	for _, c := range configs {
		if !c.Device.IsOpen() {
			continue
		}
		if wanted, err := ppo.WantsGPU(c); wanted || err != nil {
			return wanted, err
		}
	}
	return false, nil
}

// check opens a GPU and tries its matrix products. Each run checks its own network too.
func check(gpu cuda.Info) error {
	device, err := cuda.Open(gpu.Ordinal)
	if err != nil {
		return err
	}
	defer device.Close()
	return device.CheckTiles()
}

// Pool lends the devices of one kind. A nil pool leaves each run to choose. Any goroutine may use it.
type Pool struct {
	// ordinals is empty for the CPU.
	ordinals []int

	mu sync.Mutex
	// runs counts those that are training on each.
	runs []int
}

// Open returns the pool of this machine's working devices of a kind, or an error if it has none.
func Open(kind Kind) (*Pool, error) {
	system, _ := cuda.Discover() // It then has no GPUs.
	if kind == "" || kind == CPU && len(system.GPUs) == 0 {
		return nil, nil
	}
	pool := new(Pool)
	if kind == CPU {
		return pool, nil
	}
	problem := "this machine has none"
	for _, gpu := range system.GPUs {
		if Kind(gpu.Name) != kind {
			continue
		}
		if err := check(gpu); err != nil {
			problem = fmt.Sprintf("cuda:%d cannot be used: %v", gpu.Ordinal, err)
			continue
		}
		pool.ordinals = append(pool.ordinals, gpu.Ordinal)
	}
	if len(pool.ordinals) == 0 {
		return nil, usage.Errorf("its runs train on the GPU %q, and %s; runs on another device would not compare, "+
			"so go on where there is one, or start again", kind, problem)
	}
	pool.runs = make([]int, len(pool.ordinals))
	return pool, nil
}

// Lend returns the device that has the fewest runs, for a run that asks for a device, and a function to
// call when that has ended. It returns the zero device to a run that has made the choice itself.
func (p *Pool) Lend(asked settings.Device) (lent settings.Device, giveBack func()) {
	switch {
	case p == nil || !asked.IsOpen() || asked.CUDA && len(p.ordinals) == 0:
		return settings.Device{}, func() {}
	case len(p.ordinals) == 0:
		return settings.Device{CPU: true}, func() {}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	idlest := slices.Index(p.runs, slices.Min(p.runs))
	p.runs[idlest]++
	return settings.Device{CUDA: true, Ordinal: p.ordinals[idlest]}, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.runs[idlest]--
	}
}
