package cpu

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/model/device"
)

func eachDevice(t *testing.T, test func(t *testing.T, d *Device, rng *rand.Rand)) {
	t.Helper()
	for _, d := range All() {
		t.Run(d.name, func(t *testing.T) { test(t, d, rand.New(rand.NewPCG(1, 2))) })
	}
}

const canary = 12345

// random returns a matrix whose spare capacity holds canaries, which no kernel may touch.
func random(rng *rand.Rand, rows, cols int) device.Matrix {
	data := slices.Repeat([]float32{canary}, rows*cols+32)[:rows*cols]
	for i := range data {
		data[i] = float32(rng.NormFloat64())
	}
	return device.Matrix{Rows: rows, Cols: cols, Data: data}
}

func expect(t *testing.T, what string, got []float32, tolerance float64, want func(i int) float64) {
	t.Helper()
	for i, value := range got {
		if w := want(i); math.IsNaN(float64(value)) || math.Abs(float64(value)-w) > tolerance {
			t.Fatalf("%s: element %d is %v, want %v", what, i, value, w)
		}
	}
	if slices.ContainsFunc(got[len(got):len(got)+32], func(x float32) bool { return x != canary }) {
		t.Fatalf("%s wrote past its end", what)
	}
}

func size(rng *rand.Rand) int {
	sizes := []int{1, 2, 3, 4, 7, 8, 9, 11, 16, 17, 31, 64, 65, 100, 129}
	return sizes[rng.IntN(len(sizes))]
}

func TestProductsOnOddShapes(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *Device, rng *rand.Rand) {
		for range 150 {
			m, k, n := size(rng), size(rng), size(rng)
			shape := fmt.Sprintf(" %d×%d×%d", m, k, n)
			a := random(rng, m, k)
			b := random(rng, k, n)
			c := random(rng, m, n)
			bias := random(rng, 1, n).Data
			product := func(i int) (sum float64) {
				for l := range k {
					sum += float64(a.Row(i / n)[l]) * float64(b.Row(l)[i%n])
				}
				return sum
			}

			d.matMul(c, a, b, nil)
			expect(t, "MatMul"+shape, c.Data, 1e-4, product)
			d.matMul(c, a, b, bias)
			withBias := func(i int) float64 { return product(i) + float64(bias[i%n]) }
			expect(t, "MatMul with bias"+shape, c.Data, 1e-4, withBias)

			at := random(rng, k, m)
			d.Transpose(at, a)
			expect(t, "Transpose"+shape, at.Data, 0, func(i int) float64 { return float64(a.Row(i % m)[i/m]) })
			d.AddTransposedMatMul(c, at, b)
			expect(t, "AddTransposedMatMul"+shape, c.Data, 2e-4, func(i int) float64 { return withBias(i) + product(i) })

			before := slices.Clone(bias)
			d.AddRows(bias, b)
			expect(t, "AddRows"+shape, bias, 1e-4, func(j int) float64 {
				sum := float64(before[j])
				for l := range k {
					sum += float64(b.Row(l)[j])
				}
				return sum
			})
		}
	})
}

func TestARowDoesNotDependOnItsBatch(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *Device, rng *rand.Rand) {
		for range 50 {
			m, k, n := size(rng), size(rng), size(rng)
			a := random(rng, m, k)
			b := random(rng, k, n)
			bias := random(rng, 1, n).Data
			together, alone := device.NewMatrix(m, n), device.NewMatrix(m, n)
			d.matMul(together, a, b, bias)
			d.activate(together.Data, device.Tanh)
			for i := range m {
				d.matMul(alone.Slice(i, i+1), a.Slice(i, i+1), b, bias)
				d.activate(alone.Row(i), device.Tanh)
			}
			if !slices.Equal(together.Data, alone.Data) {
				t.Fatalf("%d×%d×%d differs", m, k, n)
			}
		}
	})
}

func TestBlocksOfDepthKeepTheBits(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *Device, rng *rand.Rand) {
		for _, shape := range [][3]int{{1, 300, 70}, {7, 130, 129}, {16, 128, 192}, {37, 385, 165}, {21, 1100, 17}} {
			m, k, n := shape[0], shape[1], shape[2]
			a := random(rng, m, k)
			at := random(rng, k, m)
			b := random(rng, k, n)
			bias := random(rng, 1, n).Data
			want := device.NewMatrix(m, n)
			got := random(rng, m, n)
			wanted := func(i int) float64 { return float64(want.Data[i]) }
			whole := product{c: want.Data, start: bias, a: a.Data, b: b.Data, cols: n, depth: k, aStride: k, aStep: 1}
			whole.cover(d.tiles, 0, m, 0, n)
			d.matMul(got, a, b, bias)
			expect(t, fmt.Sprint("MatMul ", shape), got.Data, 0, wanted)

			whole.start, whole.startStride = want.Data, n
			whole.cover(d.tiles, 0, m, 0, n)
			d.Transpose(at, a)
			d.AddTransposedMatMul(got, at, b)
			expect(t, fmt.Sprint("AddTransposedMatMul ", shape), got.Data, 0, wanted)
		}
	})
}

func TestActivations(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *Device, rng *rand.Rand) {
		for act, f := range map[device.Activation]struct{ value, slope func(float64) float64 }{
			device.Tanh: {math.Tanh, func(y float64) float64 { return 1 - y*y }},
			device.ELU: {
				value: func(x float64) float64 { return max(x, 0) + math.Expm1(min(x, 0)) },
				slope: func(y float64) float64 { return min(y+1, 1) },
			},
			device.ReLU: {
				value: func(x float64) float64 { return max(x, 0) },
				slope: func(y float64) float64 { return min(math.Ceil(y), 1) },
			},
		} {
			for _, n := range []int{0, 1, 7, 8, 17, 5000} {
				y, grad := random(rng, 1, n).Data, random(rng, 1, n).Data
				for i := range y {
					y[i] *= float32(math.Pow(10, float64(i%5-2)))
				}
				x, upstream := slices.Clone(y), slices.Clone(grad)
				d.activate(y, act)
				expect(t, string(act), y, 5e-7, func(i int) float64 { return f.value(float64(x[i])) })
				d.activateBackward(grad, y, act)
				expect(t, string(act)+" backward", grad, 1e-6, func(i int) float64 {
					return float64(upstream[i]) * f.slope(float64(y[i]))
				})
			}

			nans := slices.Repeat([]float32{float32(math.NaN())}, 19)
			d.activate(nans, act)
			if slices.ContainsFunc(nans, func(x float32) bool { return !math.IsNaN(float64(x)) }) {
				t.Errorf("%s turns NaN into %v", act, nans)
			}
		}
	})
}

func TestSumSquaresAndAdamW(t *testing.T) {
	step := &adamCoefficients{0.5, 0.9, 0.1, 0.99, 0.01, 0.98, 0.1, 3, 0.01, momentFlush, varianceFloor}
	eachDevice(t, func(t *testing.T, d *Device, rng *rand.Rand) {
		for _, n := range []int{1, 15, 64, 1001} {
			p := random(rng, 1, n).Data
			g := random(rng, 1, n).Data
			m := random(rng, 1, n).Data
			v := random(rng, 1, n).Data
			var wantP, wantM, wantV []float64
			squares := 0.0
			for i := range n {
				v[i] *= v[i]
				grad := float64(g[i])
				squares += grad * grad
				wantM = append(wantM, 0.9*float64(m[i])+0.1*0.5*grad)
				wantV = append(wantV, 0.99*float64(v[i])+0.01*0.25*grad*grad)
				wantP = append(wantP, 0.98*float64(p[i])-0.1*wantM[i]/(3*math.Sqrt(wantV[i])+0.01))
			}
			if got := d.SquaredNorm(g); math.Abs(got/squares-1) > 1e-6 {
				t.Errorf("SumSquares = %v, want %v", got, squares)
			}
			d.adamW(p, g, m, v, step)
			expect(t, "params", p, 1e-5, func(i int) float64 { return wantP[i] })
			expect(t, "m", m, 1e-6, func(i int) float64 { return wantM[i] })
			expect(t, "v", v, 1e-5, func(i int) float64 { return wantV[i] })
			expect(t, "grads", g, 0, func(int) float64 { return 0 })
		}
	})
}

func TestIdleMomentsNeverBecomeSubnormal(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *Device, _ *rand.Rand) {
		p := []float32{1}
		g := []float32{0}
		m := []float32{1}
		v := []float32{1}
		for range 2000 {
			d.adamW(p, g, m, v, &adamCoefficients{1, 0.9, 0.1, 0.9, 0.1, 1, 0, 0, 1, momentFlush, varianceFloor})
			if m[0] != 0 && m[0] < 0x1p-126 || v[0] < 0x1p-126 {
				t.Fatalf("m = %v, v = %v", m[0], v[0])
			}
		}
	})
}

func TestMismatchedShapesPanic(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	New().matMul(device.NewMatrix(4, 16), device.NewMatrix(4, 8), device.NewMatrix(7, 16), nil)
}

func BenchmarkMatMul(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, d := range All() {
		for _, n := range []int{64, 256} {
			b.Run(fmt.Sprintf("%s/%d", d.name, n), func(b *testing.B) {
				x := random(rng, 64, n)
				w := random(rng, n, n)
				y := random(rng, 64, n)
				for b.Loop() {
					d.matMul(y, x, w, nil)
				}
				b.ReportMetric(2*64*float64(n*n*b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}
