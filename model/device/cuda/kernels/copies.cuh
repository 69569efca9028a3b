// The kernels that move the elements of a matrix.
#pragma once

#include "control.cuh"

// Goes through shared memory, so that both its reads and its writes are contiguous.
KERNEL transpose(float* dst, const float* src, Int rows, Int cols) {
  constexpr int kSide = 32;
  __shared__ float tile[kSide][kSide + 1];
  const Int top = Int(blockIdx.x) * kSide, left = Int(blockIdx.y) * kSide;
  const int x = threadIdx.x % kSide;
  for (int y = threadIdx.x / kSide; y < kSide; y += kThreads / kSide) {
    if (top + y < rows && left + x < cols) tile[y][x] = src[(top + y) * cols + left + x];
  }
  __syncthreads();
  for (int y = threadIdx.x / kSide; y < kSide; y += kThreads / kSide) {
    if (left + y < cols && top + x < rows) dst[(left + y) * rows + top + x] = tile[x][y];
  }
}

KERNEL gather(float* dst, const float* src, const int* rows, Int count, Int cols) {
  const Int n = threadIndex();
  if (n < count * cols) dst[n] = src[rows[n / cols] * cols + n % cols];
}

KERNEL gatherColumns(float* dst, const float* src, const float* shift, const int* rows, const int* columns,
                     Int count, Int cols, Int srcCols) {
  const Int n = threadIndex();
  if (n >= count * cols) return;
  const Int column = columns[n % cols];
  dst[n] = src[rows[n / cols] * srcCols + column] + shift[column];
}

KERNEL copyColumns(float* dst, const float* src, Int rows, Int count, Int dstCols, Int srcCols) {
  const Int n = threadIndex();
  if (n < rows * count) dst[n / count * dstCols + n % count] = src[n / count * srcCols + n % count];
}
