package lanes

import (
	"math"
	"unsafe"
)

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
		default: // Arithmetic needs no more than its slots.
		}
		program = append(program, s)
	}
	return program, int32(len(slotOf)), constants
}

// vector is one slot of the interpreter's frame.
type vector [interpreterLanes]float64

// run runs the program in the first few lanes of a frame. The commonest operations have a
// loop of their own.
func (p interpreted) run(frame []float64, used int) {
	slots := unsafe.Slice((*vector)(frame), len(frame)/interpreterLanes)
	used = min(used, interpreterLanes) // This spares the bounds checks.
	for i := 0; i < len(p); i++ {
		s := &p[i]
		result := &slots[s.result]
		a, b, c := &slots[s.args[0]], &slots[s.args[1]], &slots[s.args[2]]
		switch s.op {
		case opEndIf, opLoop:
		case opIf:
			if !anyTrue(a[:used]) {
				i = s.target
			}
		case opEndLoop:
			if anyTrue(a[:used]) {
				i = s.target
			}
		case opLoad, opStore:
			*result = *a
		case opAdd:
			for lane := range used {
				result[lane] = a[lane] + b[lane]
			}
		case opSub:
			for lane := range used {
				result[lane] = a[lane] - b[lane]
			}
		case opMul:
			for lane := range used {
				result[lane] = a[lane] * b[lane]
			}
		case opMulAdd:
			for lane := range used {
				result[lane] = math.FMA(a[lane], b[lane], c[lane])
			}
		case opNegMulAdd:
			for lane := range used {
				result[lane] = math.FMA(-a[lane], b[lane], c[lane])
			}
		default:
			for lane := range used {
				result[lane] = computeLane(s.op, a[lane], b[lane], c[lane])
			}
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

func computeLane(o op, a, b, c float64) float64 {
	switch o {
	case opMulSub:
		return math.FMA(a, b, -c)
	case opDiv:
		return a / b
	case opSqrt:
		return math.Sqrt(a)
	default:
		return computeOnBits(o, a, b, c)
	}
}

func computeOnBits(o op, a, b, c float64) float64 {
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
	default:
		panic("lanes: the interpreter has no such operation")
	}
	return math.Float64frombits(bits)
}

func blend(mask, ifTrue, ifFalse uint64) uint64 { return ifTrue&mask | ifFalse&^mask }
