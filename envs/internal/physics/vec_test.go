package physics

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestSincosMatchesTheLibrary(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		angle := 20 * rng.NormFloat64()
		wantSin, wantCos := math.Sincos(angle)
		if sin, cos := Sincos(angle); math.Hypot(sin-wantSin, cos-wantCos) > 1e-15*(1+math.Abs(angle)) {
			t.Fatalf("Sincos(%v) = %v, %v, want %v, %v", angle, sin, cos, wantSin, wantCos)
		}
	}
}
