package devices

import (
	"testing"

	"github.com/ppotui/ppotui/internal/settings"
)

func TestARunGetsTheGPUWithTheFewestRuns(t *testing.T) {
	pool := &Pool{ordinals: []int{0, 2, 3}, runs: make([]int, 3)}
	expect := func(asked settings.Device, want string) func() {
		t.Helper()
		lent, giveBack := pool.Lend(asked)
		if lent.String() != want {
			t.Errorf("a run that asks for %v is lent %v, want %s", asked, lent, want)
		}
		return giveBack
	}
	auto, anyGPU := settings.Device{}, settings.Device{CUDA: true, AnyGPU: true}
	expect(auto, "cuda:0")
	giveBack := expect(anyGPU, "cuda:2")
	expect(settings.Device{CUDA: true}, "auto")
	expect(settings.Device{CPU: true}, "auto")
	expect(auto, "cuda:3")
	giveBack()
	expect(auto, "cuda:2")
	expect(auto, "cuda:0")

	pool = new(Pool)
	expect(auto, "cpu")
	expect(anyGPU, "auto")
}
