// Package placement chooses where a network trains, and proves that a device
// computes what it should before it is trusted.
package placement

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/model/device/cuda"
)

// These are estimates, in floating-point operations. A minibatch on a GPU is some
// forty kernels, and a step's actions a round trip, which cost about what a core
// takes for a fifth of this much work.
const (
	leastMinibatchWork = 1e8
	leastActingWork    = 3e7
)

// Work returns about how many operations a training pass over some samples takes.
// Each use of a parameter costs two forwards, and four backwards.
func Work(shape model.Spec, samples float64) float64 {
	layout := shape.Layout()
	return 6 * float64(layout.Multiplications()) * samples
}

// Placement is where a run computes.
type Placement struct {
	Device device.Device
	// Name and Reason are for the user. FellBack says that a GPU was wanted, and the
	// machine has one that cannot be used.
	Name, Reason string
	FellBack     bool
	// Acting is nil unless actions are chosen on the GPU too. With the async setting
	// it has a queue of its own there, beside the learner's.
	Acting device.Device

	gpu, beside *cuda.Device // nil if they are not used
}

// Place chooses a device, and calls settle to put the run on it. If a GPU turns
// out not to do, and the settings allow, it calls settle again for the CPU.
//
// agents is how many of an environment's agents share a network, each of which adds a
// sample to every step. Networks that are not shared take turns on a GPU, so the work
// of one decides for all.
func Place(c *settings.Config, shape model.Spec, agents int, group *ranks.Group, settle func(*Placement) error) (*Placement, error) {
	stepSamples := float64(c.NumEnvs) * float64(agents) / float64(group.Size())
	work := Work(shape, stepSamples*float64(c.NumSteps)/float64(c.NumMinibatches))
	workText := "a minibatch is " + format.Number(work/1e6) + " MFLOP"
	if group.Size() > 1 {
		workText += " a rank"
	}

	host := cpu.New()
	p := &Placement{Device: host, Name: host.Name()}
	switch {
	case c.Backend == settings.Gorgonia:
		p.Name, p.Reason = "cpu gorgonia", "the gorgonia backend runs there"
	case c.Device.CPU:
		p.Reason = "as asked"
	case !c.Device.CUDA && work < leastMinibatchWork:
		p.Reason = workText + ", too little for a GPU"
	default:
		gpu, ordinal := &Placement{Reason: workText}, ownGPU(c.Device.Ordinal, group.Host())
		if c.Device.CUDA {
			gpu.Reason = "as asked"
		}
		acts := Work(shape, stepSamples)/6 >= leastActingWork // forwards, for the actor alone
		err, settleErr := gpu.takeGPU(ordinal, shape, acts, c.Async, settle)
		switch {
		case err == nil && settleErr == nil:
			return gpu, nil
		case err == nil:
			return nil, settleErr
		case c.Device.CUDA && errors.Is(err, ErrWrong):
			return nil, fmt.Errorf("cannot train on cuda:%d: %w; use --device cpu", ordinal, err)
		case c.Device.CUDA:
			return nil, usage.Errorf("cannot train on cuda:%d: %w; use --device cpu, or see ppotui doctor", ordinal, err)
		case errors.Is(err, cuda.ErrNoHardware):
			p.Reason = cuda.ErrNoHardware.Error()
		default:
			p.Reason, p.FellBack = "a GPU would pay, but "+err.Error(), true
		}
	}
	return p, settle(p)
}

// ownGPU deals the GPUs from the first on round a machine's ranks. A scheduler may
// instead show each rank only its own.
func ownGPU(first int, host ranks.Host) int {
	if host.Rank == 0 {
		return first
	}
	system, _ := cuda.Discover() // Opening it will say what is wrong.
	return first + host.Rank%max(1, len(system.GPUs)-first)
}

// takeGPU returns what is wrong with the GPU apart from what settle refused.
func (p *Placement) takeGPU(ordinal int, shape model.Spec, acts, async bool, settle func(*Placement) error) (gpuErr, settleErr error) {
	// The check has a device of its own, which takes its memory with it. That
	// closes last, so that the context need not be made twice.
	trial, err := cuda.Open(ordinal)
	if err != nil {
		return err, nil
	}
	if err = Check(trial, shape); err == nil {
		p.gpu, err = cuda.Open(ordinal)
	}
	if err == nil && acts && async {
		p.beside, err = cuda.Open(ordinal)
	}
	if trial.Close(); err != nil {
		p.Close()
		return err, nil
	}

	acting := cmp.Or(p.beside, p.gpu)
	if p.Device, p.Name = p.gpu, p.gpu.Name(); acts {
		p.Acting = acting
	}
	settleErr = settle(p)
	if gpuErr = cmp.Or(p.gpu.Wait(), acting.Wait()); gpuErr != nil || settleErr != nil {
		p.Close()
	}
	return gpuErr, settleErr
}

// ForLearner returns the device for one more learner. Each gets a CPU device of its
// own, so that they can work side by side.
func (p *Placement) ForLearner() device.Device {
	if p.gpu != nil {
		return p.gpu
	}
	return cpu.New()
}

// Load returns how much of the GPU is in use, or nil if that is not known.
func (p *Placement) Load() *protocol.GPULoad {
	if p.gpu == nil {
		return nil
	}
	busy, used, total, known := p.gpu.Load()
	if !known {
		return nil
	}
	return &protocol.GPULoad{Busy: busy, Used: used, Total: total}
}

// Close releases the device.
func (p *Placement) Close() {
	for _, gpu := range []*cuda.Device{p.beside, p.gpu} {
		if gpu != nil {
			gpu.Close()
		}
	}
	p.gpu, p.beside = nil, nil
}
