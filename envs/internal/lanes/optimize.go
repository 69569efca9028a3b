package lanes

import "slices"

// optimized returns the graph's nodes as they are to run. Those that are left out are opNone.
func (g *Graph) optimized() []node {
	nodes := slices.Clone(g.nodes)
	removeDead(nodes, g.ports)
	fuseProducts(nodes)
	return nodes
}

// storesByCell lists the stores to each cell, in order.
func storesByCell(nodes []node) map[id][]id {
	stores := map[id][]id{}
	for i, n := range nodes {
		if n.op == opStore {
			stores[n.link] = append(stores[n.link], id(i))
		}
	}
	return stores
}

// removeDead leaves out every node that no port depends on.
func removeDead(nodes []node, ports []id) {
	stores := storesByCell(nodes)
	live := make([]bool, len(nodes))
	needed := slices.Clone(ports)
	for len(needed) > 0 {
		i := needed[len(needed)-1]
		needed = needed[:len(needed)-1]
		if live[i] {
			continue
		}
		live[i] = true
		n := &nodes[i]
		needed = append(needed, n.args[0], n.args[1], n.args[2], n.region, n.link)
		if n.op == opCell {
			needed = append(needed, stores[i]...)
		}
	}
	for i := range nodes {
		if !live[i] {
			nodes[i] = node{}
		}
	}
}

// fuseProducts merges each product that only a sum or a difference uses into that.
func fuseProducts(nodes []node) {
	uses := make([]int, len(nodes))
	for _, n := range nodes {
		for _, arg := range n.args {
			uses[arg]++
		}
	}
	for i := range nodes {
		n := &nodes[i]
		if n.op != opAdd && n.op != opSub {
			continue
		}
		// Of two products the later is fused, since the earlier is ready sooner.
		product, other := id(0), id(0)
		for side, arg := range n.args[:2] {
			if nodes[arg].op == opMul && uses[arg] == 1 && nodes[arg].region == n.region && arg > product {
				product, other = arg, n.args[1-side]
			}
		}
		switch {
		case product == 0:
			continue
		case n.op == opAdd:
			n.op = opMulAdd
		case product == n.args[0]:
			n.op = opMulSub
		default:
			n.op = opNegMulAdd
		}
		n.args = [3]id{nodes[product].args[0], nodes[product].args[1], other}
		nodes[product] = node{}
	}
}
