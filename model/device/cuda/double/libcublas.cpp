// A stand-in for cuBLAS, built against its real header. It checks each call as the
// library's manual describes it, and rounds the factors as TF32 does.
//
// CUDA_DOUBLE_CUBLAS simulates a fault: "refuses" cannot start, and "wrong" leaves out a term.
#include <cublas_v2.h>
#include <math.h>

#include <bit>
#include <vector>

#include "stream.h"

struct cublasContext {
  cudaStream_t stream;
  bool hasWorkspace, tf32;
};

namespace {

// Keeps 10 bits after the point. A NaN stays one.
float toTF32(float x) { return isnan(x) ? x : std::bit_cast<float>((std::bit_cast<unsigned>(x) + 0x1000) & ~0x1fffu); }

// A matrix that goes by columns, as a call describes it.
struct Operand {
  const float* data;
  int rows, cols, stride;
  bool transposed;

  bool isValid() const {
    const size_t height = transposed ? cols : rows, width = transposed ? rows : cols;
    return size_t(stride) >= height && isDeviceMemory(data, sizeof(float) * ((width - 1) * stride + height));
  }

  // Returns its elements, column by column.
  std::vector<float> read(bool tf32) const {
    std::vector<float> values;
    for (size_t j = 0; j < size_t(cols); j++) {
      for (size_t i = 0; i < size_t(rows); i++) {
        const float value = transposed ? data[i * stride + j] : data[j * stride + i];
        values.push_back(tf32 ? toTF32(value) : value);
      }
    }
    return values;
  }
};

}  // namespace

cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value) {
  *value = type == MAJOR_VERSION ? CUBLAS_VER_MAJOR : type == MINOR_VERSION ? CUBLAS_VER_MINOR : CUBLAS_VER_PATCH;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  if (variable("CUBLAS") == "refuses") return CUBLAS_STATUS_NOT_INITIALIZED;
  *handle = new cublasContext{};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  handle->hasWorkspace = false;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, size_t size) {
  require(isDeviceMemory(workspace, size) && size_t(workspace) % 256 == 0, "a workspace is aligned device memory");
  handle->hasWorkspace = true;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  require(mode == CUBLAS_TF32_TENSOR_OP_MATH, "the mode that is asked for is TF32");
  handle->tf32 = true;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k,
                           const float* alpha, const float* A, int lda, const float* B, int ldb,
                           const float* beta, float* C, int ldc) {
  const Operand a{A, m, k, lda, opA == CUBLAS_OP_T}, b{B, k, n, ldb, opB == CUBLAS_OP_T}, c{C, m, n, ldc, false};
  require(handle->hasWorkspace, "cuBLAS has a workspace, without which a graph cannot record it");
  require(a.isValid() && b.isValid() && c.isValid(), "a product's matrices lie within allocations");
  const int terms = variable("CUBLAS") == "wrong" ? k - 1 : k;
  const auto work = [=, tf32 = handle->tf32, scale = *alpha, keep = *beta] {
    const std::vector<float> left = a.read(tf32), right = b.read(tf32);
    for (size_t j = 0; j < size_t(n); j++) {
      std::vector<float> sums(m);
      for (size_t term = 0; term < size_t(terms); term++) {
        for (int i = 0; i < m; i++) sums[i] += left[term * m + i] * right[j * k + term];
      }
      float* column = C + j * ldc;
      for (int i = 0; i < m; i++) column[i] = scale * sums[i] + (keep == 0 ? 0 : keep * column[i]);
    }
  };
  const bool queued = enqueueForLibrary(handle->stream, "kernel cuBLAS", work) == CUDA_SUCCESS;
  return queued ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}
