package track

import "slices"

// The eight neighbours of a cell are packed into 16 bits. Of each pair, the low bit
// is set for road, and the high bit for a spared cell.
const roadBits, sparedBits = 0x5555, 0xaaaa

// thin erodes the road from the walls inwards, sparing each cell that keeps
// two obstacles apart. What is left is a loop midway round each obstacle, and the
// lines that join those loops. Dead ends vanish.
func thin(g grid[mark], reach grid[uint16]) {
	// A spared cell is looked at again whenever a neighbour goes.
	const spared = road + 1
	removable := removableRings()
	ring, w := g.ring(), g.width
	var stack []int
	for _, next := range byReach(g, reach) {
		stack = append(stack, int(next))
		for len(stack) > 0 {
			cell := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if g.cells[cell] == wall {
				continue
			}
			below, level, above := g.cells[cell-w-1:][:3], g.cells[cell-1:][:3], g.cells[cell+w-1:][:3]
			around := uint16(level[2]) | uint16(above[2])<<2 | uint16(above[1])<<4 | uint16(above[0])<<6 |
				uint16(level[0])<<8 | uint16(below[0])<<10 | uint16(below[1])<<12 | uint16(below[2])<<14
			if !removable[(around|around>>1)&roadBits] {
				g.cells[cell] = spared
				continue
			}
			g.cells[cell] = wall
			for i := 0; around&sparedBits != 0; i++ {
				if around&3 == uint16(spared) {
					stack = append(stack, cell+ring[i])
				}
				around >>= 2
			}
		}
	}
}

// removableRings says which rings of neighbours let their centre go without
// cutting the road or joining two obstacles: those whose connectivity number
// (Yokoi, Toriwaki and Fukumura, 1975) is 1. Bit 2i is set if neighbour i is road.
func removableRings() []bool {
	removable := make([]bool, roadBits+1)
	for around := range removable {
		has := func(i int) int { return around >> (2 * (i % 8)) & 1 }
		number := 0
		for i := 0; i < 8; i += 2 {
			number += has(i) - has(i)*has(i+1)*has(i+2)
		}
		removable[around] = number == 1
	}
	return removable
}

// byReach returns the road's cells from the walls inwards, by a counting sort.
func byReach(g grid[mark], reach grid[uint16]) []int32 {
	places := make([]int, int(slices.Max(reach.cells))+2)
	for cell, value := range g.cells {
		if value == road {
			places[reach.cells[cell]+1]++
		}
	}
	for i := 1; i < len(places); i++ {
		places[i] += places[i-1]
	}
	order := make([]int32, places[len(places)-1])
	for cell, value := range g.cells {
		if value == road {
			order[places[reach.cells[cell]]] = int32(cell)
			places[reach.cells[cell]]++
		}
	}
	return order
}
