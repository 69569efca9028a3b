// The optimiser step, in three kernels: the gradient's norm, the step's coefficients, and AdamW.
// adamw.go in package model has the equations.
#pragma once

#include "control.cuh"

constexpr double kBeta1 = 0.9;

// The coefficients of one step, which all parameters share.
struct Step {
  bool applies, freezesActor;
  float gradScale, beta2, oneMinusBeta2, decay, stepSize, varianceScale, epsilon, logStdMin, logStdMax;
};

// Each block leaves in parts its sum of squared gradients.
KERNEL squareParts(double* parts, const float* grads, Int size) {
  // The sum is a float, as on the CPU, so that both give up on the same huge gradients.
  float sum = 0;
#pragma unroll 8
  for (Int n = threadIndex(); n < size; n += Int(gridDim.x) * kThreads) sum = fmaf(grads[n], grads[n], sum);
  const double total = blockSum(sum);
  if (threadIdx.x == 0) parts[blockIdx.x] = total;
}

// Works out the step's coefficients from the norm, and updates the statistics. It runs as one
// block, on at most kThreads parts.
KERNEL planStep(Step* step, Control* control, const double* parts, Int count) {
  const double norm = sqrt(blockSum(threadIdx.x < count ? parts[threadIdx.x] : 0));
  if (threadIdx.x != 0) return;
  Control& c = *control;
  step->applies = isfinite(norm);
  for (int t = 0; t < kTerms; t++) {
    if (step->applies) c.losses[t] += c.pending[t];
    c.pending[t] = 0;
  }
  if (!step->applies) {
    c.skipped++;
    return;
  }
  c.gradNorms += norm;
  c.applied++;
  c.steps++;
  step->gradScale = c.maxGradNorm > 0 ? fmin(1.0, c.maxGradNorm / (norm + 1e-6)) : 1;
  step->beta2 = c.beta2;
  step->oneMinusBeta2 = 1 - c.beta2;
  step->decay = 1 - c.learningRate * c.weightDecay;
  step->stepSize = c.learningRate / -expm1(c.steps * log(kBeta1));
  step->varianceScale = 1 / sqrt(-expm1(c.steps * log(c.beta2)));
  step->freezesActor = c.freezeActor;
  step->epsilon = c.epsilon;
  step->logStdMin = c.logStdMin;
  step->logStdMax = c.logStdMax;
}

KERNEL adamW(float* params, float* grads, float* m, float* v, const Step* step, Int size,
             const float* logStd, Int continuous, Int actorStart, Int actorEnd) {
  const Int n = threadIndex();
  if (n >= size) return;
  const Step s = *step;
  if (s.applies && !(s.freezesActor && n >= actorStart && n < actorEnd)) {
    const float g = s.gradScale * grads[n];
    // The fusing is spelled out as the CPU does it, so the driver's compiler has no choice.
    m[n] = fmaf(float(1 - kBeta1), g, float(kBeta1) * m[n]);
    v[n] = fmaf(s.oneMinusBeta2, g * g, s.beta2 * v[n]);
    float p = fmaf(-s.stepSize, m[n] / fmaf(s.varianceScale, sqrtf(v[n]), s.epsilon), s.decay * params[n]);
    if (params + n >= logStd && params + n < logStd + continuous) p = fminf(fmaxf(p, s.logStdMin), s.logStdMax);
    params[n] = p;
  }
  grads[n] = 0;
}
