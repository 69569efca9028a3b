package lanes

import (
	"slices"
)

// Cell is a variable. Only cells carry results out of a branch, or round a loop.
type Cell struct {
	g    *Graph
	node id
}

// Port is a cell that the caller of a [Program] reads and writes. Ports count from 0.
func (g *Graph) Port() Cell {
	c := Cell{g, id(len(g.nodes))}
	g.nodes = append(g.nodes, node{expression: expression{op: opCell}})
	g.ports = append(g.ports, c.node)
	return c
}

// Cell returns a new cell that holds v.
func (g *Graph) Cell(v Value) Cell {
	c := Cell{g, g.add(node{expression: expression{op: opCell}})}
	c.store(v)
	return c
}

// Get returns what the cell holds now.
func (c Cell) Get() Value {
	g := c.g
	if _, known := g.contents[c.node]; !known {
		g.checkComputed(c.node)
		g.contents[c.node] = Value{g: g, node: g.add(node{expression: expression{op: opLoad}, link: c.node})}
	}
	return g.contents[c.node]
}

// Set writes v to the cell, in the lanes that have taken every open branch.
func (c Cell) Set(v Value) {
	if n := len(c.g.branches); n > 0 && c.g.branchOf(c.node) != c.g.branches[n-1].node {
		v = c.g.branches[n-1].taken.Select(v, c.Get())
	}
	c.store(v)
}

// Add adds v to the cell, as [Cell.Set] would.
func (c Cell) Add(v Value) {
	if !v.is(0) {
		c.Set(c.Get().Add(v))
	}
}

func (c Cell) store(v Value) {
	g := c.g
	stored := g.exactly(v)
	g.add(node{expression: expression{op: opStore, args: [3]id{stored}}, link: c.node})

	g.contents[c.node] = Value{g: g, node: stored}
}

// Flag is a [Cell] for a [Mask].
type Flag struct{ cell Cell }

// Flag returns a new flag that holds m.
func (g *Graph) Flag(m Mask) Flag { return Flag{g.Cell(m.bits)} }

// Get returns what the flag holds now.
func (f Flag) Get() Mask { return Mask{f.cell.Get()} }

// Set is [Cell.Set].
func (f Flag) Set(m Mask) { f.cell.Set(m.bits) }

// branch is an open [Graph.If].
type branch struct {
	node id
	// taken is true in the lanes that have taken it, and all those round it.
	taken Mask
}

// If runs body in the lanes where m is true, and skips it if there are none.
//
// The other lanes keep what they had in cells from outside. A value or a cell from within may be
// used later only in another If on the same m.
func (g *Graph) If(m Mask, body func()) {
	switch {
	case m.is(false):
		return
	case m.is(true):
		body()
		return
	}
	taken := m.And(g.Taken())
	start := g.open(opIf, m.bits.node)
	g.branches = append(g.branches, branch{start, taken})
	body()
	g.branches = g.branches[:len(g.branches)-1]
	g.close(opEndIf, 0)

	clear(g.contents)
	for _, n := range g.nodes[start:] {
		if g.shared[n.expression] > start {
			delete(g.shared, n.expression)
		}
	}
}

// Taken returns the lanes that have taken every open branch.
func (g *Graph) Taken() Mask {
	if len(g.branches) == 0 {
		return Bool(true)
	}
	return g.branches[len(g.branches)-1].taken
}

// Loop runs body, and again for as long as that returns true in any lane. So a further
// pass must change nothing in a lane where it has returned false.
func (g *Graph) Loop(body func() (again Mask)) {
	g.open(opLoop, 0)
	again := body()
	g.close(opEndLoop, g.exactly(again.bits))
}

// Repeat runs body a number of times, at least once. It gives it the number of the pass, from 0.
func (g *Graph) Repeat(times int, body func(pass Value)) {
	counter := g.Cell(Value{})
	g.Loop(func() Mask {
		body(counter.Get())
		counter.Add(Const(1))
		return counter.Get().Less(Const(float64(times)))
	})
}

func (g *Graph) open(o op, arg id) id {
	clear(g.contents)
	g.region = g.add(node{expression: expression{op: o, args: [3]id{arg}}})
	return g.region
}

func (g *Graph) close(o op, arg id) {
	start := g.region
	end := g.add(node{expression: expression{op: o, args: [3]id{arg}}, link: start})
	g.nodes[start].link = end
	g.region = g.nodes[start].region
}

// branchOf returns the innermost opIf round a node, or 0.
func (g *Graph) branchOf(n id) id {
	region := g.nodes[n].region
	for region != 0 && g.nodes[region].op != opIf {
		region = g.nodes[region].region
	}
	return region
}

// checkComputed panics if a node comes from a branch that may have been skipped.
func (g *Graph) checkComputed(n id) {
	for start := g.branchOf(n); start != 0; start = g.branchOf(start) {
		if g.nodes[start].link == 0 { // It has no end yet, so it and those round it are open.
			return
		}
		hasSameMask := func(open branch) bool { return g.nodes[open.node].args == g.nodes[start].args }
		if !slices.ContainsFunc(g.branches, hasSameMask) {
			panic("lanes: a value from an If is used outside it")
		}
	}
}
