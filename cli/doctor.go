package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/ppotui/ppotui/envs/builtin"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/python"
	"github.com/ppotui/ppotui/internal/sysinfo"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/model/device/cuda"
	"github.com/ppotui/ppotui/model/placement"
)

type doctorOptions struct {
	Python string `arg:"--python" placeholder:"PATH"`
}

func (doctorOptions) help() flagHelp {
	return flagHelp{"python": "The Python to check; by default PPOTUI_PYTHON, or else python3"}
}

func (a app) doctor(c command, args []string) error {
	var o doctorOptions
	if err := parse(a, c, args, &o, nil); err != nil {
		return err
	}
	findings := format.Table{Columns: []format.Column{{Priority: 1}, {Overflow: format.Wrap}}}
	report := findings.Add
	healthy := true
	check := func(dev device.Device) {
		verdict := "right"
		if err := placement.CheckEveryKernel(dev); err != nil {
			verdict = "FAILED: " + err.Error()
			healthy = false
		}
		report("check", dev.Name()+": "+verdict)
	}

	report("build", describeBuild()+", CUDA through "+cuda.Binding)
	report("cpu", describeCPU())
	report("robots", "run on "+builtin.PhysicsTarget())
	for _, dev := range cpu.All() {
		check(dev)
	}

	system, err := cuda.Discover()
	switch {
	case errors.Is(err, cuda.ErrNoHardware):
		report("driver", "not needed: "+cuda.ErrNoHardware.Error())
	case err != nil:
		report("driver", err.Error())
	default:
		report("driver", "supports CUDA "+system.Version)
	}
	for _, gpu := range system.GPUs {
		report("gpu", describeGPU(gpu))
		dev, err := cuda.Open(gpu.Ordinal)
		if err != nil {
			report("check", fmt.Sprintf("cuda:%d: FAILED: %v", gpu.Ordinal, err))
			healthy = false
			continue
		}
		check(dev)
		dev.Close()
	}

	report("python", versionOf(python.Interpreter(o.Python)))
	report("gym", describeGymnasium(o.Python))
	report("mpi", versionOf("mpirun"))
	if err := findings.Print(a.stdout); err != nil {
		return err
	}
	if !healthy {
		return errors.New("a device failed its check")
	}
	return nil
}

func describeCPU() string {
	memory := format.Bytes(float64(sysinfo.Memory()))
	features := cmp.Or(strings.Join(cpu.Features(), " "), "none that the kernels use")
	return fmt.Sprintf("%d cores, %s of memory available, features: %s", runtime.GOMAXPROCS(0), memory, features)
}

func describeGPU(gpu cuda.Info) string {
	load := "load unknown (no NVML)"
	if busy, used, _, known := gpu.Load(); known {
		load = fmt.Sprintf("%.0f%% busy, %s in use", 100*busy, format.Bytes(used))
	}
	return fmt.Sprintf("cuda:%d %s, compute capability %d.%d, %s, %s",
		gpu.Ordinal, gpu.Name, gpu.Capability/10, gpu.Capability%10, format.Bytes(float64(gpu.Memory)), load)
}

func describeGymnasium(python string) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	version, err := gym.Version(ctx, python)
	if err != nil {
		return "only " + gym.Prefix + " environments need Gymnasium, and they cannot run: " + err.Error()
	}
	return "Gymnasium " + version
}

// versionOf returns where a program is, and the first line of its --version.
func versionOf(program string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		return program + " is not found; training does not need it"
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	ask := exec.CommandContext(ctx, path, "--version")
	ask.WaitDelay = time.Second
	out, err := ask.CombinedOutput()
	if err != nil {
		return fmt.Sprintf("%s does not run: %v", path, err)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	return first + ", at " + path
}
