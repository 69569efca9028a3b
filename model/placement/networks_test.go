//go:build linux || darwin

package placement

import (
	"math"
	"runtime"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
)

// threadTime is the processor time that this thread has had, to which a busy
// machine adds less than to the clock's.
func threadTime(b *testing.B) time.Duration {
	var t unix.Timespec
	testenv.Must(b, unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t))
	return time.Duration(t.Nano())
}

// BenchmarkNetworks reports the fastest optimiser step on a minibatch.
// bench/networks.py has the first three networks in PyTorch.
func BenchmarkNetworks(b *testing.B) {
	camera := model.Image{Height: 64, Width: 64, Channels: 3}
	for _, n := range []struct {
		name           string
		shape          model.Spec
		chunks, length int
	}{
		{"recurrent", model.Spec{
			Inputs: 2, Encoder: 64, LSTMSize: 64, LSTMLayers: 1, Hidden: []int{64}, Choices: []int{2},
		}, 32, 16},
		// The preset's 32 episodes go through in slices like these.
		{"teams", model.Spec{
			Inputs: 5, Image: camera, Channels: []int{16, 32, 32},
			Encoder: 256, LSTMSize: 256, LSTMLayers: 1, Hidden: []int{64, 64}, Continuous: 4,
		}, 4, 1000},
		{"atari", model.Spec{
			Image: model.Image{Height: 84, Width: 84, Channels: 1}, Channels: []int{32, 64, 64},
			Encoder: 512, LSTMSize: 128, LSTMLayers: 1, Choices: []int{6},
		}, 128, 16},
		{"small camera", model.Spec{
			Image: camera, Channels: []int{8, 16, 16},
			Encoder: 64, LSTMSize: 64, LSTMLayers: 1, Hidden: []int{64}, Continuous: 2,
		}, 32, 16},
		{"hopper", model.Spec{Inputs: 11, Hidden: []int{64, 64}, Continuous: 3}, 64, 1},
		{"racing", model.Spec{Inputs: 30, Hidden: []int{256, 256}, Continuous: 2}, 4096, 1},
	} {
		b.Run(n.name, func(b *testing.B) {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			n.shape.Activation = device.Tanh
			p := newProblem(n.shape, n.chunks, n.length)
			p.plan.LearningRate = 0
			a, err := p.newLearner(Engine{Device: cpu.New()})
			testenv.Must(b, err)
			_, err = a.Epoch(p.plan) // It touches the memory for the first time.
			fastest := time.Duration(math.MaxInt64)
			for b.Loop() && err == nil {
				start := threadTime(b)
				_, err = a.Epoch(p.plan)
				fastest = min(fastest, threadTime(b)-start)
			}
			testenv.Must(b, err)
			samples := float64(n.chunks * n.length)
			b.ReportMetric(float64(fastest)/samples, "ns/sample")
			b.ReportMetric(TrainingFLOPs(n.shape, samples)/float64(fastest), "GFLOP/s")
		})
	}
}
