// A strict test double of libcuda.so.1 and libnvidia-ml.so.1. It runs the kernels'
// own source on the host, and is built against the real headers, so it proves their
// arithmetic and the calls. It proves nothing of speed, or of races between blocks.
//
// Queued work runs only at a wait, so a result that is read too early is wrong.
// These environment variables, each with the prefix CUDA_DOUBLE_, simulate machines and faults:
//
//   VERSION, DEVICES, CAPABILITY, MEMORY   what the machine has
//   OTHER_MODEL   the number of a device that has another name
//   MIG       if set, NVML cannot tell how busy the GPU is
//   FAIL_AT   the graph launch, from 1, at which the device fails for good
//   SPOIL     a kernel that does nothing
//   TRACE     a file that gets a line for each copy, kernel, capture and wait
#include <cuda.h>
#include <nvml.h>

#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "memory.h"
#include "threads.h"

// The kernels need the definitions above.
#include "../kernels/kernels.cu"

using Work = std::vector<std::function<void()>>;

struct CUctx_st {
  int retained;
};
struct CUstream_st {
  Work queued;
  CUgraph capture;
};
struct CUgraph_st {
  Work work;
};
struct CUgraphExec_st {
  Work work;
};
struct CUmod_st {
  std::string ptx;
};
struct CUfunc_st {
  std::string name;
  // Copies a launch's arguments, and returns the kernel applied to them.
  std::function<std::function<void()>(void**)> bind;
};

namespace {

std::mutex mutex;
bool initialized;
CUresult failure = CUDA_SUCCESS;
CUctx_st primary;
thread_local CUcontext current;
thread_local bool capturing;
Pool deviceMemory(true), pinnedMemory(false);

long long number(const std::string& name, long long fallback) {
  return variable(name).empty() ? fallback : std::stoll(variable(name));
}

size_t totalMemory() { return number("MEMORY", 8LL << 30); }

void trace(const std::string& line) {
  static FILE* file = variable("TRACE").empty() ? nullptr : fopen(variable("TRACE").c_str(), "a");
  if (!file) return;
  fprintf(file, "%s\n", line.c_str());
  fflush(file);
}

// Guards a call that needs the context.
struct InContext : std::lock_guard<std::mutex> {
  explicit InContext(bool capturable = false) : lock_guard(::mutex) {
    require(current == &primary && primary.retained > 0, "a call comes from the thread that has the context");
    require(capturable || !capturing, "nothing but launches happens during a capture");
  }
};

CUresult enqueue(CUstream stream, const std::string& name, std::function<void()> work) {
  require(stream != nullptr, "work goes to a stream of its own");
  Work& queue = stream->capture ? stream->capture->work : stream->queued;
  queue.push_back([=] {
    trace(name);
    work();
  });
  return failure;
}

CUresult checkDevice(CUdevice device) {
  require(initialized, "cuInit comes first");
  return device >= 0 && device < number("DEVICES", 1) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

template <typename T>
T argument(void* at) {
  static_assert(sizeof(T) == 8, "gorgonia.org/cu passes eight bytes for each argument");
  const T value = *static_cast<T*>(at);
  if constexpr (std::is_pointer_v<T>) {
    require(!value || deviceMemory.holds(value, 0), "a kernel gets only device memory");
  }
  return value;
}

template <typename... Args>
CUfunc_st describe(const char* name, void (*kernel)(Args...)) {
  return {name, [=](void** args) {
            const auto values = [=]<size_t... I>(std::index_sequence<I...>) {
              return std::tuple{argument<Args>(args[I])...};
            }(std::index_sequence_for<Args...>{});
            return [=] { std::apply(kernel, values); };
          }};
}

#define DESCRIBE(kernel) describe(#kernel, kernel)
#define DESCRIBE_PRODUCTS(tile) DESCRIBE(multiply##tile), DESCRIBE(addTransposed##tile)
CUfunc_st kernels[] = {
    DESCRIBE_PRODUCTS(Large), DESCRIBE_PRODUCTS(Medium), DESCRIBE_PRODUCTS(Tall), DESCRIBE_PRODUCTS(Wide),
    DESCRIBE_PRODUCTS(Small),
    DESCRIBE(finishParts), DESCRIBE(finishSums), DESCRIBE(addParts), DESCRIBE(sumRows), DESCRIBE(add),
    DESCRIBE(transpose), DESCRIBE(gather), DESCRIBE(gatherColumns), DESCRIBE(copyColumns),
    DESCRIBE(standardizeAdvantages), DESCRIBE(loss), DESCRIBE(addLossParts),
    DESCRIBE(squareParts), DESCRIBE(planStep), DESCRIBE(adamW),
    DESCRIBE(gatherImages), DESCRIBE(gatherCenteredImages), DESCRIBE(unfold), DESCRIBE(fold),
    DESCRIBE(lstm), DESCRIBE(lstmBackward),
};

void* host(CUdeviceptr at) { return reinterpret_cast<void*>(at); }

}  // namespace

bool isDeviceMemory(const void* at, size_t size) {
  InContext guard(true);
  return deviceMemory.holds(at, size);
}

CUresult enqueueForLibrary(CUstream stream, const std::string& name, std::function<void()> work) {
  InContext guard(true);
  return enqueue(stream, name, work);
}

CUresult cuInit(unsigned flags) {
  require(flags == 0, "cuInit's flags are 0");
  initialized = true;
  return number("DEVICES", 1) > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int* version) {
  *version = number("VERSION", CUDA_VERSION);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = number("DEVICES", 1);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return checkDevice(ordinal);
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  snprintf(name, size, device == number("OTHER_MODEL", -1) ? "other double" : "test double");
  return checkDevice(device);
}

CUresult cuDeviceTotalMem(size_t* size, CUdevice device) {
  *size = totalMemory();
  return checkDevice(device);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = number("CAPABILITY", 80) / 10; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = number("CAPABILITY", 80) % 10; break;
    case CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID: *value = 1; break;
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: *value = 0x3b; break;
    case CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID: *value = device; break;
    default: return CUDA_ERROR_INVALID_VALUE;
  }
  return checkDevice(device);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  std::lock_guard lock(mutex);
  primary.retained++;
  *context = &primary;
  return checkDevice(device);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  std::lock_guard lock(mutex);
  primary.retained--;
  require(primary.retained >= 0, "the context is released only as often as it was retained");
  require(primary.retained > 0 || deviceMemory.used() + pinnedMemory.used() == 0,
          "all memory is freed before the context");
  return checkDevice(device);
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current = context;
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  InContext guard;
  require(flags == CU_STREAM_NON_BLOCKING, "a stream does not wait for the default one");
  *stream = new CUstream_st{};
  return failure;
}

CUresult cuStreamDestroy(CUstream stream) {
  InContext guard;
  require(stream->queued.empty(), "a stream is idle when it is destroyed");
  delete stream;
  return failure;
}

CUresult cuStreamSynchronize(CUstream stream) {
  InContext guard;
  deviceMemory.during([&] {
    for (const auto& work : stream->queued) {
      if (failure == CUDA_SUCCESS) work();
    }
  });
  stream->queued.clear();
  trace("wait");
  return failure;
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  InContext guard;
  *total = totalMemory();
  *free = *total - deviceMemory.used();
  return failure;
}

CUresult cuMemAlloc(CUdeviceptr* at, size_t size) {
  InContext guard;
  if (size == 0) return CUDA_ERROR_INVALID_VALUE;
  if (deviceMemory.used() + size > totalMemory()) return CUDA_ERROR_OUT_OF_MEMORY;
  if (failure == CUDA_SUCCESS) *at = reinterpret_cast<CUdeviceptr>(deviceMemory.allocate(size));
  return failure;
}

CUresult cuMemFree(CUdeviceptr at) {
  InContext guard;
  deviceMemory.free(host(at));
  return failure;
}

CUresult cuMemAllocHost(void** at, size_t size) {
  InContext guard;
  *at = pinnedMemory.allocate(size);
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void* at) {
  InContext guard;
  pinnedMemory.free(at);
  return failure;
}

CUresult cuMemsetD8Async(CUdeviceptr dst, unsigned char value, size_t size, CUstream stream) {
  InContext guard;
  require(deviceMemory.holds(host(dst), size), "a fill stays within an allocation");
  return enqueue(stream, "fill", [=] { memset(host(dst), value, size); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dst, const void* src, size_t size, CUstream stream) {
  InContext guard;
  require(deviceMemory.holds(host(dst), size) && pinnedMemory.holds(src, size),
          "an upload goes from pinned memory into an allocation");
  return enqueue(stream, "upload " + std::to_string(size), [=] { memcpy(host(dst), src, size); });
}

CUresult cuMemcpyDtoHAsync(void* dst, CUdeviceptr src, size_t size, CUstream stream) {
  InContext guard;
  require(deviceMemory.holds(host(src), size) && pinnedMemory.holds(dst, size),
          "a download goes from an allocation into pinned memory");
  return enqueue(stream, "download " + std::to_string(size), [=] { memcpy(dst, host(src), size); });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  InContext guard;
  const char* header = strstr(static_cast<const char*>(image), "\n.version ");
  int major = 0, minor = 0;
  require(header && sscanf(header, " .version %d.%d", &major, &minor) == 2, "PTX states its version");
  // CUDA 11.4 reads PTX up to 7.4, and CUDA 12.5 up to 8.5.
  if (1000 * (major + 4) + 10 * minor > number("VERSION", CUDA_VERSION)) return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  *module = new CUmod_st{static_cast<const char*>(image)};
  return failure;
}

CUresult cuModuleUnload(CUmodule module) {
  InContext guard;
  delete module;
  return failure;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  InContext guard;
  for (CUfunc_st& kernel : kernels) {
    if (kernel.name == name && module->ptx.find(".entry " + kernel.name + "(") != std::string::npos) {
      *function = &kernel;
      return failure;
    }
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z,
                        unsigned threads, unsigned threadsY, unsigned threadsZ,
                        unsigned sharedBytes, CUstream stream, void** args, void** extra) {
  InContext guard(true);
  require(x >= 1 && x < 1u << 31 && y >= 1 && y <= 65535 && z >= 1 && z <= 65535, "a grid is within CUDA's limits");
  require(threads == kThreads && threadsY == 1 && threadsZ == 1 && sharedBytes == 0 && !extra,
          "a block is as the kernels expect");
  const auto kernel = function->bind(args);
  const bool spoiled = function->name == variable("SPOIL");
  return enqueue(stream, "kernel " + function->name, [=] {
    if (!spoiled) fibres::runGrid({x, y, z}, threads, kernel);
  });
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  InContext guard;
  require(mode == CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, "a capture leaves other threads alone");
  trace("capture");
  capturing = true;
  stream->capture = new CUgraph_st;
  return failure;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  InContext guard(true);
  require(capturing, "a capture has begun");
  *graph = stream->capture;
  stream->capture = nullptr;
  capturing = false;
  return failure;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long) {
  InContext guard;
  *executable = new CUgraphExec_st{graph->work};
  return failure;
}

CUresult cuGraphDestroy(CUgraph graph) {
  delete graph;
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  delete executable;
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  InContext guard;
  return enqueue(stream, "graph", [work = executable->work] {
    static long long launches;
    for (const auto& node : work) node();
    launches++;
    if (launches == number("FAIL_AT", 0)) failure = CUDA_ERROR_ILLEGAL_ADDRESS;
  });
}

nvmlReturn_t nvmlInit() { return NVML_SUCCESS; }

nvmlReturn_t nvmlDeviceGetHandleByPciBusId(const char* id, nvmlDevice_t* device) {
  *device = reinterpret_cast<nvmlDevice_t>(&primary);
  return strcmp(id, "00000001:3B:00.0") == 0 ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t, nvmlUtilization_t* rates) {
  if (!variable("MIG").empty()) return NVML_ERROR_NOT_SUPPORTED;
  *rates = {.gpu = 42, .memory = 7};
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t, nvmlMemory_t* memory) {
  std::lock_guard lock(mutex);
  *memory = {.total = totalMemory(), .free = totalMemory() - deviceMemory.used(), .used = deviceMemory.used()};
  return NVML_SUCCESS;
}
