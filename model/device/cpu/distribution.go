package cpu

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// diverge returns KL(p ‖ q), for the policy p that choose last saw and a frozen
// policy q, and adds weight times its gradient. For a Gaussian it is
//
//	log σq − log σp + (σp² + (μp − μq)²)/(2σq²) − ½
//
// and for a choice, Σ p·(log p − log q), whose slope by logit j is p_j·(log p_j − log q_j − KL).
func (s *lossScratch) diverge(grad, head, frozen []float32, outputs *device.Heads, weight float64) (total float64) {
	n := len(outputs.LogStd)
	for j, logStd := range frozen[len(head):] {
		invStd := math.Exp(-float64(logStd))
		spread, z := invStd/s.invStd[j], (float64(head[j])-float64(frozen[j]))*invStd
		total += float64(logStd) - float64(outputs.LogStd[j]) + (spread*spread+z*z-1)/2
		grad[j] += float32(weight * z * invStd)
		s.logStdGrad[j] += weight * (spread*spread - 1)
	}
	start := 0
	for _, options := range outputs.Choices {
		logits := frozen[n+start:][:options]
		highest, sum, divergence := float64(slices.Max(logits)), 0.0, 0.0
		for _, logit := range logits {
			sum += math.Exp(float64(logit) - highest)
		}
		logTotal := highest + math.Log(sum)
		gap := func(j int) float64 { return s.logProb[start+j] - (float64(logits[j]) - logTotal) }
		for j := range options {
			divergence += s.prob[start+j] * gap(j)
		}
		for j := range options {
			grad[n+start+j] += float32(weight * s.prob[start+j] * (gap(j) - divergence))
		}
		total, start = total+divergence, start+options
	}
	return total
}
