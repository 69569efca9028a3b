// One step of an LSTM, a thread to a cell. device.LSTMStep has the equations.
#pragma once

#include "activations.cuh"

__device__ inline float logistic(float x) { return (1 + activate(x / 2, kTanh)) / 2; }

KERNEL lstm(float* gates, float* tanhCell, float* output, float* nextHidden, float* nextCell,
            const float* recurrent, const float* cell, const float* continues, Int rows, Int size) {
  const Int n = threadIndex();
  if (n >= rows * size) return;
  const Int row = n / size, at = n + 3 * row * size;
  const auto sum = [=](Int gate) { return gates[at + gate * size] + recurrent[at + gate * size]; };
  const float i = logistic(sum(0)), f = logistic(sum(1)), g = activate(sum(2), kTanh), o = logistic(sum(3));
  gates[at] = i;
  gates[at + size] = f;
  gates[at + 2 * size] = g;
  gates[at + 3 * size] = o;
  const float c = fmaf(f, cell[n], i * g), s = activate(c, kTanh);
  tanhCell[n] = s;
  output[n] = o * s;
  nextHidden[n] = continues[row] * (o * s);
  nextCell[n] = continues[row] * c;
}

KERNEL lstmBackward(float* gates, float* dCell, const float* dOutput, const float* dNextHidden,
                    const float* cell, const float* tanhCell, const float* continues, Int rows, Int size, Int last) {
  const Int n = threadIndex();
  if (n >= rows * size) return;
  const Int row = n / size, at = n + 3 * row * size;
  const float i = gates[at], f = gates[at + size], g = gates[at + 2 * size], o = gates[at + 3 * size];
  const float s = tanhCell[n];
  const float dh = dOutput[n] + (last ? 0 : continues[row] * dNextHidden[n]);
  const float dc = (last ? 0 : continues[row] * dCell[n]) + dh * o * (1 - s * s);
  dCell[n] = dc * f;
  gates[at] = dc * g * i * (1 - i);
  gates[at + size] = dc * cell[n] * f * (1 - f);
  gates[at + 2 * size] = dc * i * (1 - g * g);
  gates[at + 3 * size] = dh * s * o * (1 - o);
}
