//go:build !purego

package cpu

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/model/device"
)

func TestSkippingZerosChangesNoBit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, d := range All() {
		dense := &Device{kernels: new(*d.kernels)}
		dense.skipsZeros = false
		for _, rows := range []int{1, 7, 64, 150} {
			x, w, dy := random(rng, rows, sparseWidth), random(rng, sparseWidth, sparseWidth), random(rng, rows, sparseWidth)
			d.relu(x.Data)
			clear(x.Row(rows - 1))
			if d.isSparse(x, w) != d.skipsZeros || d.isSparse(dy, w) {
				t.Fatalf("%s takes the wrong product", d.name)
			}
			results := func(d *Device) []float32 {
				y, grads := device.NewMatrix(rows, sparseWidth), w
				grads.Data = slices.Clone(w.Data)
				d.matMul(y, x, w, dy.Row(0))
				d.AddTransposedMatMul(grads, x, dy)
				return slices.Concat(y.Data, grads.Data)
			}
			if !slices.Equal(results(d), results(dense)) {
				t.Errorf("%s: the products of %d rows differ", d.name, rows)
			}
		}
	}
}
