package cuda

import (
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
	n := new(nvml)
	ok := err == nil && bind(&n.init, file, "nvmlInit_v2") && bind(&n.byBusID, file, "nvmlDeviceGetHandleByPciBusId_v2") &&
		bind(&n.utilization, file, "nvmlDeviceGetUtilizationRates") && bind(&n.memory, file, "nvmlDeviceGetMemoryInfo")
	if !ok || n.init() != 0 {
		return nil
	}
	return n
})

func bind[F any](function *F, file uintptr, name string) bool {
	symbol, err := purego.Dlsym(file, name)
	if err == nil {
		purego.RegisterFunc(function, symbol)
	}
	return err == nil
}

// Load returns the share of the time that the GPU is busy, and the bytes of its
// memory in use and in all, if NVML can tell. The bus id names the GPU, since
// NVML numbers them in its own way.
func (i Info) Load() (busy, used, total float64, known bool) {
	var gpu uintptr
	var percent [2]uint32
	var bytes [3]uint64
	n := loadNVML()
	known = n != nil && n.byBusID(i.busID, &gpu) == 0 && n.utilization(gpu, &percent) == 0 && n.memory(gpu, &bytes) == 0
	return float64(percent[0]) / 100, float64(bytes[2]), float64(bytes[0]), known
}
