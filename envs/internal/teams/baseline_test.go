package teams

import (
	"math"
	"testing"
)

// BenchmarkRandomPolicy reports what uniform random actions score, with an episode as its operation.
func BenchmarkRandomPolicy(b *testing.B) {
	for _, id := range []string{"Landmarks-v0", "Signal-v0", "CoopCrafting-v0"} {
		b.Run(id, func(b *testing.B) {
			g := newGame(b, id)
			names := append([]string{"return"}, g.spec.Stats...)
			sums, counts := make([]float64, len(names)), make([]float64, len(names))
			for seed := 0; b.Loop(); seed++ {
				g.reset(seed)
				for !g.over() {
					g.actAtRandom()
					g.step()
				}
				for i, o := range g.out {
					for k, value := range append([]float64{g.returns[i]}, o.Stats...) {
						if !math.IsNaN(value) {
							sums[k] += value
							counts[k]++
						}
					}
				}
			}
			for k, name := range names {
				if counts[k] > 0 {
					b.ReportMetric(sums[k]/counts[k], name)
				}
			}
		})
	}
}
