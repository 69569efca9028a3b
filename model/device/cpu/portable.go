package cpu

import (
	"math"
	"unsafe"
)

// portable is the kernels in plain Go, which also document what the assembly computes.
var portable = kernels{
	name:         "portable",
	tiles:        []tile{{rows: 1, cols: widestTile, ragged: true, run: rowGo}},
	tanh:         tanhGo,
	relu:         reluGo,
	tanhBackward: tanhBackwardGo,
	reluBackward: reluBackwardGo,
	elu:          eluGo,
	eluBackward:  eluBackwardGo,
	sumSquares:   sumSquaresGo,
	adamW:        adamWGo,
	lstm:         lstmGo,
	lstmBackward: lstmBackwardGo,
	brightness:   brightnessGo,
	unfold:       unfoldGo,
	fold:         foldGo,
}

// rowGo is a tileKernel. It takes four steps of depth at a time, to load and store c less often.
func rowGo(cp, startp, ap, bp *float32, rows, cols, depth, cStride, startStride, aStride, aStep, bStride int) {
	c := unsafe.Slice(cp, (rows-1)*cStride+cols)
	start := unsafe.Slice(startp, (rows-1)*startStride+cols)
	a := unsafe.Slice(ap, (rows-1)*aStride+(depth-1)*aStep+1)
	b := unsafe.Slice(bp, (depth-1)*bStride+cols)
	for i := range rows {
		out, in := c[i*cStride:][:cols], a[i*aStride:]
		copy(out, start[i*startStride:])
		k := 0
		for ; k+4 <= depth; k += 4 {
			a0, a1 := in[k*aStep], in[(k+1)*aStep]
			a2, a3 := in[(k+2)*aStep], in[(k+3)*aStep]
			b0, b1 := b[k*bStride:][:cols], b[(k+1)*bStride:][:cols]
			b2, b3 := b[(k+2)*bStride:][:cols], b[(k+3)*bStride:][:cols]
			for j, sum := range out {
				out[j] = sum + a0*b0[j] + a1*b1[j] + a2*b2[j] + a3*b3[j]
			}
		}
		for ; k < depth; k++ {
			for j, bj := range b[k*bStride:][:cols] {
				out[j] += in[k*aStep] * bj
			}
		}
	}
}

func tanhGo(xs []float32, c *tanhCoefficients) {
	for i, x := range xs {
		x = min(max(x, -c[0]), c[0])
		s := x * x
		p := (((((c[1]*s+c[2])*s+c[3])*s+c[4])*s+c[5])*s+c[6])*s + c[7]
		q := ((c[8]*s+c[9])*s+c[10])*s + c[11]
		xs[i] = x * p / q
	}
}

func reluGo(xs []float32) {
	for i, x := range xs {
		xs[i] = max(x, 0)
	}
}

func eluGo(xs []float32, c *eluCoefficients) {
	const fractionBits = 23
	for i, x := range xs {
		negative := max(min(x, 0), c[0])
		rounded := float32(negative*c[1] + c[2])
		r := negative + (rounded-c[2])*c[3]
		p := ((((c[4]*r+c[5])*r+c[6])*r+c[7])*r+c[8])*r + c[9]
		power := math.Float32frombits(math.Float32bits(rounded) << fractionBits)
		xs[i] = max(x, power*(r*p)+(power-1))
	}
}

func tanhBackwardGo(grad, ys []float32) {
	for i, y := range ys {
		grad[i] -= grad[i] * y * y
	}
}

func reluBackwardGo(grad, ys []float32) {
	for i, y := range ys {
		if y <= 0 {
			grad[i] = 0
		}
	}
}

func eluBackwardGo(grad, ys []float32) {
	for i, y := range ys {
		grad[i] += grad[i] * min(y, 0)
	}
}

func sumSquaresGo(lanes *[sumLanes]float32, xs []float32) {
	for i, x := range xs {
		lanes[i%sumLanes] += x * x
	}
}

// adamWGo computes, with g = gradScale·grad,
//
//	m ← beta1·m + oneMinusBeta1·g
//	v ← beta2·v + oneMinusBeta2·g²
//	p ← decay·p − stepSize·m / (varianceScale·√v + epsilon)
func adamWGo(params, grads, m, v []float32, c *adamCoefficients) {
	gradScale := c[0]
	beta1, oneMinusBeta1 := c[1], c[2]
	beta2, oneMinusBeta2 := c[3], c[4]
	decay, stepSize := c[5], c[6]
	varianceScale, epsilon := c[7], c[8]
	flush, floor := c[9], c[10]
	for i, grad := range grads {
		g := gradScale * grad
		m[i] = float32(beta1*m[i]+flush+oneMinusBeta1*g) - flush
		v[i] = beta2*v[i] + floor + oneMinusBeta2*g*g
		root := float32(math.Sqrt(float64(v[i])))
		params[i] = decay*params[i] - stepSize*(m[i]/(varianceScale*root+epsilon))
		grads[i] = 0
	}
}
