package lanes

import "math"

// Sincos returns the sine and the cosine of v, within about 10⁻¹⁵ for any angle that a joint reaches.
//
// It takes whole turns off, sums Taylor's series for a quarter of the rest, and doubles that twice.
func (v Value) Sincos() (sin, cos Value) {
	if v.g == nil {
		sin, cos := math.Sincos(v.constant)
		return Const(sin), Const(cos)
	}
	const (
		// Adding this rounds to a whole number.
		rounder = 3 << 51
		// π/2 is split so that any number of turns times its first part is exact.
		halfPiHigh = 0x1.921fb54p0
		halfPiLow  = math.Pi/2 - halfPiHigh
	)
	// The sign stays outside, so that x and −x share their nodes.
	sign := Const(1)
	if v.negated {
		v, sign = v.Neg(), Const(-1)
	}
	turns := v.Scale(1 / (2 * math.Pi)).Shift(rounder).Shift(-rounder)
	x := v.Scale(0.25).Sub(turns.Scale(halfPiHigh)).Sub(turns.Scale(halfPiLow))

	// The angle is within ±π/4, where the first term left out is below 5·10⁻¹⁷.
	square := x.Square()
	sin = x.Plus(x.Mul(square), alternatingSeries(square, 3, 15))
	cos = Const(1).Plus(square, alternatingSeries(square, 2, 16))
	for range 2 {
		twice := sin.Add(sin)
		sin, cos = twice.Mul(cos), Const(1).Minus(twice, sin)
	}
	return sin.Mul(sign), cos
}

// alternatingSeries returns −1/first! + x²/(first + 2)! − …, up to the term over last!.
// It pairs the terms, which halves the chain of operations that wait for each other.
func alternatingSeries(square Value, first, last int) (sum Value) {
	coefficient := func(n int) Value {
		if n > last {
			return Value{}
		}
		return Const(1 / math.Gamma(float64(n+1)))
	}
	for n := last - (last-first)%4; n >= first; n -= 4 {
		pair := square.Mul(coefficient(n + 2)).Sub(coefficient(n))
		sum = pair.Plus(sum, square.Square())
	}
	return sum
}
