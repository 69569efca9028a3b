// Matrix products fused with their activations, and the kernels that move rows.
#pragma once

#include "control.cuh"

enum Activation { kLinear, kTanh, kReLU, kELU };

// The series of package cpu: e^x − 1 = 2^n·(e^r − 1) + (2^n − 1), where x = n·ln 2 + r.
__device__ inline float elu(float x) {
  if (x > 0) return x;
  constexpr float kBound = -18, kRounder = (3 << 22) + 127;
  x = x < kBound ? kBound : x;
  const float rounded = fmaf(x, 1.44269504088896341f, kRounder);
  const float r = fmaf(rounded - kRounder, -0.693147180559945309f, x);
  const float power = __uint_as_float(__float_as_uint(rounded) << 23);
  float p = fmaf(1.0f / 720, r, 1.0f / 120);
  p = fmaf(p, r, 1.0f / 24);
  p = fmaf(p, r, 1.0f / 6);
  p = fmaf(p, r, 1.0f / 2);
  p = fmaf(p, r, 1);
  return fmaf(power, r * p, power - 1);
}

// The rational fit of package cpu, so that both devices compute one function.
// Comparisons with NaN are false, so a NaN passes through.
__device__ inline float activate(float x, Int activation) {
  if (activation == kLinear) return x;
  if (activation == kReLU) return x < 0 ? 0 : x;
  if (activation == kELU) return elu(x);
  constexpr float kBound = 7.90531110763549805f;
  x = x > kBound ? kBound : x < -kBound ? -kBound : x;
  const float s = x * x;
  float p = fmaf(-2.76076847742355e-16f, s, 2.00018790482477e-13f);
  p = fmaf(p, s, -8.60467152213735e-11f);
  p = fmaf(p, s, 5.12229709037114e-08f);
  p = fmaf(p, s, 1.48572235717979e-05f);
  p = fmaf(p, s, 6.37261928875436e-04f);
  p = fmaf(p, s, 4.89352455891786e-03f);
  float q = fmaf(1.19825839466702e-06f, s, 1.18534705686654e-04f);
  q = fmaf(q, s, 2.26843463243900e-03f);
  q = fmaf(q, s, 4.89352518554385e-03f);
  return x * p / q;
}

// Multiplies grad by the activation's derivative at the point where its output is y.
__device__ inline float activateBackward(float grad, float y, Int activation) {
  if (activation == kTanh) return fmaf(-grad * y, y, grad);
  if (activation == kELU) return y > 0 ? grad : fmaf(grad, y, grad);
  return activation == kReLU && y <= 0 ? 0 : grad;
}

// A block computes a kTile × kTile tile, kDepth terms at a time from shared
// memory, and each thread keeps a kPatch × kPatch patch of it in registers.
constexpr int kTile = 64, kDepth = 16, kPatch = 4;
static_assert((kTile / kPatch) * (kTile / kPatch) == kThreads, "the patches must cover the tile");

// Calls finish(i, j, start(j) + Σ a(i, k)·b(k, j)) for k from first up to end, for
// this block's tile of a rows × cols result. a(i, k) is a[k·aStride + i] if
// kTransposed, and otherwise a[i·aStride + k]. Each sum is one chain in order of k.
template <bool kTransposed, typename Start, typename Finish>
__device__ inline void multiplyTile(const float* a, const float* b, Int rows, Int cols, Int aStride,
                                    Int first, Int end, Start start, Finish finish) {
  // The padding spreads a's transposing stores over the banks.
  __shared__ __align__(16) float as[kDepth][kTile + kPatch];
  __shared__ __align__(16) float bs[kDepth][kTile];
  const Int top = Int(blockIdx.x) * kTile, left = Int(blockIdx.y) * kTile;
  const int down = threadIdx.x / (kTile / kPatch) * kPatch, across = threadIdx.x % (kTile / kPatch) * kPatch;

  float sums[kPatch][kPatch];
#pragma unroll
  for (int j = 0; j < kPatch; j++) {
    const float value = left + across + j < cols ? start(left + across + j) : 0;
#pragma unroll
    for (int i = 0; i < kPatch; i++) sums[i][j] = value;
  }

  for (Int base = first; base < end; base += kDepth) {
    // Neighbouring threads read neighbouring addresses. What lies outside is 0.
#pragma unroll
    for (int part = 0; part < kTile * kDepth / kThreads; part++) {
      const int n = part * kThreads + threadIdx.x;
      const int i = kTransposed ? n % kTile : n / kDepth, k = kTransposed ? n / kTile : n % kDepth;
      const Int at = kTransposed ? (base + k) * aStride + top + i : (top + i) * aStride + base + k;
      as[k][i] = top + i < rows && base + k < end ? a[at] : 0;
      const Int depth = base + n / kTile, col = left + n % kTile;
      bs[n / kTile][n % kTile] = depth < end && col < cols ? b[depth * cols + col] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kDepth; k++) {
#pragma unroll
      for (int i = 0; i < kPatch; i++) {
#pragma unroll
        for (int j = 0; j < kPatch; j++) sums[i][j] = fmaf(as[k][down + i], bs[k][across + j], sums[i][j]);
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < kPatch; i++) {
#pragma unroll
    for (int j = 0; j < kPatch; j++) {
      if (top + down + i < rows && left + across + j < cols) finish(top + down + i, left + across + j, sums[i][j]);
    }
  }
}

KERNEL dense(float* y, const float* x, const float* w, const float* bias,
             Int rows, Int cols, Int depth, Int activation) {
  multiplyTile<false>(x, w, rows, cols, depth, 0, depth, [=](Int j) { return bias ? bias[j] : 0.0f; },
                      [=](Int i, Int j, float sum) { y[i * cols + j] = activate(sum, activation); });
}

KERNEL denseBackward(float* dx, const float* dy, const float* w, const float* x,
                     Int rows, Int cols, Int depth, Int activation) {
  multiplyTile<false>(dy, w, rows, cols, depth, 0, depth, [](Int) { return 0.0f; },
                      [=](Int i, Int j, float sum) {
                        dx[i * cols + j] = activateBackward(sum, x[i * cols + j], activation);
                      });
}

// A weight's gradient sums over many samples into a small matrix, which alone
// would keep few blocks busy. So blockIdx.z takes one span of the samples, and
// addParts then adds the spans in order. With one span, parts is the gradient itself.
KERNEL transposedProductParts(float* parts, const float* a, const float* b, Int rows, Int cols, Int depth, Int span) {
  const Int first = blockIdx.z * span, end = first + span < depth ? first + span : depth;
  float* part = parts + blockIdx.z * rows * cols;
  multiplyTile<true>(a, b, rows, cols, rows, first, end, [](Int) { return 0.0f; },
                     [=](Int i, Int j, float sum) {
                        part[i * cols + j] = gridDim.z == 1 ? part[i * cols + j] + sum : sum;
                      });
}

// Sums each span of a's rows.
KERNEL rowSumParts(float* parts, const float* a, Int rows, Int cols, Int span) {
  const Int n = threadIndex(), first = n / cols * span;
  if (first >= rows) return;
  float sum = 0;
  for (Int i = first; i < first + span && i < rows; i++) sum += a[i * cols + n % cols];
  parts[n] = sum;
}

KERNEL addParts(float* total, const float* parts, Int size, Int count) {
  const Int n = threadIndex();
  if (n >= size) return;
  float sum = total[n];
  for (Int part = 0; part < count; part++) sum += parts[part * size + n];
  total[n] = sum;
}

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
