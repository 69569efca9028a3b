package cpu

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// lossScratch holds one sample's distribution between the forward and the
// backward half of the loss. It grows once, to the size of the action.
type lossScratch struct {
	invStd, z     []float64 // for each continuous value
	logStdGrad    []float64
	prob, logProb []float64 // for each logit
	choiceEntropy []float64
}

func (s *lossScratch) fit(heads *device.Heads) {
	resize := func(x []float64, n int) []float64 { return slices.Grow(x[:0], n)[:n] }
	n := len(heads.LogStd)
	s.invStd, s.z, s.logStdGrad = resize(s.invStd, n), resize(s.z, n), resize(s.logStdGrad, n)
	s.prob, s.logProb = resize(s.prob, heads.Policy.Cols-n), resize(s.logProb, heads.Policy.Cols-n)
	s.choiceEntropy = resize(s.choiceEntropy, len(heads.Choices))
}

// StandardizeAdvantages implements [device.Device].
func (*Device) StandardizeAdvantages(batch *device.Minibatch) {
	var n, sum, squares float64
	for _, row := range batch.Rows {
		if !batch.IsPadding(int(row)) {
			n, sum = n+1, sum+float64(batch.Advantages[row])
		}
	}
	control, mean := &batch.Control[0], sum/n
	if control.AdvantageShift, control.AdvantageScale = 0, 1; n < 2 {
		return
	}
	for _, row := range batch.Rows {
		if deviation := float64(batch.Advantages[row]) - mean; !batch.IsPadding(int(row)) {
			squares += deviation * deviation
		}
	}
	control.AdvantageShift, control.AdvantageScale = mean, 1/(math.Sqrt(squares/(n-1))+device.AdvantageEpsilon)
}

// Loss implements [device.Device].
func (d *Device) Loss(grads, outputs *device.Heads, batch *device.Minibatch) {
	d.PolicyLoss(grads, outputs, batch)
	d.ValueLoss(grads, outputs, batch)
}

// weightOf returns a row's share in the gradient, which is 0 for padding.
func weightOf(batch *device.Minibatch, row int32) float64 {
	if batch.SampleWeights == nil {
		return batch.Weight
	}
	return batch.Weight * float64(batch.SampleWeights[row])
}

// ValueLoss implements [device.Splittable].
func (*Device) ValueLoss(grads, outputs *device.Heads, batch *device.Minibatch) {
	var sums device.LossSums
	control := &batch.Control[0]
	for i, row := range batch.Rows {
		if batch.IsPadding(int(row)) {
			grads.Values[i] = 0
			continue
		}
		old, target := (float64(batch.Values[row])-control.ValueShift)*control.ValueScale, (float64(batch.Returns[row])-control.ValueShift)*control.ValueScale
		valueGrad := valueError(&sums, &control.Objective, float64(outputs.Values[i]), old, target)
		grads.Values[i] = float32(valueGrad * control.ValueCoef * weightOf(batch, row))
	}
	control.Pending.Value += sums.Value
}

// PolicyLoss implements [device.Splittable].
func (d *Device) PolicyLoss(grads, outputs *device.Heads, batch *device.Minibatch) {
	s, control := &d.scratch, &batch.Control[0]
	s.fit(outputs)
	n := len(outputs.LogStd)

	// A Gaussian's log-density is −z²/2 − logNormalizer, and its entropy is
	// logNormalizer + 1/2, in each dimension.
	logNormalizer := float64(n) * math.Log(2*math.Pi) / 2
	for j, logStd := range outputs.LogStd {
		logNormalizer += float64(logStd)
		s.invStd[j] = math.Exp(-float64(logStd))
		s.logStdGrad[j] = 0
	}

	var sums device.LossSums
	for i, row := range batch.Rows {
		head, grad, action := outputs.Policy.Row(i), grads.Policy.Row(i), batch.Actions.Row(int(row))
		if batch.IsPadding(int(row)) {
			clear(grad)
			continue
		}
		weight := weightOf(batch, row)
		sums.Samples++
		entropyGrad := -control.EntropyCoef * weight
		var logProb, entropy float64
		if len(outputs.Choices) > 0 {
			logProb, entropy = s.choose(head[n:], action[n:], outputs.Choices)
		}
		for j, invStd := range s.invStd {
			z := (float64(action[j]) - float64(head[j])) * invStd
			s.z[j] = z
			logProb -= z * z / 2
		}
		sums.Entropy += entropy + logNormalizer + float64(n)/2

		advantage := (float64(batch.Advantages[row]) - control.AdvantageShift) * control.AdvantageScale
		logRatio := logProb - logNormalizer - float64(batch.LogProbs[row])
		logProbGrad := surrogate(&sums, &control.Objective, logRatio, advantage) * control.PolicyCoef * weight
		for j, z := range s.z {
			grad[j] = float32(logProbGrad * z * s.invStd[j])
			s.logStdGrad[j] += logProbGrad*(z*z-1) + entropyGrad
		}
		if len(outputs.Choices) > 0 {
			s.chooseBackward(grad[n:], action[n:], outputs.Choices, logProbGrad, entropyGrad)
		}
		if batch.Frozen.Cols > 0 {
			sums.FrozenKL += s.diverge(grad, head, batch.Frozen.Row(int(row)), outputs, control.FrozenKLCoef*weight)
		}
	}
	for j, grad := range s.logStdGrad {
		grads.LogStd[j] += float32(grad)
	}
	control.Pending.Add(sums)
}

// surrogate adds the clipped policy loss, max(−A·r, −A·clip(r)), and returns its
// derivative by log r.
func surrogate(sums *device.LossSums, o *device.Objective, logRatio, advantage float64) float64 {
	saturated := math.Abs(logRatio) > o.LogRatioRange
	if saturated {
		logRatio = math.Copysign(o.LogRatioRange, logRatio)
	}
	ratio := math.Exp(logRatio)
	sums.ApproxKL += ratio - 1 - logRatio
	sums.OldApproxKL -= logRatio

	loss := -advantage * ratio
	if math.Abs(ratio-1) > o.Clip {
		sums.Clipped++
		if clipped := -advantage * (1 + math.Copysign(o.Clip, ratio-1)); clipped > loss {
			loss, saturated = clipped, true
		}
	}
	sums.Policy += loss
	if saturated {
		return 0
	}
	return loss
}

// valueError adds half the squared error of the value, or of the clipped value
// if that is worse, and returns its derivative by the value.
func valueError(sums *device.LossSums, o *device.Objective, value, old, target float64) float64 {
	miss := value - target
	if move := value - old; o.ClipValue && math.Abs(move) > o.Clip {
		if clipped := old + math.Copysign(o.Clip, move) - target; clipped*clipped > miss*miss {
			sums.Value += clipped * clipped / 2
			return 0
		}
	}
	sums.Value += miss * miss / 2
	return miss
}

// choose returns the log-probability of the chosen options and the entropy of
// the choices, under a softmax of each choice's logits.
func (s *lossScratch) choose(logits, chosen []float32, choices []int) (logProb, entropy float64) {
	start := 0
	for c, options := range choices {
		own, probs, logProbs := logits[start:start+options], s.prob[start:], s.logProb[start:]
		highest, total := float64(slices.Max(own)), 0.0
		for j, logit := range own {
			probs[j] = math.Exp(float64(logit) - highest)
			total += probs[j]
		}
		logTotal, h := highest+math.Log(total), 0.0
		for j, logit := range own {
			probs[j] /= total
			logProbs[j] = float64(logit) - logTotal
			h -= probs[j] * logProbs[j]
		}
		s.choiceEntropy[c] = h
		logProb += logProbs[int(chosen[c])]
		entropy += h
		start += options
	}
	return logProb, entropy
}

// chooseBackward sets the logits' gradients, from ∂log p_a/∂l_j = [j = a] − p_j
// and ∂H/∂l_j = −p_j·(log p_j + H).
func (s *lossScratch) chooseBackward(grad, chosen []float32, choices []int, logProbGrad, entropyGrad float64) {
	start := 0
	for c, options := range choices {
		for j := start; j < start+options; j++ {
			g := -s.prob[j] * (logProbGrad + entropyGrad*(s.logProb[j]+s.choiceEntropy[c]))
			if j == start+int(chosen[c]) {
				g += logProbGrad
			}
			grad[j] = float32(g)
		}
		start += options
	}
}
