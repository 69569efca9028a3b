package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"time"

	"github.com/ppotui/ppotui/envs/builtin"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/python"
	"github.com/ppotui/ppotui/internal/sysinfo"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/model/device/cuda"
	"github.com/ppotui/ppotui/model/placement"
	"github.com/ppotui/ppotui/train/gpucheck"
)

// reportTime is how long a GPU report may go on starting its parts.
const reportTime = 4 * time.Minute

type doctorOptions struct {
	Python    string `arg:"--python" placeholder:"PATH"`
	GPUReport string `arg:"--gpu-report" placeholder:"FILE"`
}

func (doctorOptions) help() flagHelp {
	return flagHelp{
		"python":     "The Python to check; by default " + python.DefaultHelp,
		"gpu-report": "Test and time the first GPU for up to five minutes, and write the results to a new file",
	}
}

// findings are what doctor has found out.
type findings struct {
	format.Table
	failed bool
}

func (a app) doctor(c command, args []string) error {
	var o doctorOptions
	if err := parse(a, c, args, &o, nil); err != nil {
		return err
	}
	if o.GPUReport != "" {
		return a.reportOnGPU(o.GPUReport)
	}
	f := examineDevices()
	f.Add("python", versionOf(python.Interpreter(o.Python)))
	f.Add("gym", describePackage(o.Python, gym.Package, gym.Prefix+" and "+gym.ZooPrefix+" environments"))
	f.Add("pettingzoo", describePackage(o.Python, gym.ZooPackage, "games that import it"))
	f.Add("mpi", versionOf("mpirun"))
	if err := f.Print(a.stdout); err != nil {
		return err
	}
	if f.failed {
		return errors.New("a device failed its check")
	}
	return nil
}

// reportOnGPU writes a GPU report to a file and to the output. It names nothing but the hardware
// and the software, so that it can be shared.
func (a app) reportOnGPU(path string) error {
	if _, err := cuda.Discover(); err != nil {
		return usage.Errorf("there is no GPU to report on: %w", err)
	}
	plan, err := gpucheck.FullPlan()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return usage.Errorf("cannot write the report: %w", err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, reportTime, errors.New("the time ran out, so parts were skipped"))
	defer cancel()

	out := io.MultiWriter(file, a.stdout)
	f := examineDevices()
	err = f.Print(out)
	if err == nil {
		err = plan.Write(ctx, out, 0)
	}
	if f.failed {
		err = cmp.Or(err, gpucheck.ErrFailed)
	}
	return errors.Join(err, file.Close())
}

// examineDevices describes the CPU and the GPUs, and checks each.
func examineDevices() *findings {
	f := &findings{Table: format.Table{Columns: []format.Column{{Priority: 1}, {Overflow: format.Wrap}}}}
	f.Add("build", describeBuild()+", CUDA through "+cuda.Binding)
	f.Add("cpu", describeCPU())
	f.Add("robots", "run on "+builtin.PhysicsTarget())
	for _, dev := range cpu.All() {
		f.addCheck(dev.Name(), placement.CheckEveryKernel(dev))
	}

	system, err := cuda.Discover()
	switch {
	case errors.Is(err, cuda.ErrNoHardware):
		f.Add("driver", "not needed: "+cuda.ErrNoHardware.Error())
	case err != nil:
		f.Add("driver", err.Error())
	default:
		f.Add("driver", "supports CUDA "+system.Version)
	}
	for _, gpu := range system.GPUs {
		f.examineGPU(gpu)
	}
	return f
}

func (f *findings) examineGPU(info cuda.Info) {
	f.Add("gpu", describeGPU(info))
	gpu, err := cuda.Open(info.Ordinal)
	if err != nil {
		f.addCheck(fmt.Sprint("cuda:", info.Ordinal), err)
		return
	}
	defer gpu.Close()
	err = placement.CheckEveryKernel(gpu)
	f.addCheck(gpu.Name(), err)
	if err != nil {
		return
	}
	err = gpu.CheckCuBLAS()
	if errors.Is(err, cuda.ErrNoCuBLAS) {
		f.Add("check", err.Error())
	} else {
		f.addCheck(gpu.Name(), err)
	}
}

func (f *findings) addCheck(name string, err error) {
	verdict := "right"
	if err != nil {
		verdict = "FAILED: " + err.Error()
		f.failed = true
	}
	f.Add("check", name+": "+verdict)
}

func describeCPU() string {
	memory := format.Bytes(float64(sysinfo.Memory()))
	features := cmp.Or(strings.Join(cpu.Features(), " "), "none that the kernels use")
	return fmt.Sprintf("%d cores, %s of memory available, features: %s", runtime.GOMAXPROCS(0), memory, features)
}

func describeGPU(gpu cuda.Info) string {
	load := "load unknown (no NVML)"
	if l := gpu.Load(); l != nil {
		load = format.Bytes(l.Used) + " in use"
		if l.Busy >= 0 {
			load = fmt.Sprintf("%.0f%% busy, %s", 100*l.Busy, load)
		}
	}
	return fmt.Sprintf("cuda:%d %s, compute capability %d.%d, %s, %s",
		gpu.Ordinal, gpu.Name, gpu.Capability/10, gpu.Capability%10, format.Bytes(float64(gpu.Memory)), load)
}

// describePackage returns the version of a Python package, or why its users cannot run.
func describePackage(python, title, users string) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	version, err := gym.Version(ctx, python, title)
	if err != nil {
		return fmt.Sprintf("only %s need %s, and they cannot run: %v", users, title, err)
	}
	return title + " " + version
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
