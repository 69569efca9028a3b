package cuda

// A product's tile and spans follow from its shape alone. They set the order of its sums, so they
// depend neither on a timing nor on the GPU at hand.
const (
	// multiprocessors is an H100's number. Smaller GPUs take the same blocks in more turns.
	multiprocessors = 132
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

// chooseTiling returns the largest tile that gives each multiprocessor a block, with the fewest
// spans that it takes. If none does, it returns the tiling with the most blocks.
func chooseTiling(s shape, maySplit bool) (chosen tiling) {
	mostSpans := 1
	if maySplit {
		mostSpans = max(s.depth/minSpan, 1)
	}
	for i := range tiles {
		t := &tiles[i]
		if t.isWastedOn(s) {
			continue
		}
		count := ceilDiv(s.rows, t.rows) * ceilDiv(s.cols, t.cols)
		spans := min(ceilDiv(multiprocessors, count), mostSpans)
		chosen = tiling{t, ceilDiv(s.depth, spans)}
		if count*spans >= multiprocessors {
			break
		}
	}
	return chosen
}

// isWastedOn reports whether half of the tile would lie outside a product, where a smaller one would not.
func (t *tile) isWastedOn(s shape) bool {
	smallest := &tiles[len(tiles)-1]
	return t.rows >= 2*max(s.rows, smallest.rows) || t.cols >= 2*max(s.cols, smallest.cols)
}
