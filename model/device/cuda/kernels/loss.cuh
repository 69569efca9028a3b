// The PPO loss and its gradient, one sample to a thread. loss.go in package model has the
// equations, and package cpu has the same functions in Go.
#pragma once

#include "control.cuh"

// A row's element of device.Samples.SampleWeights, which may be null. It is 0 for padding.
__device__ inline float sampleWeight(const float* weights, Int row) { return weights ? weights[row] : 1; }

// Sets the advantages' shift and scale. It runs as one block.
KERNEL standardizeAdvantages(Control* control, const float* advantages, const float* weights,
                             const int* rows, Int size) {
  double count = 0, sum = 0, squares = 0;
  for (Int i = threadIdx.x; i < size; i += kThreads) {
    if (sampleWeight(weights, rows[i]) != 0) {
      count++;
      sum += advantages[rows[i]];
    }
  }
  count = blockSum(count);
  const double mean = blockSum(sum) / count;
  for (Int i = threadIdx.x; i < size; i += kThreads) {
    const double deviation = advantages[rows[i]] - mean;
    if (sampleWeight(weights, rows[i]) != 0) squares += deviation * deviation;
  }
  squares = blockSum(squares);
  if (threadIdx.x == 0) {
    control->advantageShift = count < 2 ? 0 : mean;
    control->advantageScale = count < 2 ? 1 : 1 / (sqrt(squares / (count - 1)) + 1e-8);
  }
}

// One choice's softmax: log p(j) = logits[j] − logTotal.
struct Softmax {
  double logTotal, entropy;
};

__device__ inline Softmax softmax(const float* logits, Int options) {
  float highest = logits[0];
  for (Int j = 1; j < options; j++) highest = logits[j] > highest ? logits[j] : highest;
  double total = 0, weighted = 0;
  for (Int j = 0; j < options; j++) {
    const double below = double(logits[j]) - highest, weight = exp(below);
    total += weight;
    weighted += weight * below;
  }
  return {highest + log(total), log(total) - weighted / total};
}

// Sets the policy loss, −min(r·A, clip(r, 1 − ε, 1 + ε)·A), and its diagnostics. Returns the
// loss's derivative by log r.
__device__ inline double clippedSurrogate(double* terms, const Control& c, double logRatio, double advantage) {
  bool flat = fabs(logRatio) > c.logRatioRange;
  if (flat) logRatio = copysign(c.logRatioRange, logRatio);
  const double ratio = exp(logRatio);
  terms[kApproxKL] = ratio - 1 - logRatio;
  terms[kOldApproxKL] = -logRatio;
  terms[kPolicy] = -advantage * ratio;
  if (fabs(ratio - 1) > c.clip) {
    terms[kClipped] = 1;
    const double clipped = -advantage * (1 + copysign(c.clip, ratio - 1));
    if (clipped > terms[kPolicy]) {
      terms[kPolicy] = clipped;
      flat = true;
    }
  }
  return flat ? 0 : terms[kPolicy];
}

// Sets the value loss, ½·max((V − R)², (clip(V, V_old − ε, V_old + ε) − R)²), without the second
// square unless clipValue is set. Returns its derivative by V.
__device__ inline double valueLoss(double* terms, const Control& c, double value, double old, double target) {
  const double residual = value - target, clipped = old + copysign(c.clip, value - old) - target;
  const bool worse = c.clipValue && fabs(value - old) > c.clip && clipped * clipped > residual * residual;
  terms[kValue] = (worse ? clipped * clipped : residual * residual) / 2;
  return worse ? 0 : residual;
}

// Returns one choice's KL from the frozen policy's, and adds weight times its gradient.
__device__ inline double frozenKL(float* grad, const float* logits, Softmax s, const float* frozen,
                                  Int options, double weight) {
  const double shift = softmax(frozen, options).logTotal - s.logTotal;
  double kl = 0;
  for (Int j = 0; j < options; j++) kl += exp(logits[j] - s.logTotal) * (double(logits[j]) - frozen[j] + shift);
  for (Int j = 0; j < options; j++) {
    grad[j] += float(weight * exp(logits[j] - s.logTotal) * (double(logits[j]) - frozen[j] + shift - kl));
  }
  return kl;
}

// Each block leaves in parts its sums of the terms, and then of the log-std's gradients.
KERNEL loss(float* policyGrad, float* valueGrad, double* parts, const Control* control,
            const float* policy, const float* values, const float* logStd, const Int* choices,
            const float* actions, const float* oldLogProbs, const float* oldValues,
            const float* advantages, const float* returns, const float* weights, const float* frozen,
            const float* bounds, const int* rows,
            Int count, Int continuous, Int discrete, Int policySize, double weight) {
  constexpr double kLogSqrt2Pi = 0.918938533204672741780329736406;
  const Control& c = *control;
  const Int i = threadIndex();
  const Int row = i < count ? rows[i] : 0;
  // The other threads only take part in the block's sums.
  const bool active = i < count && sampleWeight(weights, row) != 0;
  weight *= sampleWeight(weights, row);
  const float* output = policy + (active ? i : 0) * policySize;
  const float* action = actions + row * (continuous + discrete);
  const double entropyGrad = -c.entropyCoef * weight, frozenKLGrad = c.frozenKLCoef * weight;
  if (frozen) frozen += row * (policySize + continuous);

  double terms[kTerms] = {}, logProbGrad = 0;
  if (active) {
    double logProb = 0;
    for (Int j = 0; j < continuous; j++) {
      const double z = (double(action[j]) - output[j]) * exp(-double(logStd[j]));
      logProb -= z * z / 2 + logStd[j] + kLogSqrt2Pi;
      terms[kEntropy] += 0.5 + logStd[j] + kLogSqrt2Pi;
    }
    for (Int k = 0, start = continuous; k < discrete; start += choices[k++]) {
      const Softmax s = softmax(output + start, choices[k]);
      logProb += output[start + Int(action[continuous + k])] - s.logTotal;
      terms[kEntropy] += s.entropy;
    }

    const double advantage = (advantages[row] - c.advantageShift) * c.advantageScale;
    logProbGrad = clippedSurrogate(terms, c, logProb - oldLogProbs[row], advantage) * c.policyCoef * weight;
    const double old = (oldValues[row] - c.valueShift) * c.valueScale;
    const double target = (returns[row] - c.valueShift) * c.valueScale;
    valueGrad[i] = valueLoss(terms, c, values[i], old, target) * c.valueCoef * weight;
    terms[kSamples] = 1;

    for (Int k = 0, start = continuous; k < discrete; start += choices[k++]) {
      const Softmax s = softmax(output + start, choices[k]);
      for (Int j = 0; j < choices[k]; j++) {
        const double logP = output[start + j] - s.logTotal;
        const double chosen = j == Int(action[continuous + k]) ? logProbGrad : 0;
        policyGrad[i * policySize + start + j] = chosen - exp(logP) * (logProbGrad + entropyGrad * (logP + s.entropy));
      }
      if (frozen) {
        float* grad = policyGrad + i * policySize + start;
        terms[kFrozenKL] += frozenKL(grad, output + start, s, frozen + start, choices[k], frozenKLGrad);
      }
    }
  } else if (i < count) {
    valueGrad[i] = 0;
    for (Int j = 0; j < policySize; j++) policyGrad[i * policySize + j] = 0;
  }

  double* part = parts + blockIdx.x * (kTerms + continuous);
  for (Int j = 0; j < continuous; j++) {
    const double invStd = exp(-double(logStd[j])), z = (double(action[j]) - output[j]) * invStd;
    double meanGrad = logProbGrad * z * invStd, logStdGrad = logProbGrad * (z * z - 1) + entropyGrad;
    if (active && c.boundsCoef > 0) {
      const double excess = double(output[j]) - fminf(fmaxf(output[j], bounds[j]), bounds[continuous + j]);
      terms[kBounds] += excess * excess;
      meanGrad += 2 * c.boundsCoef * weight * excess;
    }
    if (active && frozen) {
      const double frozenLogStd = frozen[policySize + j], frozenInvStd = exp(-frozenLogStd);
      const double stdRatio = frozenInvStd / invStd, frozenZ = (double(output[j]) - frozen[j]) * frozenInvStd;
      terms[kFrozenKL] += frozenLogStd - logStd[j] + (stdRatio * stdRatio + frozenZ * frozenZ - 1) / 2;
      meanGrad += frozenKLGrad * frozenZ * frozenInvStd;
      logStdGrad += frozenKLGrad * (stdRatio * stdRatio - 1);
    }
    if (active) policyGrad[i * policySize + j] = meanGrad;
    const double sum = blockSum(active ? logStdGrad : 0);
    if (threadIdx.x == 0) part[kTerms + j] = sum;
  }
#pragma unroll
  for (int t = 0; t < kTerms; t++) {
    const double sum = blockSum(terms[t]);
    if (threadIdx.x == 0) part[t] = sum;
  }
}

// Adds up the blocks' parts, in order.
KERNEL addLossParts(Control* control, float* logStdGrad, const double* parts, Int continuous, Int count) {
  const Int n = threadIndex();
  if (n >= kTerms + continuous) return;
  double sum = 0;
  for (Int part = 0; part < count; part++) sum += parts[part * (kTerms + continuous) + n];
  if (n < kTerms) {
    control->pending[n] += sum;
  } else {
    logStdGrad[n - kTerms] += float(sum);
  }
}
