package cuda

// A product's tile and spans follow from its shape alone. They set the order of its sums, so they
// depend neither on a timing nor on the GPU at hand.
const (
	// multiprocessors is an H100's number. Smaller GPUs take the same blocks in more turns.
	multiprocessors = 132
	// mostSplitBlocks is what a split aims just under. A few blocks more would take a further turn.
	mostSplitBlocks = 2 * multiprocessors
	// minSpan is the fewest terms that are worth a part of their own.
	minSpan = 128
)

// tile is the piece of a product that one block computes. kernels/products.cuh has the same list.
type tile struct {
	rows, cols              int
	multiply, addTransposed kernel
}

// tiles go from the largest, which reads the least memory for its work, to the smallest.
var tiles = [...]tile{
	{128, 128, "multiplyLarge", "addTransposedLarge"},
	{64, 64, "multiplyMedium", "addTransposedMedium"},
	{128, 32, "multiplyTall", "addTransposedTall"},
	{32, 128, "multiplyWide", "addTransposedWide"},
	{32, 32, "multiplySmall", "addTransposedSmall"},
}

var smallestTile = &tiles[len(tiles)-1]

// shape is a product's: each of its rows × cols elements is a sum of depth terms.
type shape struct{ rows, cols, depth int }

// tiling is how a product is shared among blocks. Each takes one tile, and one span of the terms.
type tiling struct {
	*tile
	span int
}

// blocks returns the grid for a product. Its third side is the number of spans.
func (t tiling) blocks(s shape) [3]int {
	return [3]int{ceilDiv(s.rows, t.rows), ceilDiv(s.cols, t.cols), ceilDiv(s.depth, t.span)}
}

// chooseTiling returns how to give each multiprocessor a block. Adding up parts takes a second
// kernel, so it splits the sums only where it would otherwise need the smallest tile.
func chooseTiling(s shape, maySplit bool) tiling {
	whole := largestThatFills(s, 1)
	if !maySplit || whole.tile != smallestTile {
		return whole
	}
	return largestThatFills(s, max(s.depth/minSpan, 1))
}

// largestThatFills returns the largest tile that makes a block for each multiprocessor, or else the smallest.
func largestThatFills(s shape, mostSpans int) (chosen tiling) {
	for i := range tiles {
		t := &tiles[i]
		if t.isWastedOn(s) {
			continue
		}
		count := ceilDiv(s.rows, t.rows) * ceilDiv(s.cols, t.cols)
		spans := min(max(mostSplitBlocks/count, 1), mostSpans)
		chosen = tiling{t, ceilDiv(s.depth, spans)}
		if count*spans >= multiprocessors {
			break
		}
	}
	return chosen
}

// isWastedOn reports whether half of the tile would lie outside a product, where a smaller one would not.
func (t *tile) isWastedOn(s shape) bool {
	return t.rows >= 2*max(s.rows, smallestTile.rows) || t.cols >= 2*max(s.cols, smallestTile.cols)
}
