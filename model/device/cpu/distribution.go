package cpu

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// distribution holds one sample's action distribution between the forward and the
// backward half of the loss. Its slices grow once, to the size of the action.
type distribution struct {
	// For each continuous value: 1/σ, z = (a − μ)/σ, and the gradient by log σ, summed over samples.
	invStd, z, logStdGrad []float64
	// For each option of each choice.
	prob, logProb []float64
	// For each choice.
	entropy []float64
}

func (d *distribution) resize(heads *device.Heads) {
	resize := func(x []float64, n int) []float64 { return slices.Grow(x[:0], n)[:n] }
	continuous := len(heads.LogStd)
	logits := heads.Policy.Cols - continuous
	d.invStd = resize(d.invStd, continuous)
	d.z = resize(d.z, continuous)
	d.logStdGrad = resize(d.logStdGrad, continuous)
	d.prob = resize(d.prob, logits)
	d.logProb = resize(d.logProb, logits)
	d.entropy = resize(d.entropy, len(heads.Choices))
}

// categorical takes the softmax of each choice's logits. It returns the log-probability
// of the chosen options, and the entropy −Σ p·log p, both summed over the choices.
func (d *distribution) categorical(allLogits, chosen []float32, choices []int) (logProb, entropy float64) {
	start := 0
	for c, options := range choices {
		logits := allLogits[start : start+options]
		probs, logProbs := d.prob[start:], d.logProb[start:]
		highest := float64(slices.Max(logits))
		total := 0.0
		for j, logit := range logits {
			probs[j] = math.Exp(float64(logit) - highest)
			total += probs[j]
		}
		logTotal := highest + math.Log(total)
		h := 0.0
		for j, logit := range logits {
			probs[j] /= total
			logProbs[j] = float64(logit) - logTotal
			h -= probs[j] * logProbs[j]
		}
		d.entropy[c] = h
		logProb += logProbs[int(chosen[c])]
		entropy += h
		start += options
	}
	return logProb, entropy
}

// categoricalBackward sets the logits' gradients, from ∂log p_a/∂l_j = [j = a] − p_j
// and ∂H/∂l_j = −p_j·(log p_j + H).
func (d *distribution) categoricalBackward(grad, chosen []float32, choices []int, logProbGrad, entropyGrad float64) {
	start := 0
	for c, options := range choices {
		for j := start; j < start+options; j++ {
			g := -d.prob[j] * (logProbGrad + entropyGrad*(d.logProb[j]+d.entropy[c]))
			if j == start+int(chosen[c]) {
				g += logProbGrad
			}
			grad[j] = float32(g)
		}
		start += options
	}
}

// frozenKL returns KL(p ‖ q), for this distribution p and a frozen policy's q, and adds
// weight times its gradient. For a Gaussian it is
//
//	log σq − log σp + (σp² + (μp − μq)²)/(2σq²) − ½
//
// and for a choice, Σ p·(log p − log q), whose derivative by logit j is p_j·(log p_j − log q_j − KL).
func (d *distribution) frozenKL(grad, output, frozen []float32, outputs *device.Heads, weight float64) (total float64) {
	continuous := len(outputs.LogStd)
	for j, frozenLogStd := range frozen[len(output):] {
		frozenInvStd := math.Exp(-float64(frozenLogStd))
		stdRatio := frozenInvStd / d.invStd[j]
		z := (float64(output[j]) - float64(frozen[j])) * frozenInvStd
		total += float64(frozenLogStd) - float64(outputs.LogStd[j]) + (stdRatio*stdRatio+z*z-1)/2
		grad[j] += float32(weight * z * frozenInvStd)
		d.logStdGrad[j] += weight * (stdRatio*stdRatio - 1)
	}
	start := 0
	for _, options := range outputs.Choices {
		logits := frozen[continuous+start:][:options]
		highest := float64(slices.Max(logits))
		sum := 0.0
		for _, logit := range logits {
			sum += math.Exp(float64(logit) - highest)
		}
		logTotal := highest + math.Log(sum)
		logRatio := func(j int) float64 { return d.logProb[start+j] - (float64(logits[j]) - logTotal) }
		kl := 0.0
		for j := range options {
			kl += d.prob[start+j] * logRatio(j)
		}
		for j := range options {
			grad[continuous+start+j] += float32(weight * d.prob[start+j] * (logRatio(j) - kl))
		}
		total += kl
		start += options
	}
	return total
}
