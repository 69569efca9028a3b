// The activations, and their derivatives.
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
