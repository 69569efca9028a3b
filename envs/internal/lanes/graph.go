package lanes

import "math"

// op is what a node does. a, b and c are its arguments.
type op uint8

const (
	opNone op = iota
	opConstant
	// opCell declares a cell. opLoad reads its cell, and opStore writes a to it.
	opCell
	opLoad
	opStore

	opAdd
	opSub
	opMul
	opDiv
	opSqrt
	opMin // a < b ? a : b
	opMax // a > b ? a : b
	// These round once.
	opMulAdd    // a·b + c
	opMulSub    // a·b − c
	opNegMulAdd // c − a·b

	// A comparison gives all ones or all zeros, and the rest work on bits.
	opLess
	opLessOrEqual
	opEqual
	opAnd
	opAndNot // ^a & b
	opOr
	opXor
	opSelect // a ? b : c

	// opIf skips to its opEndIf if a is false in every lane. opEndLoop goes back to its
	// opLoop if a is true in any.
	opIf
	opEndIf
	opLoop
	opEndLoop
)

func (o op) isCommutative() bool {
	return o == opAdd || o == opMul || o == opEqual || o == opAnd || o == opOr || o == opXor
}

// id is a node's place in its graph. 0 stands for none.
type id = int32

// expression is all that decides a node's result.
type expression struct {
	op   op
	args [3]id
}

type node struct {
	expression
	// region is the opIf or the opLoop that the node lies directly within, or 0.
	region id
	// link is a load's or a store's cell, and the other end of a branch or a loop.
	link id
	// bits is a constant's.
	bits uint64
}

// Graph is a program as it is traced.
type Graph struct {
	nodes []node
	// ports are the cells that the caller reads and writes.
	ports []id

	constants map[uint64]id
	// shared finds the node of an expression that has been computed on every path to here.
	shared map[expression]id
	// contents holds what is known to be in some cells.
	contents map[id]Value
	// region is the innermost that is open, and branches are the open opIfs.
	region   id
	branches []branch
}

// NewGraph returns a program that does nothing.
func NewGraph() *Graph {
	return &Graph{
		nodes:     make([]node, 1),
		constants: map[uint64]id{},
		shared:    map[expression]id{},
		contents:  map[id]Value{},
	}
}

func (g *Graph) add(n node) id {
	for _, arg := range n.args {
		g.checkComputed(arg)
	}
	n.region = g.region
	g.nodes = append(g.nodes, n)
	return id(len(g.nodes) - 1)
}

// constant returns a constant's node, which belongs to no region.
func (g *Graph) constant(x float64) id {
	bits := math.Float64bits(x)
	if _, known := g.constants[bits]; !known {
		g.constants[bits] = id(len(g.nodes))
		g.nodes = append(g.nodes, node{expression: expression{op: opConstant}, bits: bits})
	}
	return g.constants[bits]
}

// compute returns an expression's node, which is a new one unless it can share an earlier.
func (g *Graph) compute(o op, args ...id) id {
	e := expression{op: o}
	copy(e.args[:], args)
	if o.isCommutative() && e.args[0] > e.args[1] {
		e.args[0], e.args[1] = e.args[1], e.args[0]
	}
	if _, known := g.shared[e]; !known {
		g.shared[e] = g.add(node{expression: e})
	}
	return g.shared[e]
}
