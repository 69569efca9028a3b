// Matrix products, fused with their activations. tiling.go chooses among the tiles.
//
// A product with few tiles would keep few blocks busy, so its terms can be split into spans. Each
// span's sums then go to a part of their own, and a second kernel adds the parts in order.
#pragma once

#include "activations.cuh"
#include "tile.cuh"

// What turns a sum into an element of a dense layer's output, or of the gradient by its input x.
struct Finish {
  // Either may be null, and one must be.
  const float *bias, *x;
  Int activation;

  __device__ float operator()(Int n, Int col, float sum) const {
    if (x) return activateBackward(sum, x[n], activation);
    return activate(bias ? sum + bias[col] : sum, activation);
  }
};

// Sets c = finish(a·b). With several spans, c has a part for each.
template <typename T>
__device__ inline void multiply(float* c, const float* a, const float* b, Finish finish,
                                Int rows, Int cols, Int depth, Int span) {
  __shared__ typename TileProduct<T, false>::Shared shared;
  TileProduct<T, false> product{shared, a, b, rows, cols, depth, span};
  product.multiply();
  float* part = c + blockIdx.z * rows * cols;
  product.writeSums([=](Int n, Int col, float sum) { part[n] = finish(n, col, sum); });
}

// Adds aᵀ·b to c and, unless totals is null, every row of a to totals. With several spans it
// sets parts instead, which lie partSize apart.
template <typename T>
__device__ inline void addTransposed(float* c, float* totals, const float* a, const float* b,
                                     Int rows, Int cols, Int depth, Int span, Int partSize) {
  __shared__ typename TileProduct<T, true>::Shared shared;
  TileProduct<T, true> product{shared, a, b, rows, cols, depth, span};
  product.multiply();
  const auto put = [=](float* dst, float sum) { dst[blockIdx.z * partSize] = gridDim.z == 1 ? *dst + sum : sum; };
  product.writeSums([=](Int n, Int, float sum) { put(c + n, sum); });
  if (totals && blockIdx.y == 0) product.writeTotalsOfA([=](Int row, float sum) { put(totals + row, sum); });
}

// Defines a tile's two kernels. A multiprocessor must have the registers for so many blocks.
#define PRODUCTS(name, blocks, ...)                                                                \
  extern "C" __global__ void __launch_bounds__(kThreads, blocks)                                   \
      multiply##name(float* c, const float* a, const float* b, const float* bias, const float* x,  \
                     Int activation, Int rows, Int cols, Int depth, Int span) {                    \
    multiply<__VA_ARGS__>(c, a, b, {bias, x, activation}, rows, cols, depth, span);                \
  }                                                                                                \
  extern "C" __global__ void __launch_bounds__(kThreads, blocks)                                   \
      addTransposed##name(float* c, float* totals, const float* a, const float* b,                 \
                          Int rows, Int cols, Int depth, Int span, Int partSize) {                 \
    addTransposed<__VA_ARGS__>(c, totals, a, b, rows, cols, depth, span, partSize);                \
  }

PRODUCTS(Large, 1, Tile<128, 128, 8, 8>)
PRODUCTS(Medium, 2, Tile<64, 64, 4, 4>)
PRODUCTS(Tall, 2, Tile<128, 32, 4, 4>)
PRODUCTS(Wide, 2, Tile<32, 128, 4, 4>)
PRODUCTS(Small, 2, Tile<32, 32, 2, 2>)

// Sets c to the finished sum of multiply's parts.
KERNEL finishParts(float* c, const float* parts, const float* bias, const float* x, Int activation,
                   Int size, Int cols, Int count) {
  const Int n = threadIndex();
  if (n < size) c[n] = Finish{bias, x, activation}(n, n % cols, sumStrided(parts + n, size, count));
}

// Finishes the sums that cuBLAS has left in c. A thread takes a few rows of a column.
KERNEL finishSums(float* c, const float* bias, const float* x, Int activation, Int rows, Int cols) {
  constexpr int kRows = 4;
  const Int col = threadIndex() % cols, top = threadIndex() / cols * kRows;
  float results[kRows];
#pragma unroll
  for (int i = 0; i < kRows; i++) {
    const Int n = (top + i) * cols + col;
    results[i] = top + i < rows ? c[n] : 0;
  }
#pragma unroll
  for (int i = 0; i < kRows; i++) {
    const Int n = (top + i) * cols + col;
    if (top + i < rows) results[i] = Finish{bias, x, activation}(n, col, results[i]);
  }
#pragma unroll
  for (int i = 0; i < kRows; i++) {
    if (top + i < rows) c[(top + i) * cols + col] = results[i];
  }
}

// Adds addTransposed's parts. Each has size values for c, and then some for totals.
KERNEL addParts(float* c, float* totals, const float* parts, Int size, Int partSize, Int count) {
  const Int n = threadIndex();
  if (n >= partSize) return;
  float* dst = n < size ? c + n : totals + (n - size);
  *dst += sumStrided(parts + n, partSize, count);
}

// Sums each span of a's rows into a part.
KERNEL sumRows(float* parts, const float* a, Int rows, Int cols, Int span) {
  const Int n = threadIndex(), first = n / cols * span;
  if (first < rows) parts[n] = sumStrided(a + first * cols + n % cols, cols, rows - first < span ? rows - first : span);
}

KERNEL add(float* sum, const float* x, Int size) {
  const Int n = threadIndex();
  if (n < size) sum[n] += x[n];
}
