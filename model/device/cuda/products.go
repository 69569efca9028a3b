package cuda

import (
	"math"

	"github.com/ppotui/ppotui/model/device"
)

// product is c = a·b, with each sum finished as a dense layer's. kernels/products.cuh has the kernels.
type product struct {
	c, a, b device.Matrix
	finish
}

// finish adds bias, unless that is nil, and applies act. If there is an x, it instead
// multiplies by act's derivative at the point where its output is x.
type finish struct {
	bias, x []float32
	act     device.Activation
}

func (p *product) shape() shape { return shape{p.c.Rows, p.c.Cols, p.a.Cols} }

// transposedProduct adds aᵀ·b to c and, unless totals is nil, every row of a to totals.
type transposedProduct struct {
	c, a, b device.Matrix
	totals  []float32
}

func (p *transposedProduct) shape() shape { return shape{p.c.Rows, p.c.Cols, p.a.Rows} }

// Dense implements [device.Device]. With one span, the order of a sum is the same in every tile.
func (d *Device) Dense(y, x, w device.Matrix, bias []float32, act device.Activation) {
	p := product{y, x, w, finish{bias: bias, act: act}}
	d.multiply(&p, chooseTiling(p.shape(), false))
}

// AddTransposedMatMul implements [device.Device].
func (d *Device) AddTransposedMatMul(c, a, b device.Matrix) {
	p := transposedProduct{c: c, a: a, b: b}
	d.addTransposed(&p, chooseTiling(p.shape(), true))
}

// DenseForward implements [device.Device].
func (d *Device) DenseForward(y, x, w device.Matrix, bias []float32, act device.Activation) {
	d.multiplyForTraining(&product{y, x, w, finish{bias: bias, act: act}})
}

// DenseBackward implements [device.Device].
func (d *Device) DenseBackward(dx, dy, w, x device.Matrix, act device.Activation) {
	p := product{c: dx, a: dy, b: w}
	if act != device.Linear {
		p.finish = finish{x: x.Data, act: act}
	}
	d.multiplyForTraining(&p)
}

// AddDenseGrads implements [device.Device].
func (d *Device) AddDenseGrads(dw device.Matrix, dBias []float32, dy, x device.Matrix) {
	p := transposedProduct{dw, dy, x, dBias}
	if d.cublas.takes(p.shape()) {
		d.addTransposedWithCuBLAS(&p)
	} else {
		d.addTransposed(&p, chooseTiling(p.shape(), true))
	}
}

func (d *Device) multiplyForTraining(p *product) {
	if d.cublas.takes(p.shape()) {
		d.multiplyWithCuBLAS(p)
	} else {
		d.multiply(p, chooseTiling(p.shape(), true))
	}
}

func (d *Device) multiply(p *product, t tiling) {
	s := p.shape()
	blocks := t.blocks(s)
	spans := blocks[2]
	dst, f := ptr(p.c.Data), p.finish
	if spans > 1 {
		d.needParts(4 * spans * len(p.c.Data))
		dst, f = uint64(d.parts), finish{}
	}
	d.launch(t.multiply, blocks, dst, ptr(p.a.Data), ptr(p.b.Data), ptr(f.bias), ptr(f.x), activation(f.act),
		num(s.rows), num(s.cols), num(s.depth), num(t.span))
	if spans > 1 {
		d.launch(finishParts, each(len(p.c.Data)), ptr(p.c.Data), dst, ptr(p.bias), ptr(p.x), activation(p.act),
			num(len(p.c.Data)), num(s.cols), num(spans))
	}
}

func (d *Device) addTransposed(p *transposedProduct, t tiling) {
	s := p.shape()
	blocks := t.blocks(s)
	spans := blocks[2]
	size := len(p.c.Data)
	partSize := size + len(p.totals)
	dst, totals := ptr(p.c.Data), ptr(p.totals)
	if spans > 1 {
		d.needParts(4 * spans * partSize)
		dst = uint64(d.parts)
		if p.totals != nil {
			totals = dst + num(4*size)
		}
	}
	d.launch(t.addTransposed, blocks, dst, totals, ptr(p.a.Data), ptr(p.b.Data),
		num(s.rows), num(s.cols), num(s.depth), num(t.span), num(partSize))
	if spans > 1 {
		d.launch(addParts, each(partSize), ptr(p.c.Data), ptr(p.totals), dst, num(size), num(partSize), num(spans))
	}
}

func (d *Device) multiplyWithCuBLAS(p *product) {
	const rowsPerThread = 4
	s := p.shape()
	d.launchGEMM(gemm{shape: s, c: addressOf(p.c.Data), a: addressOf(p.a.Data), b: addressOf(p.b.Data)})
	if p.bias != nil || p.act != device.Linear {
		d.launch(finishSums, each(ceilDiv(s.rows, rowsPerThread)*s.cols),
			ptr(p.c.Data), ptr(p.bias), ptr(p.x), activation(p.act), num(s.rows), num(s.cols))
	}
}

func (d *Device) addTransposedWithCuBLAS(p *transposedProduct) {
	d.launchGEMM(gemm{
		shape: p.shape(), addsTransposed: true,
		c: addressOf(p.c.Data), a: addressOf(p.a.Data), b: addressOf(p.b.Data),
	})
	d.addRows(p.totals, p.a)
}

// addRows adds every row of a to totals. Both kernels give a thread about as many values to add.
func (d *Device) addRows(totals []float32, a device.Matrix) {
	span := int(math.Ceil(math.Sqrt(float64(a.Rows))))
	spans := ceilDiv(a.Rows, span)
	d.needParts(4 * spans * a.Cols)
	d.launch(sumRows, each(spans*a.Cols), uint64(d.parts), ptr(a.Data), num(a.Rows), num(a.Cols), num(span))
	d.launch(addParts, each(a.Cols), ptr(totals), 0, uint64(d.parts), num(a.Cols), num(a.Cols), num(spans))
}
