package lanes

import "math"

// Mask is true or false in each lane. The zero value is the constant false.
type Mask struct {
	// bits is all ones for true.
	bits Value
}

// Bool returns a constant.
func Bool(holds bool) Mask { return Mask{Const(math.Float64frombits(allOnesIf(holds)))} }

func allOnesIf(holds bool) uint64 {
	if holds {
		return math.MaxUint64
	}
	return 0
}

func (m Mask) is(holds bool) bool {
	return m.bits.g == nil && math.Float64bits(m.bits.constant) == allOnesIf(holds)
}

// Less returns v < w.
func (v Value) Less(w Value) Mask { return compare(opLess, v, w, v.constant < w.constant) }

// LessOrEqual returns v ≤ w.
func (v Value) LessOrEqual(w Value) Mask {
	return compare(opLessOrEqual, v, w, v.constant <= w.constant)
}

// Equal returns v = w.
func (v Value) Equal(w Value) Mask { return compare(opEqual, v, w, v.constant == w.constant) }

func compare(o op, v, w Value, ifConstants bool) Mask {
	g := graphOf(v, w)
	switch {
	case g == nil:
		return Bool(ifConstants)
	case (v.negated || v.g == nil) && (w.negated || w.g == nil): // This spares the negations.
		return Mask{g.value(o, w.Neg(), v.Neg())}
	}
	return Mask{g.value(o, v, w)}
}

// And returns m and other.
func (m Mask) And(other Mask) Mask {
	switch {
	case m.is(false) || other.is(true):
		return m
	case m.is(true) || other.is(false):
		return other
	}
	return Mask{m.bits.g.value(opAnd, m.bits, other.bits)}
}

// AndNot returns m and not other.
func (m Mask) AndNot(other Mask) Mask {
	switch {
	case m.is(false) || other.is(false):
		return m
	case other.is(true):
		return Mask{}
	}
	return Mask{other.bits.g.value(opAndNot, other.bits, m.bits)}
}

// Or returns m or other.
func (m Mask) Or(other Mask) Mask {
	switch {
	case m.is(true) || other.is(false):
		return m
	case m.is(false) || other.is(true):
		return other
	}
	return Mask{m.bits.g.value(opOr, m.bits, other.bits)}
}

// Xor returns true where m and other differ.
func (m Mask) Xor(other Mask) Mask {
	if g := graphOf(m.bits, other.bits); g != nil {
		return Mask{g.value(opXor, m.bits, other.bits)}
	}
	return Bool(m.is(true) != other.is(true))
}

// Not returns the opposite of m.
func (m Mask) Not() Mask { return Bool(true).AndNot(m) }

// Select returns v where m is true, and w elsewhere.
func (m Mask) Select(v, w Value) Value {
	g := m.bits.g
	switch {
	case m.is(true) || v == w:
		return v
	case m.is(false):
		return w
	case v.negated && (w.negated || w.g == nil):
		return m.Select(v.Neg(), w.Neg()).Neg()
	case w.is(0):
		return g.value(opAnd, m.bits, v)
	case v.is(0):
		return g.value(opAndNot, m.bits, w)
	}
	return g.value(opSelect, m.bits, v, w)
}

// Keep returns v where m is true, and 0 elsewhere.
func (m Mask) Keep(v Value) Value { return m.Select(v, Value{}) }
