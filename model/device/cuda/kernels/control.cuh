// What the kernels share: the control block, and sums in a fixed order.
//
// Every kernel runs in blocks of kThreads threads, and every argument is eight
// bytes wide, which is all that gorgonia.org/cu can pass.
#pragma once

using Int = long long;

constexpr int kThreads = 256;

#define KERNEL extern "C" __global__ void __launch_bounds__(kThreads)

// The fields of device.LossSums, in order.
enum Term { kSamples, kPolicy, kValue, kEntropy, kApproxKL, kOldApproxKL, kClipped, kFrozenKL, kBounds, kTerms };

// device.Control, field for field.
struct Control {
  double policyCoef, valueCoef, entropyCoef, boundsCoef, frozenKLCoef, clip;
  bool clipValue;
  double logRatioRange;

  double learningRate, epsilon, weightDecay, beta2, maxGradNorm, logStdMin, logStdMax;
  bool freezeActor;
  double advantageShift, advantageScale, valueShift, valueScale;
  double pending[kTerms];

  double losses[kTerms], gradNorms;
  Int applied, skipped;
  Int steps;
};
static_assert(sizeof(Control) == 336, "Control must match device.Control");

// The index of this thread among all of a one-dimensional grid's.
__device__ inline Int threadIndex() { return Int(blockIdx.x) * kThreads + threadIdx.x; }

// Returns the sum of value over the block, to every thread. All must call it.
__device__ inline double blockSum(double value) {
  constexpr int kGroups = 16;
  __shared__ double values[kThreads], groups[kGroups];
  values[threadIdx.x] = value;
  __syncthreads();
  if (threadIdx.x < kGroups) {
    double sum = 0;
    for (int i = threadIdx.x; i < kThreads; i += kGroups) sum += values[i];
    groups[threadIdx.x] = sum;
  }
  __syncthreads();
  // The next call writes groups only after its own first barrier.
  double sum = 0;
  for (int i = 0; i < kGroups; i++) sum += groups[i];
  return sum;
}

// Returns the sum of some values that lie stride apart, in order. Many reads are under way at once.
template <typename T>
__device__ inline T sumStrided(const T* first, Int stride, int count) {
  constexpr int kAtOnce = 16;
  T sum = 0;
#pragma unroll 1
  for (int done = 0; done < count; done += kAtOnce) {
    T values[kAtOnce];
#pragma unroll
    for (int n = 0; n < kAtOnce; n++) values[n] = done + n < count ? first[(done + n) * stride] : 0;
#pragma unroll
    for (int n = 0; n < kAtOnce; n++) sum += values[n];
  }
  return sum;
}
