// Runs CUDA C on the host. A block's threads are fibres that take turns at each
// __syncthreads, forwards in one block and backwards in the next, so a missing
// barrier changes the result.
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <ucontext.h>

#include <functional>

#include "stream.h"

#define __global__
#define __device__
#define __shared__ static
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))

struct Dim3 {
  unsigned x, y, z;
};
static Dim3 threadIdx, blockIdx, gridDim;

namespace fibres {

constexpr int kMaxThreads = 1024, kStackSize = 64 << 10;

struct Fibre {
  jmp_buf resume;  // A ucontext only starts it: switching those makes a system call.
  bool started, finished;
};
static Fibre all[kMaxThreads];
static jmp_buf scheduler;
static const std::function<void()>* body;

__attribute__((noinline)) static void yield() {
  // _setjmp returns 0 now, and 1 when the fibre is resumed.
  if (!_setjmp(all[threadIdx.x].resume)) _longjmp(scheduler, 1);
}

static void runFibre() {
  for (;;) {
    (*body)();
    all[threadIdx.x].finished = true;
    yield();
  }
}

__attribute__((noinline)) static void switchTo(Fibre* fibre) {
  if (_setjmp(scheduler)) return;
  if (fibre->started) _longjmp(fibre->resume, 1);
  fibre->started = true;
  ucontext_t start;
  getcontext(&start);
  start.uc_stack = {malloc(kStackSize), 0, kStackSize};
  makecontext(&start, runFibre, 0);
  setcontext(&start);
}

static void runBlock(unsigned threads) {
  static bool backwards;
  backwards = !backwards;
  for (unsigned finished = 0; finished == 0;) {
    for (unsigned i = 0; i < threads; i++) {
      threadIdx = {backwards ? threads - 1 - i : i, 0, 0};
      Fibre* fibre = &all[threadIdx.x];
      fibre->finished = false;
      switchTo(fibre);
      finished += fibre->finished;
    }
    require(finished == 0 || finished == threads, "every thread of a block reaches each barrier");
  }
}

static void runGrid(Dim3 blocks, unsigned threads, const std::function<void()>& kernel) {
  body = &kernel;
  gridDim = blocks;
  for (blockIdx.z = 0; blockIdx.z < blocks.z; blockIdx.z++) {
    for (blockIdx.y = 0; blockIdx.y < blocks.y; blockIdx.y++) {
      for (blockIdx.x = 0; blockIdx.x < blocks.x; blockIdx.x++) runBlock(threads);
    }
  }
}

}  // namespace fibres

static void __syncthreads() { fibres::yield(); }

static unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
static float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
