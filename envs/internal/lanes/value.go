package lanes

import "math"

// Value is a number in each lane. The zero value is the constant 0.
//
// Arithmetic on constants is done at once and needs no graph. A product with the constant 0
// is 0, even where the other factor turns out not to be finite.
type Value struct {
	// g is nil for a constant.
	g        *Graph
	constant float64
	node     id
	// negated keeps the sign out of the graph, where sums and products absorb it for nothing.
	negated bool
}

// Const returns a constant.
func Const(x float64) Value { return Value{constant: x} }

// Constant returns v's number, if it is a constant.
func (v Value) Constant() (x float64, ok bool) { return v.constant, v.g == nil }

func (v Value) is(x float64) bool { return v.g == nil && v.constant == x }

// graphOf returns the graph of some values, or nil if all are constants.
func graphOf(values ...Value) *Graph {
	for _, v := range values {
		if v.g != nil {
			return v.g
		}
	}
	return nil
}

// signed returns v as a node and a sign.
func (g *Graph) signed(v Value) (n id, negated bool) {
	if v.g == nil {
		return g.constant(math.Abs(v.constant)), math.Signbit(v.constant)
	}
	return v.node, v.negated
}

// exactly returns a node that is v, sign and all.
func (g *Graph) exactly(v Value) id {
	switch {
	case v.g == nil:
		return g.constant(v.constant)
	case !v.negated:
		return v.node
	}
	if n := g.nodes[v.node]; n.op == opSub {
		return g.compute(opSub, n.args[1], n.args[0])
	}
	return g.compute(opXor, v.node, g.constant(math.Copysign(0, -1)))
}

func (g *Graph) value(o op, args ...Value) Value {
	var nodes [3]id
	for i, arg := range args {
		nodes[i] = g.exactly(arg)
	}
	return Value{g: g, node: g.compute(o, nodes[:]...)}
}

// Neg returns −v.
func (v Value) Neg() Value {
	if v.g == nil {
		return Const(0 - v.constant)
	}
	v.negated = !v.negated
	return v
}

// Add returns v + w.
func (v Value) Add(w Value) Value {
	g := graphOf(v, w)
	switch {
	case g == nil:
		return Const(v.constant + w.constant)
	case v.is(0):
		return w
	case w.is(0):
		return v
	case v == w.Neg():
		return Value{}
	}
	a, aNegated := g.signed(v)
	b, bNegated := g.signed(w)
	switch {
	case aNegated == bNegated:
		return Value{g: g, node: g.compute(opAdd, a, b), negated: aNegated}
	case a < b: // a − b and b − a share a node.
		return Value{g: g, node: g.compute(opSub, a, b), negated: aNegated}
	}
	return Value{g: g, node: g.compute(opSub, b, a), negated: bNegated}
}

// Sub returns v − w.
func (v Value) Sub(w Value) Value { return v.Add(w.Neg()) }

// Mul returns v·w.
func (v Value) Mul(w Value) Value {
	if w.g == nil {
		v, w = w, v
	}
	switch {
	case w.g == nil:
		return Const(v.constant * w.constant)
	case v.is(0):
		return Value{}
	case v.is(1):
		return w
	case v.is(-1):
		return w.Neg()
	}
	return w.g.product(opMul, v, w)
}

// Div returns v/w. It divides by a constant by multiplying with its inverse.
func (v Value) Div(w Value) Value {
	switch {
	case v.g == nil && w.g == nil:
		return Const(v.constant / w.constant)
	case w.g == nil:
		return v.Scale(1 / w.constant)
	case v.is(0):
		return Value{}
	}
	return w.g.product(opDiv, v, w)
}

func (g *Graph) product(o op, v, w Value) Value {
	a, aNegated := g.signed(v)
	b, bNegated := g.signed(w)
	return Value{g: g, node: g.compute(o, a, b), negated: aNegated != bNegated}
}

// Scale returns x·v.
func (v Value) Scale(x float64) Value { return v.Mul(Const(x)) }

// Shift returns v + x.
func (v Value) Shift(x float64) Value { return v.Add(Const(x)) }

// Plus returns v + a·b.
func (v Value) Plus(a, b Value) Value { return v.Add(a.Mul(b)) }

// Minus returns v − a·b.
func (v Value) Minus(a, b Value) Value { return v.Sub(a.Mul(b)) }

// Square returns v².
func (v Value) Square() Value { return v.Mul(v) }

// Inverse returns 1/v.
func (v Value) Inverse() Value { return Const(1).Div(v) }

// Sqrt returns √v.
func (v Value) Sqrt() Value {
	if v.g == nil {
		return Const(math.Sqrt(v.constant))
	}
	return v.g.value(opSqrt, v)
}

// Abs returns |v|.
func (v Value) Abs() Value {
	if v.g == nil {
		return Const(math.Abs(v.constant))
	}
	v.negated = false
	return v.g.value(opAndNot, Const(math.Copysign(0, -1)), v)
}

// Sign returns −1 where v is negative, and otherwise 1.
func (v Value) Sign() Value { return v.Less(Value{}).Select(Const(-1), Const(1)) }

// Min returns v where it is less than w, and otherwise w.
func (v Value) Min(w Value) Value {
	if g := graphOf(v, w); g != nil {
		return g.value(opMin, v, w)
	}
	return v.Less(w).Select(v, w)
}

// Max returns v where it is greater than w, and otherwise w.
func (v Value) Max(w Value) Value {
	if g := graphOf(v, w); g != nil {
		return g.value(opMax, v, w)
	}
	return w.Less(v).Select(v, w)
}

// Clamp returns v within some bounds. NaN stays NaN.
func (v Value) Clamp(low, high float64) Value { return Const(high).Min(Const(low).Max(v)) }
