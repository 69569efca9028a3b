package lanes

import "slices"

// lifetimes says when each node of a program is needed. A node's id is also its time.
type lifetimes struct {
	// uses lists, for each node, those that take it as an argument.
	uses [][]id
	// end is when each node, or each cell, is last needed. For one that a loop takes from
	// outside, that is the loop's end.
	end []id
	// staysInCell marks the loads whose cell is unchanged until their end. Their uses can
	// read the cell itself.
	staysInCell []bool
}

func findLifetimes(nodes []node) lifetimes {
	l := lifetimes{
		uses:        make([][]id, len(nodes)),
		end:         make([]id, len(nodes)),
		staysInCell: make([]bool, len(nodes)),
	}
	// needAt extends a node's life to a time, and over any loop that has begun between them.
	needAt := func(n, time id) {
		for region := nodes[time].region; region > n; region = nodes[region].region {
			if nodes[region].op == opLoop {
				time = nodes[region].link
			}
		}
		l.end[n] = max(l.end[n], time)
	}

	for i, n := range nodes {
		for _, arg := range n.args {
			if arg != 0 {
				l.uses[arg] = append(l.uses[arg], id(i))
				needAt(arg, id(i))
			}
		}
		if n.op == opLoad || n.op == opStore {
			needAt(n.link, id(i))
		}
	}
	stores := storesByCell(nodes)
	for i, n := range nodes {
		if n.op != opLoad {
			continue
		}
		later := stores[n.link]
		next, _ := slices.BinarySearch(later, id(i))
		if next == len(later) || later[next] >= l.end[i] {
			l.staysInCell[i] = true
			l.end[n.link] = max(l.end[n.link], l.end[i])
		}
	}
	return l
}

// never is the next use of a node that has none.
const never = 1 << 30

// nextUse returns a node's first use after a time. Times must not go back.
func (l *lifetimes) nextUse(n, after id) id {
	for len(l.uses[n]) > 0 && l.uses[n][0] <= after {
		l.uses[n] = l.uses[n][1:]
	}
	if len(l.uses[n]) == 0 {
		return never
	}
	return l.uses[n][0]
}
