package cpu

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/model/device"
)

// Package placement compares the layers' gradients with gorgonia's. These test the kernels' edge cases.

func TestLSTMCellsOnOddSizes(t *testing.T) {
	logistic := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	eachDevice(t, func(t *testing.T, d *Device, rng *rand.Rand) {
		for _, n := range []int{1, 7, 8, 16, 21, 64} {
			cells := func() device.Matrix { return random(rng, 2, n) }
			c := device.LSTMStep{
				Gates: random(rng, 2, 4*n), Cell: cells(), TanhCell: cells(), Output: cells(),
				NextHidden: cells(), NextCell: cells(), Continues: []float32{0, 1},
			}
			c.Gates.Data[0] = 1e30
			c.Gates.Data[2*n] = -1e30
			input := slices.Clone(c.Gates.Data)
			recurrent := random(rng, 2, 4*n)
			sum := func(gate, i int) float64 {
				at := (i/n*4+gate)*n + i%n
				return float64(input[at]) + float64(recurrent.Data[at])
			}
			cell := func(i int) float64 {
				return logistic(sum(1, i))*float64(c.Cell.Data[i]) + logistic(sum(0, i))*math.Tanh(sum(2, i))
			}
			output := func(i int) float64 { return logistic(sum(3, i)) * math.Tanh(cell(i)) }
			d.LSTM(c, recurrent)
			expect(t, "the output", c.Output.Data, 2e-6, output)
			expect(t, "the next output", c.NextHidden.Data, 2e-6, func(i int) float64 { return float64(i/n) * output(i) })
			expect(t, "the next cell", c.NextCell.Data, 2e-6, func(i int) float64 { return float64(i/n) * cell(i) })

			// After the last step, what the carried gradients hold must not matter.
			grads := device.LSTMGrads{Output: cells(), NextHidden: cells(), NextCell: cells(), Last: true}
			grads.NextHidden.Data[n] = float32(math.NaN())
			grads.NextCell.Data[n] = float32(math.NaN())
			d.LSTMBackward(c, grads)
			expect(t, "the cell's gradient", grads.NextCell.Data, 5e-6, func(i int) float64 {
				return float64(grads.Output.Data[i]) * logistic(sum(3, i)) / math.Pow(math.Cosh(cell(i)), 2) * logistic(sum(1, i))
			})
			expect(t, "the gates' gradient", c.Gates.Data, math.Inf(1), func(int) float64 { return 0 })
		}
	})
}

func TestImagesOnOddShapes(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *Device, rng *rand.Rand) {
		for range 40 {
			side := 1 + rng.IntN(8)
			w := device.Window{
				Height: side + rng.IntN(9), Width: side + rng.IntN(9), Channels: 1 + rng.IntN(9),
				Side: side, Stride: 1 + rng.IntN(4),
			}
			size := w.ImageSize()
			name := fmt.Sprintf(" %+v", w)
			images := device.NewTable[uint8](3, size)
			x := random(rng, 2, size)
			for i := range images.Data {
				images.Data[i] = uint8(rng.Uint32() >> rng.IntN(40))
			}
			d.GatherImages(x, images, []int32{2, 0})
			expect(t, "GatherImages"+name, x.Data, 1e-7, func(i int) float64 {
				image := images.Row(2 - i/size*2)
				return float64(image[i%size]) / 255
			})

			// source returns the element of x that an element of the patches copies.
			source := func(i int) int {
				_, across := w.OutputSize()
				patch := i / w.PatchSize() % w.Patches()
				pixel := i % w.PatchSize() / w.Channels
				row := patch/across*w.Stride + pixel/side
				col := patch%across*w.Stride + pixel%side
				return i/w.PatchSize()/w.Patches()*size + (row*w.Width+col)*w.Channels + i%w.Channels
			}
			patches := random(rng, 2*w.Patches(), w.PatchSize())
			d.Unfold(patches, x, w)
			expect(t, "Unfold"+name, patches.Data, 0, func(i int) float64 { return float64(x.Data[source(i)]) })

			dx := random(rng, 2, size)
			dPatches := random(rng, patches.Rows, patches.Cols)
			want := make([]float32, 2*size)
			for i, grad := range dPatches.Data {
				if x.Data[source(i)] > 0 {
					want[source(i)] += grad
				}
			}
			d.Fold(dx, dPatches, x, w)
			expect(t, "Fold"+name, dx.Data, 0, func(i int) float64 { return float64(want[i]) })
		}
	})
}
