// The kernels that turn a convolution into a matrix product. device.Window has the shapes.
#pragma once

#include "control.cuh"

KERNEL gatherImages(float* dst, const unsigned char* src, const int* rows, Int count, Int cols) {
  const Int n = threadIndex();
  if (n < count * cols) dst[n] = src[rows[n / cols] * cols + n % cols] * (1.0f / 255);
}

// A block for each channel of each image.
KERNEL gatherCenteredImages(float* dst, const unsigned char* src, const int* rows, Int cols, Int channels) {
  constexpr float kContrast = 8;  // device.Contrast
  const Int image = blockIdx.x / channels, first = blockIdx.x % channels + threadIdx.x * channels;
  const unsigned char* in = src + rows[image] * cols;
  Int sum = 0;
  for (Int n = first; n < cols; n += kThreads * channels) sum += in[n];
  const float mean = float(blockSum(double(sum))) / float(cols / channels);
  const float brightness = mean / 255 - 0.5f;
  for (Int n = first; n < cols; n += kThreads * channels) {
    dst[image * cols + n] = (in[n] - mean) * (kContrast / 255) + brightness;
  }
}

// A thread for each element of the patches.
KERNEL unfold(float* patches, const float* x, Int size, Int height, Int width, Int channels, Int side, Int stride) {
  const Int n = threadIndex();
  if (n >= size) return;
  const Int down = (height - side) / stride + 1, across = (width - side) / stride + 1, length = side * channels;
  const Int line = n / length, patch = line / side, image = patch / (down * across);
  const Int y = patch / across % down * stride + line % side;
  patches[n] = x[((image * height + y) * width + patch % across * stride) * channels + n % length];
}

// A thread for each element of dx, which sums the patches that cover it in their order.
KERNEL fold(float* dx, const float* dPatches, const float* x, Int size,
            Int height, Int width, Int channels, Int side, Int stride) {
  const Int n = threadIndex();
  if (n >= size) return;
  const Int down = (height - side) / stride + 1, across = (width - side) / stride + 1;
  const Int pixel = n / channels, col = pixel % width, row = pixel / width % height, image = pixel / width / height;
  float sum = 0;
  for (Int i = row < side ? 0 : (row - side) / stride + 1; i < down && i * stride <= row; i++) {
    for (Int j = col < side ? 0 : (col - side) / stride + 1; j < across && j * stride <= col; j++) {
      const Int patch = (image * down + i) * across + j;
      sum += dPatches[((patch * side + row - i * stride) * side + col - j * stride) * channels + n % channels];
    }
  }
  dx[n] = x[n] <= 0 ? 0 : sum;
}
