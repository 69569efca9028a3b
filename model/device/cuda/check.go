package cuda

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// checkDepth is more than two of any tile's slabs, and a multiple of none.
const checkDepth = 150

// CheckTiles tries every way in which our kernels take a product: each tile, with one span and with several.
func (d *Device) CheckTiles() error {
	for i := range tiles {
		tile := &tiles[i]
		s := shape{tile.rows + 5, tile.cols + 3, checkDepth}
		for _, span := range []int{checkDepth, 70} {
			t := tiling{tile, span}
			err := d.checkProducts(s, fmt.Sprintf("tiles of %d×%d", tile.rows, tile.cols),
				func(p *product) { d.multiply(p, t) },
				func(p *transposedProduct) { d.addTransposed(p, t) })
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// CheckCuBLAS has the device use cuBLAS as a run would, and tries its products.
func (d *Device) CheckCuBLAS() error {
	if err := d.UseCuBLAS(LargeProducts); err != nil {
		return err
	}
	// cuBLAS has other kernels for rows that are aligned.
	for _, s := range []shape{{133, 67, checkDepth}, {128, 64, 512}} {
		if err := d.checkProducts(s, "cuBLAS", d.multiplyWithCuBLAS, d.addTransposedWithCuBLAS); err != nil {
			return err
		}
	}
	return nil
}

// checkProducts takes the three products of a dense layer in one way, as a graph. The factors are
// small whole numbers, so the results must be exact in any order, and in TF32 too.
func (d *Device) checkProducts(
	s shape, way string, multiply func(*product), addTransposed func(*transposedProduct),
) error {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(rows, cols int) (host, there device.Matrix) {
		host, there = device.NewMatrix(rows, cols), device.MakeMatrix(d, rows, cols)
		for i := range host.Data {
			host.Data[i] = float32(rng.IntN(9) - 4)
		}
		d.Upload(device.Bytes(there.Data), device.Bytes(host.Data))
		return host, there
	}
	a, aThere := random(s.rows, s.depth)
	b, bThere := random(s.depth, s.cols)
	bias, biasThere := random(1, s.cols)
	x, xThere := random(s.rows, s.cols)
	y, yThere := random(s.rows, s.cols)
	dx, dxThere := random(s.rows, s.cols)
	dw, dwThere := random(s.rows, s.cols)
	dBias, dBiasThere := random(1, s.rows)
	dy, dyThere := a.Reshape(s.depth, s.rows), aThere.Reshape(s.depth, s.rows)

	d.Replay(device.GraphKey{Params: new(device.Parameters)}, func() {
		multiply(&product{yThere, aThere, bThere, finish{bias: biasThere.Data, act: device.ReLU}})
		multiply(&product{dxThere, aThere, bThere, finish{x: xThere.Data, act: device.ELU}})
		addTransposed(&transposedProduct{dwThere, dyThere, bThere, dBiasThere.Data})
	})

	for i := range s.rows {
		sums := make([]float32, s.cols)
		for k := range s.depth {
			for j, factor := range b.Row(k) {
				sums[j] += a.Row(i)[k] * factor
				dw.Row(i)[j] += dy.Row(k)[i] * factor
			}
			dBias.Data[i] += dy.Row(k)[i]
		}
		for j, sum := range sums {
			y.Row(i)[j] = max(sum+bias.Data[j], 0)
			dx.Row(i)[j] = sum * min(x.Row(i)[j]+1, 1)
		}
	}
	for _, result := range [][2]device.Matrix{{y, yThere}, {dx, dxThere}, {dw, dwThere}, {dBias, dBiasThere}} {
		want := result[0].Data
		got := make([]float32, len(want))
		d.Download(device.Bytes(got), device.Bytes(result[1].Data))
		if err := d.Wait(); err != nil {
			return err
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("%w: a product taken with %s is not exact", device.ErrWrongResult, way)
		}
	}
	return nil
}
