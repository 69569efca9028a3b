package cuda

import (
	"errors"
	"sync"

	"github.com/ebitengine/purego"
)

// nvml is NVIDIA's management library. Each function returns 0 on success.
type nvml struct {
	init        func() int32
	byBusID     func(id string, gpu *uintptr) int32
	utilization func(gpu uintptr, percent *[2]uint32) int32 // cores, memory bus
	memory      func(gpu uintptr, bytes *[3]uint64) int32   // total, free, used
}

// loadNVML returns nil where the library is missing or does not work.
var loadNVML = sync.OnceValue(func() *nvml {
	file, err := purego.Dlopen("libnvidia-ml.so.1", purego.RTLD_NOW)
	if err != nil {
		return nil
	}
	n := new(nvml)
	err = errors.Join(
		bind(&n.init, file, "nvmlInit_v2"),
		bind(&n.byBusID, file, "nvmlDeviceGetHandleByPciBusId_v2"),
		bind(&n.utilization, file, "nvmlDeviceGetUtilizationRates"),
		bind(&n.memory, file, "nvmlDeviceGetMemoryInfo"),
	)
	if err != nil {
		return nil
	}
	status := n.init()
	if status != 0 {
		return nil
	}
	return n
})

// bind makes a Go function call a library's function of some name.
func bind[F any](function *F, file uintptr, name string) error {
	symbol, err := purego.Dlsym(file, name)
	if err != nil {
		return err
	}
	purego.RegisterFunc(function, symbol)
	return nil
}

// Load returns the share of the time that the GPU is busy, and the bytes of its
// memory in use and in all, if NVML can tell. The bus id names the GPU, since
// NVML numbers them in its own way.
func (i Info) Load() (busy, used, total float64, known bool) {
	n := loadNVML()
	if n == nil {
		return 0, 0, 0, false
	}
	var gpu uintptr
	var percent [2]uint32
	var bytes [3]uint64
	status := n.byBusID(i.busID, &gpu)
	if status == 0 {
		status = n.utilization(gpu, &percent)
	}
	if status == 0 {
		status = n.memory(gpu, &bytes)
	}
	return float64(percent[0]) / 100, float64(bytes[2]), float64(bytes[0]), status == 0
}
