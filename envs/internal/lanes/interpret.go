package lanes

import "math"

// interpreterLanes is enough lanes to spread the cost of choosing each operation.
const interpreterLanes = 8

// interpreted is a graph without its dead nodes. Each node has a slot of its own, after the ports'.
type interpreted []step

type step struct {
	op     op
	result int32
	args   [3]int32
	// target is the step after which a jump goes on.
	target int
}

func newInterpreted(nodes []node, ports []id) (program interpreted, slots int32, constants map[int32]uint64) {
	constants = map[int32]uint64{}
	slotOf := map[id]int32{}
	slot := func(n id) int32 {
		if _, has := slotOf[n]; !has {
			slotOf[n] = int32(len(slotOf))
		}
		return slotOf[n]
	}
	for _, port := range ports {
		slot(port)
	}
	stepOf := map[id]int{}
	for i, n := range nodes {
		if n.op == opNone || n.op == opCell {
			continue
		}
		s := step{op: n.op, result: slot(id(i)), args: [3]int32{slot(n.args[0]), slot(n.args[1]), slot(n.args[2])}}
		switch n.op {
		case opConstant:
			constants[s.result] = n.bits
			continue
		case opLoad:
			s.args[0] = slot(n.link)
		case opStore:
			s.result = slot(n.link)
		case opIf, opLoop:
			stepOf[id(i)] = len(program)
		case opEndIf:
			program[stepOf[n.link]].target = len(program)
		case opEndLoop:
			s.target = stepOf[n.link]
		}
		program = append(program, s)
	}
	return program, int32(len(slotOf)), constants
}

// run runs the program in the first few lanes of a frame.
func (p interpreted) run(frame []float64, used int) {
	row := func(slot int32) []float64 { return frame[slot*interpreterLanes:][:used] }
	for i := 0; i < len(p); i++ {
		s := &p[i]
		switch s.op {
		case opEndIf, opLoop:
		case opIf:
			if !anyTrue(row(s.args[0])) {
				i = s.target
			}
		case opEndLoop:
			if anyTrue(row(s.args[0])) {
				i = s.target
			}
		case opLoad, opStore:
			copy(row(s.result), row(s.args[0]))
		default:
			compute(s.op, row(s.result), row(s.args[0]), row(s.args[1]), row(s.args[2]))
		}
	}
}

func anyTrue(mask []float64) bool {
	for _, lane := range mask {
		if math.Float64bits(lane) != 0 {
			return true
		}
	}
	return false
}

// compute has a loop of its own for each of the commonest operations.
func compute(o op, result, a, b, c []float64) {
	a, b, c = a[:len(result)], b[:len(result)], c[:len(result)]
	switch o {
	case opAdd:
		for i := range result {
			result[i] = a[i] + b[i]
		}
	case opSub:
		for i := range result {
			result[i] = a[i] - b[i]
		}
	case opMul:
		for i := range result {
			result[i] = a[i] * b[i]
		}
	case opMulAdd:
		for i := range result {
			result[i] = math.FMA(a[i], b[i], c[i])
		}
	case opNegMulAdd:
		for i := range result {
			result[i] = math.FMA(-a[i], b[i], c[i])
		}
	default:
		for i := range result {
			result[i] = computeLane(o, a[i], b[i], c[i])
		}
	}
}

func computeLane(o op, a, b, c float64) float64 {
	switch o {
	case opMulSub:
		return math.FMA(a, b, -c)
	case opDiv:
		return a / b
	case opSqrt:
		return math.Sqrt(a)
	}
	x, y := math.Float64bits(a), math.Float64bits(b)
	var bits uint64
	switch o {
	case opMin:
		bits = blend(allOnesIf(a < b), x, y)
	case opMax:
		bits = blend(allOnesIf(a > b), x, y)
	case opLess:
		bits = allOnesIf(a < b)
	case opLessOrEqual:
		bits = allOnesIf(a <= b)
	case opEqual:
		bits = allOnesIf(a == b)
	case opAnd:
		bits = x & y
	case opAndNot:
		bits = y &^ x
	case opOr:
		bits = x | y
	case opXor:
		bits = x ^ y
	case opSelect:
		bits = blend(x, y, math.Float64bits(c))
	}
	return math.Float64frombits(bits)
}

func blend(mask, ifTrue, ifFalse uint64) uint64 { return ifTrue&mask | ifFalse&^mask }
