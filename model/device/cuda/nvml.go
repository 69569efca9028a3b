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

// Load is how much of a GPU is in use, by all processes.
type Load struct {
	// Busy is a share of the time, or negative if it is not known, as under MIG.
	Busy float64
	// Used and Total are bytes.
	Used, Total float64
}

// Load returns the GPU's load, or nil if NVML cannot tell. The bus id names the GPU, since
// NVML numbers them in its own way.
func (i Info) Load() *Load {
	n := loadNVML()
	var gpu uintptr
	var bytes [3]uint64
	if n == nil || n.byBusID(i.busID, &gpu) != 0 || n.memory(gpu, &bytes) != 0 {
		return nil
	}
	load := &Load{Busy: -1, Used: float64(bytes[2]), Total: float64(bytes[0])}
	var percent [2]uint32
	if n.utilization(gpu, &percent) == 0 {
		load.Busy = float64(percent[0]) / 100
	}
	return load
}
