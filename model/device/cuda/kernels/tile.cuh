// How a block of threads computes one tile of a matrix product.
//
// The operands go from the GPU's memory to shared memory a slab at a time, and each thread keeps
// a patch of the tile in its registers. The next slab is on its way while one is multiplied.
#pragma once

#include "control.cuh"

template <int Rows, int Cols, int PatchRows, int PatchCols>
struct Tile {
  static constexpr int kRows = Rows, kCols = Cols, kPatchRows = PatchRows, kPatchCols = PatchCols;
  static constexpr int kThreadsDown = Rows / PatchRows, kThreadsAcross = Cols / PatchCols;
  static_assert(kThreadsDown * kThreadsAcross == kThreads, "the patches must cover the tile");

  // The terms in a slab. A thread fetches 8 values of the longer side's.
  static constexpr int kDepth = 8 * kThreads / (Rows > Cols ? Rows : Cols);
  // A patch is made of runs of adjacent rows and columns, each of which is one read of shared memory.
  static constexpr int kRun = PatchRows < 4 ? PatchRows : 4;
  // The rows of the tile that one run of each thread covers.
  static constexpr int kBandRows = kThreadsDown * kRun;

  // Where element (i, j) of this thread's patch lies in the tile.
  __device__ static int row(int i) { return i / kRun * kBandRows + threadIdx.x / kThreadsAcross * kRun + i % kRun; }
  __device__ static int col(int j) { return (j / kRun * kThreadsAcross + threadIdx.x % kThreadsAcross) * kRun + j % kRun; }
};

// A thread's share of one operand's slab: kDepth terms of each of kLines lines, which are the rows
// of a or the columns of b. In memory, either a line's terms are adjacent or a term's lines are.
template <int kLines, int kDepth, bool kTermsAdjacent>
struct Slab {
  // The block reads so many lines and terms at once, and neighbouring threads read neighbouring addresses.
  static constexpr int kLinesAtOnce = 32, kTermsAtOnce = kThreads / kLinesAtOnce;
  static constexpr int kOwnLines = kLines / kLinesAtOnce, kOwnTerms = kDepth / kTermsAtOnce;
  // With the padding, a warp's 8 terms of 4 lines go to 32 different banks.
  using Shared = float[kDepth][kLines + 4];

  const int firstLine = kTermsAdjacent ? threadIdx.x / kTermsAtOnce : threadIdx.x % kLinesAtOnce;
  const int firstTerm = kTermsAdjacent ? threadIdx.x % kTermsAtOnce : threadIdx.x / kLinesAtOnce;
  const Int lineStride, termStride;
  // The lines from this thread's first to the matrix's edge.
  const int linesLeft;
  const float* next;
  float values[kOwnTerms][kOwnLines] = {};
  // For each line, the sum of all that this thread has stored.
  float totals[kOwnLines] = {};

  __device__ Slab(const float* matrix, Int lines, Int depth, Int startLine, Int startTerm)
      : lineStride(kTermsAdjacent ? depth : 1),
        termStride(kTermsAdjacent ? 1 : lines),
        linesLeft(lines - startLine - firstLine),
        next(matrix + (startLine + firstLine) * lineStride + (startTerm + firstTerm) * termStride) {}

  __device__ int line(int l) const { return firstLine + l * kLinesAtOnce; }
  __device__ int term(int t) const { return firstTerm + t * kTermsAtOnce; }
  // The first test lets the compiler drop the second for a whole slab.
  __device__ bool has(int t, int terms) const { return terms == kDepth || term(t) < terms; }

  // Reads the next terms. The values of others, and of lines past the edge, stay as they were.
  __device__ void fetch(int terms) {
#pragma unroll
    for (int t = 0; t < kOwnTerms; t++) {
#pragma unroll
      for (int l = 0; l < kOwnLines; l++) {
        const float* line = next + l * kLinesAtOnce * lineStride;
        if (has(t, terms) && l * kLinesAtOnce < linesLeft) values[t][l] = line[t * kTermsAtOnce * termStride];
      }
    }
    next += terms * termStride;
  }

  __device__ void store(Shared& shared, int terms) {
#pragma unroll
    for (int t = 0; t < kOwnTerms; t++) {
#pragma unroll
      for (int l = 0; l < kOwnLines; l++) {
        shared[term(t)][line(l)] = values[t][l];
        if (has(t, terms)) totals[l] += values[t][l];
      }
    }
  }
};

// A block's tile of a·b, or of aᵀ·b if kTransposed, over the span of terms that blockIdx.z picks.
// Each sum is one chain in the order of its terms, so it does not depend on the tile.
template <typename T, bool kTransposed>
struct TileProduct {
  using SlabOfA = Slab<T::kRows, T::kDepth, !kTransposed>;
  using SlabOfB = Slab<T::kCols, T::kDepth, false>;

  // A block's shared memory has one use at a time.
  union __align__(16) Shared {
    struct {
      typename SlabOfA::Shared a;
      typename SlabOfB::Shared b;
    } slabs[2];
    float band[T::kBandRows][T::kCols];
    float totals[SlabOfA::kTermsAtOnce][T::kRows];
  };

  Shared& shared;
  const float *a, *b;
  const Int rows, cols, depth, span;

  const Int top = Int(blockIdx.x) * T::kRows, left = Int(blockIdx.y) * T::kCols, first = blockIdx.z * span;
  SlabOfA slabOfA{a, rows, depth, top, first};
  SlabOfB slabOfB{b, cols, depth, left, first};
  float sums[T::kPatchRows][T::kPatchCols] = {};

  // A thread can be only one slab ahead of the others, so two places and one barrier a slab are enough.
  __device__ void multiply() {
    const int terms = depth - first < span ? depth - first : span;
    int slabs = terms / T::kDepth;
    // The terms that do not fill a slab go first, so that the main loop has none.
    const int odd = terms % T::kDepth;
    if (odd > 0) {
      fetch(odd);
      share(1, odd);
    }
    if (slabs > 0) fetch(T::kDepth);
#pragma unroll 2
    for (int k = 0; k < odd; k++) addTerm(1, k);

    for (int place = 0; slabs > 0; slabs--, place ^= 1) {
      share(place, T::kDepth);
      if (slabs > 1) fetch(T::kDepth);
#pragma unroll
      for (int k = 0; k < T::kDepth; k++) addTerm(place, k);
    }
  }

  __device__ void fetch(int terms) {
    slabOfA.fetch(terms);
    slabOfB.fetch(terms);
  }

  __device__ void share(int place, int terms) {
    slabOfA.store(shared.slabs[place].a, terms);
    slabOfB.store(shared.slabs[place].b, terms);
    __syncthreads();
  }

  __device__ void addTerm(int place, int k) {
    const auto& slab = shared.slabs[place];
#pragma unroll
    for (int i = 0; i < T::kPatchRows; i++) {
#pragma unroll
      for (int j = 0; j < T::kPatchCols; j++) sums[i][j] = fmaf(slab.a[k][T::row(i)], slab.b[k][T::col(j)], sums[i][j]);
    }
  }

  // Calls write(n, j, sum) for each element of the tile, which is element n of the product and in
  // its column j. The sums change hands first, so that neighbouring threads get neighbouring elements.
  template <typename Write>
  __device__ void writeSums(Write write) {
#pragma unroll
    for (int band = 0; band < T::kPatchRows / T::kRun; band++) {
      __syncthreads();
#pragma unroll
      for (int i = 0; i < T::kRun; i++) {
#pragma unroll
        for (int j = 0; j < T::kPatchCols; j++) shared.band[T::row(i)][T::col(j)] = sums[band * T::kRun + i][j];
      }
      __syncthreads();
      const Int bandTop = top + band * T::kBandRows;
      const int j = threadIdx.x % T::kCols;
      const int height = left + j >= cols ? 0 : rows - bandTop < T::kBandRows ? rows - bandTop : T::kBandRows;
#pragma unroll 4
      for (int i = threadIdx.x / T::kCols; i < height; i += kThreads / T::kCols) {
        write((bandTop + i) * cols + left + j, left + j, shared.band[i][j]);
      }
    }
  }

  // Calls write(i, sum) with the sum of the span's terms of each of the tile's rows i of aᵀ.
  template <typename Write>
  __device__ void writeTotalsOfA(Write write) {
    __syncthreads();
#pragma unroll
    for (int l = 0; l < SlabOfA::kOwnLines; l++) shared.totals[slabOfA.firstTerm][slabOfA.line(l)] = slabOfA.totals[l];
    __syncthreads();
    if (threadIdx.x >= T::kRows || top + threadIdx.x >= rows) return;
    float sum = 0;
    for (const auto& totals : shared.totals) sum += totals[threadIdx.x];
    write(top + threadIdx.x, sum);
  }
};
