// The PPO loss and its gradient, one sample to a thread. loss.go in package model has the
// equations, and package cpu has the same functions in Go.
//
// A sample's arithmetic is in float, since most GPUs are 64 times as slow with double.
#pragma once

#include "control.cuh"

// A row's element of device.Samples.SampleWeights, which may be null. It is 0 for padding.
__device__ inline float sampleWeight(const float* weights, Int row) { return weights ? weights[row] : 1; }

// Sets the advantages' shift and scale. It runs as one block.
KERNEL standardizeAdvantages(Control* control, const float* advantages, const float* weights,
                             const int* rows, Int size) {
  constexpr int kAtOnce = 8;  // So many reads are under way together.
  int samples = 0;
  double sum = 0, squares = 0;
  for (Int first = threadIdx.x; first < size; first += kAtOnce * kThreads) {
#pragma unroll
    for (int n = 0; n < kAtOnce; n++) {
      const Int i = first + n * kThreads, row = rows[i < size ? i : 0];
      const float advantage = advantages[row], weight = sampleWeight(weights, row);
      const bool counts = i < size && weight != 0;
      const double term = counts ? advantage : 0;
      samples += counts;
      sum += term;
      squares += term * term;
    }
  }
  const double count = blockSum(samples);
  sum = blockSum(sum);
  squares = blockSum(squares);
  if (threadIdx.x == 0) {
    const double mean = sum / count, deviations = squares - mean * sum;
    control->advantageShift = count < 2 ? 0 : mean;
    control->advantageScale = count < 2 ? 1 : 1 / (sqrt((deviations < 0 ? 0 : deviations) / (count - 1)) + 1e-8);
  }
}

// One choice's softmax.
struct Softmax {
  const float* logits;
  float highest, logTotal, entropy;

  __device__ Softmax(const float* logits, Int options) : logits(logits), highest(logits[0]) {
#pragma unroll 1
    for (Int j = 1; j < options; j++) highest = logits[j] > highest ? logits[j] : highest;
    float total = 0, weighted = 0;
#pragma unroll 1
    for (Int j = 0; j < options; j++) {
      const float below = logits[j] - highest, weight = expf(below);
      total += weight;
      weighted += weight * below;
    }
    logTotal = logf(total);
    entropy = logTotal - weighted / total;
  }

  __device__ float logProb(Int option) const { return logits[option] - highest - logTotal; }
};

// Sets the policy loss, −min(r·A, clip(r, 1 − ε, 1 + ε)·A), and its diagnostics. Returns the
// loss's derivative by log r.
__device__ inline float clippedSurrogate(float* terms, const Control& c, float logRatio, float advantage) {
  const float clip = c.clip, logRatioRange = c.logRatioRange;
  bool flat = fabsf(logRatio) > logRatioRange;
  if (flat) logRatio = copysignf(logRatioRange, logRatio);
  const float change = expm1f(logRatio);  // r − 1
  terms[kApproxKL] = change - logRatio;
  terms[kOldApproxKL] = -logRatio;
  terms[kPolicy] = -advantage * expf(logRatio);
  if (fabsf(change) > clip) {
    terms[kClipped] = 1;
    if (advantage * change > 0) {  // The clipped loss is then the larger.
      terms[kPolicy] = -advantage * (1 + copysignf(clip, change));
      flat = true;
    }
  }
  return flat ? 0 : terms[kPolicy];
}

// Sets the value loss, ½·max((V − R)², (clip(V, V_old − ε, V_old + ε) − R)²), without the second
// square unless clipValue is set. Returns its derivative by V.
__device__ inline float valueLoss(float* terms, const Control& c, float value, float old, float target) {
  const float clip = c.clip, change = value - old, excess = change - copysignf(clip, change);
  const float residual = value - target, clipped = residual - excess;
  // Near the clip's edge the two squares round to the same float, so this takes their difference's factors.
  const bool worse = c.clipValue && fabsf(change) > clip && excess * (residual + clipped) < 0;
  terms[kValue] = (worse ? clipped * clipped : residual * residual) / 2;
  return worse ? 0 : residual;
}

// Returns one choice's KL from the frozen policy's, and adds weight times its gradient.
__device__ inline float frozenKL(float* grad, Softmax policy, Softmax frozen, Int options, float weight) {
  float kl = 0;
#pragma unroll 1
  for (Int j = 0; j < options; j++) kl += expf(policy.logProb(j)) * (policy.logProb(j) - frozen.logProb(j));
#pragma unroll 1
  for (Int j = 0; j < options; j++) {
    grad[j] += weight * expf(policy.logProb(j)) * (policy.logProb(j) - frozen.logProb(j) - kl);
  }
  return kl;
}

// Sums a series of values over the block, several behind each barrier. All threads must make the same calls.
struct BlockSums {
  static constexpr int kAtOnce = 16, kHelpers = kThreads / kAtOnce;
  struct Shared {
    float values[kAtOnce][kThreads + kHelpers], partial[kAtOnce][kHelpers + 1];
  };

  Shared& shared;
  // Where the next sum goes.
  double* next;
  int waiting = 0;

  __device__ void append(float value) {
    if (waiting == kAtOnce) flush();
    shared.values[waiting][threadIdx.x] = value;
    waiting++;
  }

  __device__ void flush() {
    const int which = threadIdx.x / kHelpers, helper = threadIdx.x % kHelpers;
    __syncthreads();
    if (which < waiting) {
      float sum = 0;
      for (int n = 0; n < kThreads; n += kHelpers) sum += shared.values[which][n + helper];
      shared.partial[which][helper] = sum;
    }
    __syncthreads();
    if (int(threadIdx.x) < waiting) {
      float sum = 0;
      for (int n = 0; n < kHelpers; n++) sum += shared.partial[threadIdx.x][n];
      next[threadIdx.x] = sum;
    }
    next += waiting;
    waiting = 0;
  }
};

// Each block leaves in parts its sums of the log-std's gradients, and then of the terms.
KERNEL loss(float* __restrict__ policyGrad, float* __restrict__ valueGrad, double* __restrict__ parts,
            const Control* control, const float* policy, const float* values, const float* logStd, const Int* choices,
            const float* actions, const float* oldLogProbs, const float* oldValues,
            const float* advantages, const float* returns, const float* weights, const float* frozen,
            const float* bounds, const int* rows,
            Int count, Int continuous, Int discrete, Int policySize, double batchWeight) {
  constexpr float kLogSqrt2Pi = 0.918938533204672741780329736406f;
  const Control& c = *control;
  const Int i = threadIndex();
  const Int row = i < count ? rows[i] : 0;
  // The other threads only take part in the block's sums.
  const bool active = i < count && sampleWeight(weights, row) != 0;
  const float weight = float(batchWeight) * sampleWeight(weights, row);
  const float* output = policy + (active ? i : 0) * policySize;
  const float* action = actions + row * (continuous + discrete);
  float* grad = policyGrad + i * policySize;
  const float entropyGrad = -float(c.entropyCoef) * weight, frozenKLGrad = float(c.frozenKLCoef) * weight;
  const float boundsCoef = c.boundsCoef;
  if (frozen) frozen += row * (policySize + continuous);

  float terms[kTerms] = {}, logProbGrad = 0;
  if (active) {
    float logProb = 0;
    for (Int j = 0; j < continuous; j++) {
      const float z = (action[j] - output[j]) * expf(-logStd[j]);
      logProb -= z * z / 2 + logStd[j] + kLogSqrt2Pi;
      terms[kEntropy] += 0.5f + logStd[j] + kLogSqrt2Pi;
    }
    for (Int k = 0, start = continuous; k < discrete; start += choices[k++]) {
      const Softmax softmax(output + start, choices[k]);
      logProb += softmax.logProb(Int(action[continuous + k]));
      terms[kEntropy] += softmax.entropy;
    }

    const float advantage = (advantages[row] - c.advantageShift) * c.advantageScale;
    logProbGrad = clippedSurrogate(terms, c, logProb - oldLogProbs[row], advantage) * float(c.policyCoef) * weight;
    const float old = (oldValues[row] - c.valueShift) * c.valueScale;
    const float target = (returns[row] - c.valueShift) * c.valueScale;
    valueGrad[i] = valueLoss(terms, c, values[i], old, target) * float(c.valueCoef) * weight;
    terms[kSamples] = 1;

    for (Int k = 0, start = continuous; k < discrete; start += choices[k++]) {
      const Softmax softmax(output + start, choices[k]);
#pragma unroll 1
      for (Int j = 0; j < choices[k]; j++) {
        const float logP = softmax.logProb(j);
        const float chosen = j == Int(action[continuous + k]) ? logProbGrad : 0;
        grad[start + j] = chosen - expf(logP) * (logProbGrad + entropyGrad * (logP + softmax.entropy));
      }
      if (frozen) {
        terms[kFrozenKL] += frozenKL(grad + start, softmax, Softmax(frozen + start, choices[k]), choices[k], frozenKLGrad);
      }
    }
  } else if (i < count) {
    valueGrad[i] = 0;
    for (Int j = 0; j < policySize; j++) grad[j] = 0;
  }

  __shared__ BlockSums::Shared shared;
  BlockSums sums{shared, parts + blockIdx.x * (continuous + kTerms)};
  for (Int j = 0; j < continuous; j++) {
    const float invStd = expf(-logStd[j]), z = (action[j] - output[j]) * invStd;
    float meanGrad = logProbGrad * z * invStd, logStdGrad = logProbGrad * (z * z - 1) + entropyGrad;
    if (active && boundsCoef > 0) {
      const float excess = output[j] - fminf(fmaxf(output[j], bounds[j]), bounds[continuous + j]);
      terms[kBounds] += excess * excess;
      meanGrad += 2 * boundsCoef * weight * excess;
    }
    if (active && frozen) {
      const float logStdChange = logStd[j] - frozen[policySize + j], varianceChange = expm1f(2 * logStdChange);
      const float frozenInvStd = expf(-frozen[policySize + j]), frozenZ = (output[j] - frozen[j]) * frozenInvStd;
      terms[kFrozenKL] += (varianceChange + frozenZ * frozenZ) / 2 - logStdChange;
      meanGrad += frozenKLGrad * frozenZ * frozenInvStd;
      logStdGrad += frozenKLGrad * varianceChange;
    }
    if (active) grad[j] = meanGrad;
    sums.append(active ? logStdGrad : 0);
  }
#pragma unroll
  for (int t = 0; t < kTerms; t++) sums.append(terms[t]);
  sums.flush();
}

// Adds up the blocks' parts, in order.
KERNEL addLossParts(Control* control, float* logStdGrad, const double* parts, Int continuous, Int count) {
  const Int n = threadIndex();
  if (n >= continuous + kTerms) return;
  const double sum = sumStrided(parts + n, continuous + kTerms, count);
  if (n < continuous) {
    logStdGrad[n] += float(sum);
  } else {
    control->pending[n - continuous] += sum;
  }
}
