// The kernels that turn a convolution into a matrix product. device.Window has the shapes.
//
// blockIdx.x is the image. Indices within one have 32 bits, which a GPU divides much faster.
#pragma once

#include "control.cuh"

// The index of this thread among those of its image.
__device__ inline unsigned threadInImage() { return blockIdx.y * kThreads + threadIdx.x; }

KERNEL gatherImages(float* dst, const unsigned char* src, const int* rows, Int cols) {
  const unsigned char* in = src + rows[blockIdx.x] * cols;
  float* out = dst + blockIdx.x * cols;
#pragma unroll 4
  for (unsigned n = threadInImage(); n < cols; n += gridDim.y * kThreads) out[n] = in[n] * (1.0f / 255);
}

// A block for each channel, which is blockIdx.y.
KERNEL gatherCenteredImages(float* dst, const unsigned char* src, const int* rows, Int cols) {
  constexpr float kContrast = 8;  // device.Contrast
  const unsigned channels = gridDim.y, first = blockIdx.y + threadIdx.x * channels;
  const unsigned char* in = src + rows[blockIdx.x] * cols;
  float* out = dst + blockIdx.x * cols;
  unsigned sum = 0;
  for (unsigned n = first; n < cols; n += kThreads * channels) sum += in[n];
  const float mean = float(blockSum(sum)) / float(cols / channels);
  const float brightness = mean / 255 - 0.5f;
  for (unsigned n = first; n < cols; n += kThreads * channels) out[n] = (in[n] - mean) * (kContrast / 255) + brightness;
}

// A thread copies one element of a patch, for a whole row of the window's positions.
KERNEL unfold(float* __restrict__ patches, const float* __restrict__ x,
              Int imageSize, Int width, Int channels, Int side, Int stride, Int down, Int across) {
  const unsigned lineLength = side * channels, patchSize = side * lineLength;
  const unsigned row = threadInImage() / patchSize, element = threadInImage() % patchSize;
  if (row >= down) return;
  const float* in = x + blockIdx.x * imageSize + (row * stride + element / lineLength) * width * channels + element % lineLength;
  float* out = patches + (blockIdx.x * down + row) * across * patchSize + element;
  const unsigned step = stride * channels;
#pragma unroll 4
  for (unsigned col = 0; col < unsigned(across); col++) out[col * patchSize] = in[col * step];
}

// The window's positions along one side that cover a pixel: from first up to end.
struct Covering {
  unsigned first, end;

  __device__ Covering(unsigned pixel, unsigned side, unsigned stride, unsigned positions)
      : first(pixel < side ? 0 : (pixel - side) / stride + 1),
        end(pixel / stride < positions ? pixel / stride + 1 : positions) {}
};

// A thread for each element of dx, which sums the patches that cover it in their order.
KERNEL fold(float* dx, const float* dPatches, const float* x,
            Int imageSize, Int width, Int channels, Int side, Int stride, Int down, Int across) {
  const unsigned n = threadInImage();
  if (n >= imageSize) return;
  const unsigned pixel = n / unsigned(channels), channel = n % unsigned(channels);
  const unsigned row = pixel / unsigned(width), col = pixel % unsigned(width);
  const Covering rows(row, side, stride, down), cols(col, side, stride, across);
  const float* patches = dPatches + blockIdx.x * down * across * side * side * channels + channel;
  float sum = 0;
#pragma unroll 1
  for (unsigned i = rows.first; i < rows.end; i++) {
#pragma unroll 1
    for (unsigned j = cols.first; j < cols.end; j++) {
      sum += patches[(((i * across + j) * side + row - i * stride) * side + col - j * stride) * channels];
    }
  }
  const Int at = blockIdx.x * imageSize + n;
  dx[at] = x[at] <= 0 ? 0 : sum;
}
