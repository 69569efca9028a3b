package cuda

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestATilingCoversItsProductAndItsPartsFit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	side := func() int { return int(math.Exp2(17 * rng.Float64())) }
	for range 20_000 {
		s := shape{side(), side(), side()}
		tiling := chooseTiling(s, true)
		blocks := tiling.blocks(s)
		spans := blocks[2]
		covers := blocks[0]*tiling.rows >= s.rows && blocks[1]*tiling.cols >= s.cols && spans*tiling.span >= s.depth
		fits := spans == 1 || 4*spans*s.rows*(s.cols+1) <= partsSize
		if !covers || !fits {
			t.Fatalf("%+v gets the blocks %v of %+v", s, blocks, tiling.tile)
		}
		if unsplit := chooseTiling(s, false); unsplit.blocks(s)[2] != 1 {
			t.Fatalf("%+v is split though it may not be", s)
		}
	}
}
