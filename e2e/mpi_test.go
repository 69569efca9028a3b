//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// eachMPI runs a test under the mpirun of each library.
func eachMPI(t *testing.T, test func(t *testing.T, mpirun launcher)) {
	for _, name := range []string{"openmpi", "mpich"} {
		t.Run(name, func(t *testing.T) { test(t, newLauncher(t, name)) })
	}
}

// launcher is the path of an mpirun.
type launcher string

func newLauncher(t *testing.T, name string) launcher {
	t.Helper()
	bin := tools(t, name)
	sandbox(t)
	t.Setenv("OMPI_ALLOW_RUN_AS_ROOT", "1")
	t.Setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
	t.Setenv("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe")
	return launcher(filepath.Join(bin, "mpirun"))
}

// beside returns a path from the launcher's directory.
func (l launcher) beside(name string) string { return filepath.Join(filepath.Dir(string(l)), name) }

// mpiJob is an mpirun at work.
type mpiJob struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func (l launcher) start(t *testing.T, words string) *mpiJob {
	t.Helper()
	// A launcher listens on every interface, so it gets a network that has only loopback.
	isolated := []string{"--net", "sh", "-c", `ip link set lo up && exec "$0" "$@"`, string(l)}
	args := slices.Concat(isolated, strings.Fields(words))
	j := &mpiJob{Cmd: exec.CommandContext(t.Context(), "unshare", args...)}
	j.Stdout = &j.stdout
	j.Stderr = &j.stderr
	j.WaitDelay = 10 * time.Second
	j.Cancel = func() error { return j.Process.Signal(syscall.SIGTERM) }
	must(t, j.Start())
	return j
}

// wait returns how a job ends.
func (j *mpiJob) wait() result {
	_ = j.Wait() // The status tells.
	return result{j.ProcessState.ExitCode(), j.stdout.String(), j.stderr.String()}
}

// waitBriefly is wait for a job that must end by itself, and soon.
func (j *mpiJob) waitBriefly(t *testing.T) result {
	t.Helper()
	const limit = 30 * time.Second
	timer := time.AfterFunc(limit, func() { _ = j.Cancel() })
	got := j.wait()
	inTime := timer.Stop()
	if !inTime {
		t.Fatalf("the job did not end within %v: %v", limit, got)
	}
	return got
}

// finish returns the lines of a job that must succeed.
func (j *mpiJob) finish(t *testing.T) []line {
	t.Helper()
	if err := j.Wait(); err != nil {
		t.Fatalf("%v\n%s%s", err, &j.stdout, &j.stderr)
	}
	return decode[line](t, j.stdout.String())
}

// follower waits until two ranks serve the directory "run", and returns the process that is not rank 0.
func follower(t *testing.T) (pid int) {
	t.Helper()
	const run = "run"
	eventually(t, func() string {
		got := attempt("", "ctl "+run+" status")
		if !strings.Contains(got.stdout, `"ranks":2`) {
			return got.String()
		}
		return ""
	})
	leader := status(t, run).PID
	siblings := output(t, "pgrep", "-P", strconv.Itoa(parentOf(t, leader)))
	for sibling := range strings.FieldsSeq(siblings) {
		if sibling != strconv.Itoa(leader) {
			pid, _ = strconv.Atoi(sibling)
		}
	}
	if pid == 0 {
		t.Fatal("rank 1 cannot be found")
	}
	return pid
}

// processorTime returns what a process has used.
func processorTime(t *testing.T, pid int) (used time.Duration) {
	t.Helper()
	stat := readFile(t, fmt.Sprintf("/proc/%d/stat", pid))
	// After the program's name come 11 other fields, and then the user and system times in hundredths of a second.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	for _, ticks := range fields[11:13] {
		n, err := strconv.Atoi(ticks)
		must(t, err)
		used += time.Duration(n) * 10 * time.Millisecond
	}
	return used
}

func TestTheTrainersTestsPassUnderMPI(t *testing.T) {
	tests := filepath.Join(t.TempDir(), "ppo.test")
	output(t, "go", "test", "-c", "-vet=off", "-ldflags=-w", "-o", tests, inCheckout("train/ppo"))
	eachMPI(t, func(t *testing.T, mpirun launcher) {
		got := mpirun.start(t, "-n 2 "+tests+" -test.run ^TestRanks -test.v -test.timeout 10m").wait()
		if got.status != 0 || strings.Count(got.stdout, "--- PASS: TestRanksHoldTheSameWeights") != 2 {
			t.Error(got)
		}
	})
}

func TestRanksLearnCartPoleAndAreSteered(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpirun launcher) {
		j := mpirun.start(t, "-n 2 ppotui "+quickCartPole+"--paused --run-dir run --ui json")
		other := follower(t)
		before := processorTime(t, other)
		time.Sleep(2 * time.Second)
		if used := processorTime(t, other) - before; used > 200*time.Millisecond {
			t.Errorf("a paused rank used %v in 2 s", used)
		}
		// Ranks that disagreed on an edit or a rollback would no longer have the same weights, which fails a run.
		ctl(t, "run", "step", "checkpoint", "set lr=0.5 update-epochs=3", "step", "rollback step-2048",
			"set num-minibatches=4", "step", "eval", "stop")
		stopped := last(j.finish(t))
		if stopped.Step != 4096 {
			t.Errorf("it stopped at %+v", stopped)
		}

		done := last(mpirun.start(t, "-n 2 ppotui resume run --ui json").finish(t))
		if done.Step < 120_000 || done.Metrics[evalReturn] < 475 {
			t.Errorf("it ends with %+v", done)
		}
		// config.yaml has the edit, so it repeats the run.
		again := last(mpirun.start(t, "-n 2 ppotui --config run/config.yaml --ui json").finish(t))
		if again.Metrics[recentReturn] != done.Metrics[recentReturn] {
			t.Errorf("without the pauses it ends with %v, and not %v", again.Metrics, done.Metrics)
		}
	})
}

func TestAKilledRankEndsTheJob(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpirun launcher) {
		j := mpirun.start(t, "-n 2 ppotui "+small+"--total-timesteps 1B --save-interval 3 --run-dir run --ui json")
		other := follower(t)
		awaitProgress(t, 3000)
		must(t, syscall.Kill(other, syscall.SIGKILL))
		got := j.waitBriefly(t)
		if got.status == 0 {
			t.Fatalf("the job did not fail: %v", got)
		}

		step := awaitExit(t, "run").Step
		for _, size := range []int{3, 1} {
			step += 512
			const resume = "-n %d ppotui resume run --update-epochs 1 --total-timesteps %d --ui json"
			j = mpirun.start(t, fmt.Sprintf(resume, size, step))
			done := last(j.finish(t))
			if step < 2000 || done.Step != step || strings.Contains(j.stderr.String(), "corrupt") {
				t.Errorf("%d ranks end at %+v, and not step %d\n%s", size, done, step, &j.stderr)
			}
		}
	})
}

func TestAnyRankStopsAPausedRun(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpirun launcher) {
		j := mpirun.start(t, "-n 2 ppotui "+small+"--total-timesteps 1B --paused --run-dir run --ui json")
		other := follower(t)
		ctl(t, "run", "step")
		must(t, syscall.Kill(other, syscall.SIGTERM))
		got := j.waitBriefly(t)
		if s := status(t, "run"); got.status != 0 || s.State != "stopped" || s.Step != 256 {
			t.Errorf("the run is %+v, after %v", s, got)
		}
	})
}

// oneUpdate is a short run.
const oneUpdate = " ppotui " + small + "--total-timesteps 256 --ui plain"

// expectOneRun expects that a job succeeds, and that so many ranks train a single run.
func (j *mpiJob) expectOneRun(t *testing.T, ranks int) {
	t.Helper()
	err := j.Wait()
	runs, _ := os.ReadDir("runs")
	shared := strings.Contains(j.stdout.String(), fmt.Sprintf("the first of %d ranks", ranks))
	if err != nil || len(runs) != 1 || shared != (ranks > 1) {
		t.Errorf("got %v and %d runs\n%s%s", err, len(runs), &j.stdout, &j.stderr)
	}
}

func TestLaunchersThatGiveNoSizeTrainOneRun(t *testing.T) {
	for _, tt := range []struct{ library, program, flags string }{
		{"mpich", "mpirun", "-pmi-port"},
		{"openmpi", "prterun", "--allow-run-as-root"},
	} {
		for ranks := 1; ranks <= 2; ranks++ {
			t.Run(fmt.Sprint(tt.library, ranks), func(t *testing.T) {
				program := launcher(newLauncher(t, tt.library).beside(tt.program))
				program.start(t, fmt.Sprint(tt.flags, " -n ", ranks, oneUpdate)).expectOneRun(t, ranks)
			})
		}
	}
}

func TestOnlyRank0TrainsWhereMPICannotJoinTheRanks(t *testing.T) {
	sandbox(t)
	for variables, want := range map[string]int{"PALS_RANKID=0": 0, "PALS_RANKID=1": 2, "PMI_SIZE=2": 2} {
		got := attempt(variables, small+"--total-timesteps 256")
		if got.status != want || want != 0 && !strings.Contains(got.stderr, "PPOTUI_MPI") {
			t.Errorf("%s: %v", variables, got)
		}
	}
	if runs, _ := os.ReadDir("runs"); len(runs) != 1 {
		t.Errorf("there are %d runs", len(runs))
	}
}

func TestAnEnvironmentMayImportMPI4Py(t *testing.T) {
	const module = `
from mpi4py import MPI
import gymnasium

assert MPI.COMM_WORLD.allreduce(1) == 1
gymnasium.register("Pole-v0", "gymnasium.envs.classic_control:CartPoleEnv", max_episode_steps=50)
`
	eachMPI(t, func(t *testing.T, mpirun launcher) {
		must(t, os.WriteFile("parallel.py", []byte(module), 0o600))
		t.Setenv("PPOTUI_PYTHON", mpirun.beside("python"))
		mpirun.start(t, "-n 2"+oneUpdate+" --env gym:parallel:Pole-v0").expectOneRun(t, 2)
	})
}

func TestALibraryLikeCraysIsFoundAndDoesNotAbort(t *testing.T) {
	// It is MPICH under Cray's name, with Cray's refusal of a program that has no GPU transport.
	const source = `
#include <cstdlib>
#include <fstream>
#include <mpi.h>
int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  const char* enabled = getenv("MPICH_GPU_SUPPORT_ENABLED");
  if (enabled && atoi(enabled)) exit(1);
  std::ofstream("loaded");
  return PMPI_Init_thread(argc, argv, required, provided);
}`
	mpirun := newLauncher(t, "mpich")
	must(t, os.MkdirAll("cray/lib", 0o700))
	must(t, os.WriteFile("cray.cpp", []byte(source), 0o600))
	lib := mpirun.beside("../lib")
	output(t, "g++", "-shared", "-fPIC", "-I"+mpirun.beside("../include"), "cray.cpp",
		"-o", "cray/lib/libmpi_gnu_123.so.12", "-L"+lib, "-Wl,-rpath,"+lib, "-lmpi")
	t.Setenv("CRAY_MPICH_DIR", "cray")
	t.Setenv("MPICH_GPU_SUPPORT_ENABLED", "1")
	// With timeout as their parent, the ranks do not find the library beside the launcher.
	mpirun.start(t, "-n 2 timeout 600"+oneUpdate).expectOneRun(t, 2)
	if !exists("loaded") {
		t.Error("another library was loaded")
	}
}

func TestMistakesUnderALauncherAreNamed(t *testing.T) {
	mpirun := newLauncher(t, "openmpi")
	const firstRank = "-n 1 ppotui --env CartPole-v1 : "
	for _, tt := range []struct{ words, want string }{
		{
			firstRank + "-n 1 ppotui --env CartPole-v1 --seed 2",
			"ppotui: rank 1: its settings differ from rank 0's (seed: 2, against seed: 1)",
		},
		{firstRank + "-n 1 ppotui --config absent.yaml", "ppotui: rank 1: "},
		{"-n 2 ppotui --env CartPole-v1 --preset nothing", "ppotui: preset"},
		{"-n 2 ppotui --env CartPole-v1 --detach", "ppotui: ranks train in the foreground"},
		{"-n 2 ppotui resume absent", "ppotui: "},
	} {
		got := mpirun.start(t, tt.words).wait()
		if got.status != 2 || !strings.HasPrefix(got.stderr, tt.want) || strings.Count(got.stderr, "ppotui: ") != 1 {
			t.Errorf("%s: %v", tt.words, got)
		}
	}
	got := mpirun.start(t, "-n 2 -x PPOTUI_MPI=libabsent.so ppotui --env CartPole-v1").wait()
	if !got.endedWith(2, "its MPI library cannot be loaded (libabsent.so") {
		t.Error(got)
	}
	if exists("runs") {
		t.Error("bad input made a run directory")
	}
}

func TestEachRankTakesItsOwnGPU(t *testing.T) {
	mpirun := newLauncher(t, "openmpi")
	t.Setenv("LD_LIBRARY_PATH", inCheckout("build/double"))
	t.Setenv("CUDA_DOUBLE_DEVICES", "2")
	const run = "ppotui " + small + "--total-timesteps 512 --async --ui json --device "
	onGPU := lastUpdate(mpirun.start(t, "-n 2 "+run+"cuda").finish(t))
	onCPU := lastUpdate(mpirun.start(t, "-n 2 "+run+"cpu").finish(t))
	for _, tag := range []string{"losses/value_loss", "losses/policy_loss", gradientNorm} {
		if !near(onGPU[tag], onCPU[tag], 1e-3) {
			t.Errorf("%s is %v on GPUs, and %v on the CPU", tag, onGPU[tag], onCPU[tag])
		}
	}

	got := mpirun.start(t, "-n 1 "+run+"cuda : -n 1 -x CUDA_DOUBLE_CAPABILITY=61 "+run+"cuda").wait()
	if !strings.Contains(got.stderr, "rank 1: cannot train on cuda:1") {
		t.Error(got)
	}
}

func TestASilentRankEndsTheJobWithoutTheLauncher(t *testing.T) {
	// To mpirun a stopped process is alive, as a dead one can be to srun.
	j := newLauncher(t, "openmpi").start(t, "-n 2 ppotui "+small+"--total-timesteps 1B --paused --run-dir run --ui json")
	must(t, syscall.Kill(follower(t), syscall.SIGSTOP))
	got := j.waitBriefly(t)
	if got.status == 0 || !strings.Contains(got.stderr, "ppotui: rank 1 has been silent") {
		t.Error(got)
	}
}
