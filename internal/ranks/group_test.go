package ranks_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/internal/usage"
)

func TestAllGatherFillsInEveryUnit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		size := 1 + rng.IntN(5)
		units := size + rng.IntN(9)
		values := make([]float64, units*rng.IntN(4))
		blobs := make([][]byte, units)
		for i := range values {
			values[i] = rng.Float64()
		}
		for i := range blobs {
			blobs[i] = slices.Repeat([]byte{byte(i)}, rng.IntN(3))
		}
		testenv.Ranks(size, func(g *ranks.Group) {
			ownValues := make([]float64, len(values))
			ownBlobs := make([][]byte, units)
			copy(ranks.Shard(g, ownValues, units), ranks.Shard(g, values, units))
			copy(ranks.Shard(g, ownBlobs, units), ranks.Shard(g, blobs, units))
			ranks.AllGather(g, ownValues, units)
			g.AllGatherBlobs(ownBlobs)
			if !slices.Equal(ownValues, values) || !slices.EqualFunc(ownBlobs, blobs, slices.Equal) {
				t.Errorf("rank %d of %d has %v and %v", g.Rank(), size, ownValues, ownBlobs)
			}
		})
	}
}

func TestAnErrorReachesRanksThatAreMidExchange(t *testing.T) {
	testenv.Ranks(3, func(g *ranks.Group) {
		var err error
		if g.Rank() == 2 {
			err = traceback.Attach(usage.Errorf("reading: %w", io.EOF), "line 1")
		} else {
			g.SumFloat32(make([]float32, 3))
			g.Gather(nil)
		}
		err = g.Agree(g.Agree(err))
		if traceback.Text(err) != "rank 2: reading: EOF\ntraceback:\nline 1" || !usage.Is(err) || !errors.Is(err, io.EOF) {
			t.Errorf("rank %d got %v", g.Rank(), err)
		}

		sum := []float64{1}
		g.SumFloat64(sum)
		if sum[0] != 3 || fmt.Sprint(g.Agree(io.EOF)) != "EOF" || g.Agree(nil) != nil {
			t.Errorf("rank %d is out of step afterwards", g.Rank())
		}
		if host := g.Host(); host.Rank != g.Rank() || host.Ranks != 3 {
			t.Errorf("rank %d is %+v", g.Rank(), host)
		}
	})
}
