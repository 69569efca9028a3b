package gpucheck

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/model/device/cuda"
	"github.com/ppotui/ppotui/model/placement"
	"github.com/ppotui/ppotui/train"
)

// ErrFailed is the result of a report in which something failed.
var ErrFailed = errors.New("the GPU failed a check")

// Plan says what a report covers.
type Plan struct {
	Conformance []placement.Case
	Runs        []Run
	Workloads   []placement.Workload
	// Timing is how long each workload is timed for, on each device.
	Timing time.Duration
}

// Run is a short training, of a built-in task.
type Run struct {
	Env      string
	EnvArgs  []envs.Arg
	Settings string
}

// FullPlan returns the plan of `ppotui doctor --gpu-report`.
func FullPlan() (Plan, error) {
	presets, err := Presets()
	return Plan{
		Conformance: placement.Conformance(),
		Runs: []Run{
			{"Hopper-v5", nil, "total-timesteps=300k"},
			{"Locomotion-v0", nil, "total-timesteps=500k"},
			{"CartPoleNoVel-v1", nil, "total-timesteps=200k"},
			{"Landmarks-v0", pixels, "total-timesteps=16k"},
		},
		Workloads: append(Perceptrons(), presets...),
		Timing:    time.Second / 2,
	}, err
}

// report is one under way.
type report struct {
	Plan
	ordinal int
	out     io.Writer
	// writeErr is the first failure to write.
	writeErr error
	failed   bool
}

// Write carries out a plan on a GPU, and writes each section as soon as it is done, so that a
// crash leaves those before it. Once ctx is done it starts nothing more, and says so.
func (p Plan) Write(ctx context.Context, out io.Writer, ordinal int) error {
	// While one handle is open, the others need not create the CUDA context again.
	keeper, err := cuda.Open(ordinal)
	if err != nil {
		return err
	}
	defer keeper.Close()

	r := &report{Plan: p, ordinal: ordinal, out: out}
	r.conformance(ctx)
	r.runs(ctx)
	r.timings(ctx)
	switch {
	case r.writeErr != nil:
		return r.writeErr
	case r.failed:
		return ErrFailed
	}
	return context.Cause(ctx)
}

func (r *report) section(title string, table *format.Table) {
	if r.writeErr == nil {
		_, r.writeErr = fmt.Fprintf(r.out, "\n%s\n\n%s", title, table.Render(0))
	}
}

// attempt returns what a part of the report has to say, or else why it has nothing.
func (r *report) attempt(ctx context.Context, part func() (string, error)) string {
	if ctx.Err() != nil {
		return "skipped"
	}
	text, err := part()
	switch {
	case errors.Is(err, cuda.ErrNoCuBLAS):
		return "no cuBLAS"
	case err != nil:
		r.failed = true
		return "FAILED: " + err.Error()
	}
	return text
}

// onGPU is attempt for a part that gets a fresh handle of the GPU.
func (r *report) onGPU(ctx context.Context, part func(*cuda.Device) (string, error)) string {
	return r.attempt(ctx, func() (string, error) {
		gpu, err := cuda.Open(r.ordinal)
		if err != nil {
			return "", err
		}
		defer gpu.Close()
		return part(gpu)
	})
}

// withCuBLAS is onGPU for a part that needs cuBLAS.
func (r *report) withCuBLAS(ctx context.Context, use cuda.CuBLASUse, part func(*cuda.Device) (string, error)) string {
	return r.onGPU(ctx, func(gpu *cuda.Device) (string, error) {
		if err := gpu.UseCuBLAS(use); err != nil {
			return "", err
		}
		return part(gpu)
	})
}

func columns(titles ...string) *format.Table {
	table := new(format.Table)
	for _, title := range titles {
		table.Columns = append(table.Columns, format.Column{Title: title})
	}
	return table
}

func (r *report) conformance(ctx context.Context) {
	const right = "right"
	table := columns("CASE", "OUR KERNELS", "CUBLAS")
	for _, c := range r.Conformance {
		check := func(gpu *cuda.Device) (string, error) { return right, c.Run(gpu) }
		table.Add(c.Name, r.onGPU(ctx, check), r.withCuBLAS(ctx, cuda.EveryProduct, check))
	}
	checkTF32 := func(gpu *cuda.Device) (string, error) { return right, placement.CheckTF32(gpu) }
	table.Add("a large layer in TF32", "", r.withCuBLAS(ctx, cuda.LargeProducts, checkTF32))
	r.section("Conformance", table)
}

func (r *report) runs(ctx context.Context) {
	table := columns("TASK", "CPU", "GPU")
	for _, run := range r.Runs {
		onCPU := r.attempt(ctx, func() (string, error) { return run.train(ctx, "cpu") })
		onGPU := r.attempt(ctx, func() (string, error) { return run.train(ctx, fmt.Sprint("cuda:", r.ordinal)) })
		table.Add(run.Env, onCPU, onGPU)
	}
	r.section("Short runs, with their start-up", table)
}

// train carries out the run in a directory that it then removes, and describes the result.
func (run Run) train(ctx context.Context, where string) (string, error) {
	dir, err := os.MkdirTemp("", "ppotui-report-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	settings := append(strings.Fields(run.Settings), "eval-interval=off", "device="+where)
	start := time.Now()
	result, err := train.Run(ctx, train.Options{Env: run.Env, EnvArgs: run.EnvArgs, Settings: settings, RunDir: dir})
	seconds := time.Since(start).Seconds()
	return fmt.Sprintf("return %s after %s steps in %.1f s",
		format.Number(result.TrainingReturn), format.Count(result.Steps), seconds), err
}

func milliseconds(took time.Duration) string { return format.Number(1000 * took.Seconds()) }

func (r *report) timings(ctx context.Context) {
	steps := columns("WORKLOAD", "SAMPLES", "CPU", "OUR KERNELS", "WITH CUBLAS")
	kernels := columns("WORKLOAD", "KERNEL", "LAUNCHES", "MS")
	for _, w := range r.Workloads {
		bench := sync.OnceValue(func() *placement.Bench { return placement.NewBench(w) })
		timeOn := func(dev device.Device) (string, error) {
			took, err := bench().Time(dev, r.Timing)
			return milliseconds(took), err
		}
		timeOnGPU := func(gpu *cuda.Device) (string, error) { return timeOn(gpu) }
		own := r.onGPU(ctx, timeOnGPU)
		withCuBLAS := r.withCuBLAS(ctx, cuda.LargeProducts, timeOnGPU)
		problem := r.onGPU(ctx, func(gpu *cuda.Device) (string, error) {
			_ = gpu.UseCuBLAS(cuda.LargeProducts) // A run would go on without it too.
			times, err := bench().Profile(gpu)
			for _, k := range times {
				kernels.Add(w.Name, k.Kernel, strconv.Itoa(k.Launches), milliseconds(k.Time))
			}
			return "", err
		})
		if problem != "" {
			kernels.Add(w.Name, problem, "", "")
		}
		onCPU := r.attempt(ctx, func() (string, error) { return timeOn(cpu.New()) })
		steps.Add(w.Name, format.Count(int64(w.Samples())), onCPU, own, withCuBLAS)
	}
	r.section("One optimiser step, in milliseconds", steps)
	r.section("Each kernel's time in that step, when it is replayed alone", kernels)
}
