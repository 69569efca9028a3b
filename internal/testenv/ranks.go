package testenv

import (
	"slices"
	"sync"

	"github.com/ppotui/ppotui/internal/ranks"
)

// Ranks runs a body as each of some ranks, and waits for them all. Rank 0 has the
// caller's goroutine.
func Ranks(size int, body func(group *ranks.Group)) {
	shared := &table{size: size, flags: make([]bool, size), floats: make([][]float32, size), doubles: make([][]float64, size), bytes: make([][]byte, size)}
	shared.changed.L = &shared.mu
	var running sync.WaitGroup
	defer running.Wait()
	for rank := 1; rank < size; rank++ {
		running.Go(func() { body(ranks.Join(chair{shared, rank})) })
	}
	body(ranks.Join(chair{shared, 0}))
}

// table is where the ranks lay out what they exchange.
type table struct {
	size    int
	flags   []bool
	floats  [][]float32
	doubles [][]float64
	bytes   [][]byte

	mu       sync.Mutex
	changed  sync.Cond
	arrivals int
}

func (t *table) barrier() {
	t.mu.Lock()
	defer t.mu.Unlock()
	all := (t.arrivals/t.size + 1) * t.size
	t.arrivals++
	for t.changed.Broadcast(); t.arrivals < all; {
		t.changed.Wait()
	}
}

// chair is one rank's [ranks.Transport].
type chair struct {
	*table
	rank int
}

func (c chair) Rank() int { return c.rank }

func (c chair) Size() int { return c.size }

func (c chair) Barrier(flag bool) bool {
	c.flags[c.rank] = flag
	c.barrier()
	defer c.barrier()
	return slices.Contains(c.flags, true)
}

func (c chair) SumFloat32(values []float32) { sum(c, c.floats, values) }

func (c chair) SumFloat64(values []float64) { sum(c, c.doubles, values) }

func sum[T float32 | float64](c chair, all [][]T, values []T) {
	all[c.rank] = slices.Clone(values)
	c.barrier()
	defer c.barrier()
	clear(values)
	for _, part := range all {
		for i := range values {
			values[i] += part[i]
		}
	}
}

func (c chair) AllGather(data []byte, edges []int) {
	c.bytes[c.rank] = slices.Clone(data[edges[c.rank]:edges[c.rank+1]])
	c.barrier()
	defer c.barrier()
	for rank, part := range c.bytes {
		copy(data[edges[rank]:edges[rank+1]], part)
	}
}
