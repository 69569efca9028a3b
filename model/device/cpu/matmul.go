package cpu

import "github.com/ppotui/ppotui/model/device"

// A tileKernel computes c = start + a·b for rows that are a multiple of its
// tile's, and for one panel of cols columns. Strides count floats. Every element
// is one chain of additions in order of depth, whichever tile computes it.
type tileKernel func(c, start, a, b *float32, rows, cols, depth, cStride, startStride, aStride, aStep, bStride int)

// tile is a block of a product that a kernel keeps in registers. Its sizes are
// powers of two.
type tile struct {
	rows, cols int
	// ragged says that the kernel also takes fewer columns.
	ragged bool
	run    tileKernel
}

const widestTile = 64

var (
	zeros [widestTile]float32
	one   = [1]float32{1}
)

// product is c = start + a·b, where element (i, k) of a is at
// i·aStride + k·aStep, and b and c have cols columns.
type product struct {
	c, start, a, b []float32 // A nil start is zero.
	cols, depth    int
	startStride    int
	aStride, aStep int
}

const (
	// A b of more than cachedFloats does not stay in the L1 cache.
	cachedFloats = 16 << 10
	// packedDepth rows of one panel of b do stay there. Copying them to adjacent memory is worth
	// it if a has at least packedRows rows.
	packedDepth, packedRows = 128, 16
	// streamedDepth is how many rows of b the processor can fetch ahead at once.
	streamedDepth = 16
)

// multiply computes some rows of a product. It takes a large b a block of rows at a time. Each
// block starts from the sums of the previous one, so the order of additions does not change.
func (d *Device) multiply(p *product, rows int) {
	if p.depth*p.cols <= cachedFloats {
		p.cover(d.tiles, 0, rows, 0, p.cols)
		return
	}
	block := packedDepth
	packs := d.packing != nil && rows >= packedRows && p.cols > widestTile
	if rows < packedRows {
		block = streamedDepth
	}
	var onStack [8]tile
	tiles := append(onStack[:0], d.tiles...)
	if packs {
		tiles[0].run = d.packing
	}
	a, b, depth := p.a, p.b, p.depth
	for k := 0; k < depth; k += block {
		p.a = a[k*p.aStep:]
		p.b = b[k*p.cols:]
		p.depth = min(block, depth-k)
		p.cover(tiles, 0, rows, 0, p.cols)
		p.start, p.startStride = p.c, p.cols
	}
}

// cover computes a rectangle of c, with the first tile wherever it fits and
// later ones at the edges.
func (p *product) cover(tiles []tile, top, bottom, left, right int) {
	for i := 0; top < bottom && left < right; i++ {
		t := &tiles[i]
		rows := (bottom - top) &^ (t.rows - 1) // rounded down to whole tiles
		cols := right - left
		if !t.ragged {
			cols &^= t.cols - 1
		}
		if rows == 0 || cols == 0 {
			continue
		}
		for j := left; j < left+cols; j += t.cols {
			start := &zeros[0]
			if p.start != nil {
				start = &p.start[top*p.startStride+j]
			}
			t.run(&p.c[top*p.cols+j], start, &p.a[top*p.aStride], &p.b[j],
				rows, min(t.cols, right-j), p.depth, p.cols, p.startStride, p.aStride, p.aStep, p.cols)
		}
		p.cover(tiles[i+1:], top, top+rows, left+cols, right)
		top += rows
	}
}

// Dense implements [device.Device].
func (d *Device) Dense(y, x, w device.Matrix, bias []float32, act device.Activation) {
	d.matMul(y, x, w, bias)
	d.activate(y.Data, act)
}

// DenseForward implements [device.Device].
func (d *Device) DenseForward(y, x, w device.Matrix, bias []float32, act device.Activation) {
	d.Dense(y, x, w, bias, act)
}

// DenseBackward implements [device.Device].
func (d *Device) DenseBackward(dx, dy, w, x device.Matrix, act device.Activation) {
	d.matMul(dx, dy, w, nil)
	d.activateBackward(dx.Data, x.Data, act)
}

// matMul sets c = a·b, and adds bias, unless it is nil, to each row.
func (d *Device) matMul(c, a, b device.Matrix, bias []float32) {
	biasFits := bias == nil || len(bias) == c.Cols
	mustAgree(c.Rows == a.Rows && a.Cols == b.Rows && b.Cols == c.Cols && biasFits, c, a, b)
	if d.isSparse(a, b) {
		sparseMatMul(c, a, b, bias)
		return
	}
	p := product{c: c.Data, start: bias, a: a.Data, b: b.Data, cols: c.Cols, depth: a.Cols, aStride: a.Cols, aStep: 1}
	d.multiply(&p, c.Rows)
}

// AddTransposedMatMul implements [device.Device].
func (d *Device) AddTransposedMatMul(c, a, b device.Matrix) {
	mustAgree(c.Rows == a.Cols && a.Rows == b.Rows && b.Cols == c.Cols, c, a, b)
	if d.isSparse(a, b) {
		sparseAddTransposedMatMul(c, a, b)
		return
	}
	p := product{
		c: c.Data, start: c.Data, a: a.Data, b: b.Data,
		cols: c.Cols, depth: a.Rows, startStride: c.Cols, aStride: 1, aStep: a.Cols,
	}
	d.multiply(&p, c.Rows)
}

// AddDenseGrads implements [device.Device].
func (d *Device) AddDenseGrads(dw device.Matrix, dBias []float32, dy, x device.Matrix) {
	d.AddTransposedMatMul(dw, dy, x)
	d.AddRows(dBias, dy)
}

// AddRows adds every row of a to sum, as the product of a row of ones with a.
func (d *Device) AddRows(sum []float32, a device.Matrix) {
	mustAgree(len(sum) == a.Cols, a)
	p := product{c: sum, start: sum, a: one[:], b: a.Data, cols: a.Cols, depth: a.Rows}
	d.multiply(&p, 1)
}
