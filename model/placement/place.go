// Package placement chooses the device that a network trains on, and checks that the
// device computes correctly before it is trusted.
//
// This package is not part of ppotui's stable API, and may change.
package placement

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/model/device/cuda"
)

// The least work, in floating-point operations, that is worth sending to a GPU. The first lies
// between the work of a run that was slower on an H200 and one that was faster (docs/gpu.md). The second
// is an estimate: the round trip for a step's actions takes as long as a CPU core needs for a fifth of it.
const (
	minMinibatchFLOPs = 1e8
	minActingFLOPs    = 3e7
)

// minCuBLASFLOPs is the least work in a minibatch that has a product large enough for cuBLAS.
const minCuBLASFLOPs = 6 * cuda.LargeProduct

// TrainingFLOPs estimates the operations in a forward and backward pass over some samples.
// Each use of a parameter costs two forwards, and four backwards.
func TrainingFLOPs(shape model.Spec, samples float64) float64 {
	layout := shape.Layout()
	return 6 * float64(layout.Multiplications()) * samples
}

// Request describes the work of a run, and what its user asked for.
type Request struct {
	// Shape is the network's. A team's separate networks take turns on a GPU, so the
	// work of one decides for all.
	Shape model.Spec
	// Envs counts the environments of all ranks. Agents is how many agents of an
	// environment share the network, each of which adds a sample to every step.
	Envs, Agents int
	// Steps is the length of a rollout, which is split into Minibatches.
	Steps, Minibatches int
	// Async says that collection runs at the same time as learning.
	Async bool
	// SOAP says that the optimiser rotates the weights.
	SOAP bool

	// CPU and CUDA each insist on that device. With neither, the amount of work decides.
	CPU, CUDA bool
	// Ordinal is the number of the first GPU to use.
	Ordinal int
	// Gorgonia says that gorgonia computes the gradients, which it does on the CPU.
	Gorgonia bool
}

// stepSamples returns how many samples a step gives each of some ranks.
func (r Request) stepSamples(rankCount int) float64 {
	return float64(r.Envs) * float64(r.Agents) / float64(rankCount)
}

func (r Request) minibatchFLOPs(rankCount int) float64 {
	return TrainingFLOPs(r.Shape, r.stepSamples(rankCount)*float64(r.Steps)/float64(r.Minibatches))
}

// WantsGPU reports whether a run on some ranks would train on a GPU, if it had one.
func (r Request) WantsGPU(rankCount int) bool {
	return r.CUDA || !r.CPU && !r.Gorgonia && r.minibatchFLOPs(rankCount) >= minMinibatchFLOPs
}

// Placement is where a run computes.
type Placement struct {
	// Device runs the learner.
	Device device.Device
	// Name and Reason tell the user which device was chosen, and why.
	Name, Reason string
	// FellBack says that a GPU was wanted, and the machine has one that cannot be used,
	// or has a cuBLAS that cannot.
	FellBack bool
	// Acting is nil unless actions are chosen on the GPU too. With [Request.Async] it
	// has a queue of its own there, beside the learner's.
	Acting device.Device

	gpu, asyncGPU *cuda.Device // nil if they are not used
}

// Place chooses a device, and calls build to put the run on it. If a GPU turns out
// to be unusable, and the request allows, it calls build again for the CPU.
func Place(r Request, group *ranks.Group, build func(*Placement) error) (*Placement, error) {
	minibatchFLOPs := r.minibatchFLOPs(group.Size())
	workText := "a minibatch is " + format.Number(minibatchFLOPs/1e6) + " MFLOP"
	if group.Size() > 1 {
		workText += " a rank"
	}

	host := cpu.New()
	onCPU := &Placement{Device: host, Name: host.Name()}
	switch {
	case r.Gorgonia:
		onCPU.Name = "cpu gorgonia"
		onCPU.Reason = "the gorgonia backend runs there"
	case r.CPU:
		onCPU.Reason = "as asked"
	case !r.WantsGPU(group.Size()):
		onCPU.Reason = workText + ", too little for a GPU"
	default:
		onGPU := &Placement{Reason: workText}
		if r.CUDA {
			onGPU.Reason = "as asked"
		}
		ordinal := ordinalForRank(r.Ordinal, group.Host())
		// Acting is a forward pass of the actor alone: a third of the work of half the network.
		actsOnGPU := TrainingFLOPs(r.Shape, r.stepSamples(group.Size()))/6 >= minActingFLOPs
		gpuErr := onGPU.openGPU(ordinal, r, minibatchFLOPs >= minCuBLASFLOPs, actsOnGPU)
		var buildErr error
		if gpuErr == nil {
			gpuErr, buildErr = onGPU.buildOnGPU(build)
		}
		switch {
		case gpuErr == nil && buildErr == nil:
			return onGPU, nil
		case gpuErr == nil:
			return nil, buildErr
		case r.CUDA && errors.Is(gpuErr, device.ErrWrongResult):
			return nil, fmt.Errorf("cannot train on cuda:%d: %w; use --device cpu", ordinal, gpuErr)
		case r.CUDA:
			return nil, usage.Errorf("cannot train on cuda:%d: %w; use --device cpu, or see ppotui doctor", ordinal, gpuErr)
		case errors.Is(gpuErr, cuda.ErrNoHardware):
			onCPU.Reason = cuda.ErrNoHardware.Error()
		default:
			onCPU.Reason = "a GPU would pay, but " + gpuErr.Error()
			onCPU.FellBack = true
		}
	}
	return onCPU, build(onCPU)
}

// ordinalForRank assigns a machine's GPUs to its ranks round-robin, starting at first.
// A scheduler may instead show each rank only its own GPU.
func ordinalForRank(first int, host ranks.Host) int {
	if host.Rank == 0 {
		return first
	}
	system, _ := cuda.Discover() // Opening the GPU will report any error.
	return first + host.Rank%max(1, len(system.GPUs)-first)
}

// openGPU checks a GPU against the CPU, and then opens it for the run.
func (p *Placement) openGPU(ordinal int, r Request, hasLargeProducts, actsOnGPU bool) error {
	// The check opens the GPU separately, so that closing it frees the check's memory.
	// It closes last, so that the CUDA context is not created twice.
	trial, err := cuda.Open(ordinal)
	if err != nil {
		return err
	}
	defer trial.Close()
	if err := checkForRun(trial, r); err != nil {
		return err
	}

	p.gpu, err = cuda.Open(ordinal)
	if err != nil {
		return err
	}
	if hasLargeProducts {
		p.tryCuBLAS(trial)
	}
	p.Device = p.gpu
	p.Name = p.gpu.Name()
	if !actsOnGPU {
		return nil
	}
	if r.Async {
		p.asyncGPU, err = cuda.Open(ordinal)
		if err != nil {
			p.Close()
			return err
		}
	}
	p.Acting = cmp.Or(p.asyncGPU, p.gpu)
	return nil
}

// checkForRun checks the kernels that a run will use.
func checkForRun(gpu *cuda.Device, r Request) error {
	if err := gpu.CheckTiles(); err != nil {
		return err
	}
	if err := Check(gpu, r.Shape); err != nil {
		return err
	}
	if r.SOAP {
		return checkSOAP(gpu)
	}
	return nil
}

// tryCuBLAS has the run use cuBLAS, if that passes its check on another handle of the same GPU.
// Otherwise it adds why not to the reason.
func (p *Placement) tryCuBLAS(trial *cuda.Device) {
	err := trial.CheckCuBLAS()
	if err == nil {
		err = p.gpu.UseCuBLAS(cuda.LargeProducts)
	}
	switch {
	case errors.Is(err, cuda.ErrNoCuBLAS):
		p.Reason += "; " + err.Error()
	case err != nil:
		p.Reason += "; cuBLAS is not used: " + err.Error()
		p.FellBack = true
	}
}

// buildOnGPU calls build, and returns any failure of the GPU, such as a lack of memory,
// apart from build's own error. After either, the GPU is closed.
func (p *Placement) buildOnGPU(build func(*Placement) error) (gpuErr, buildErr error) {
	buildErr = build(p)
	gpuErr = p.gpu.Wait()
	if gpuErr == nil && p.asyncGPU != nil {
		gpuErr = p.asyncGPU.Wait()
	}
	if gpuErr != nil || buildErr != nil {
		p.Close()
	}
	return gpuErr, buildErr
}

// ForLearner returns the device for one more learner. On the CPU each gets a device
// of its own, so that they can work in parallel.
func (p *Placement) ForLearner() device.Device {
	if p.gpu != nil {
		return p.gpu
	}
	return cpu.New()
}

// GPULoad returns the GPU's load, or nil if there is no GPU or its load is not known.
func (p *Placement) GPULoad() *cuda.Load {
	if p.gpu == nil {
		return nil
	}
	return p.gpu.Load()
}

// Close releases the device.
func (p *Placement) Close() {
	for _, gpu := range []*cuda.Device{p.asyncGPU, p.gpu} {
		if gpu != nil {
			gpu.Close()
		}
	}
	p.gpu, p.asyncGPU = nil, nil
}
