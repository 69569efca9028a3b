package testenv

import (
	"slices"
	"sync"

	"github.com/ppotui/ppotui/internal/ranks"
)

// Ranks runs a body as each of some ranks, and waits for them all. Rank 0 has the
// caller's goroutine.
func Ranks(size int, body func(group *ranks.Group)) {
	shared := &sharedMemory{
		size:    size,
		flags:   make([]bool, size),
		floats:  make([][]float32, size),
		doubles: make([][]float64, size),
		bytes:   make([][]byte, size),
	}
	shared.changed.L = &shared.mu
	var running sync.WaitGroup
	defer running.Wait()
	for rank := 1; rank < size; rank++ {
		running.Go(func() { body(ranks.Join(transport{shared, rank})) })
	}
	body(ranks.Join(transport{shared, 0}))
}

// sharedMemory has a slot for each rank, for each type of value that the ranks exchange.
type sharedMemory struct {
	size    int
	flags   []bool
	floats  [][]float32
	doubles [][]float64
	bytes   [][]byte

	mu       sync.Mutex
	changed  sync.Cond
	arrivals int
}

// barrier returns when every rank has called it as often as this one.
func (m *sharedMemory) barrier() {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := (m.arrivals/m.size + 1) * m.size
	m.arrivals++
	m.changed.Broadcast()
	for m.arrivals < all {
		m.changed.Wait()
	}
}

// transport is one rank's [ranks.Transport].
type transport struct {
	*sharedMemory
	rank int
}

func (t transport) Rank() int { return t.rank }

func (t transport) Size() int { return t.size }

func (t transport) Barrier(flag bool) bool {
	t.flags[t.rank] = flag
	t.barrier()
	defer t.barrier()
	return slices.Contains(t.flags, true)
}

func (t transport) SumFloat32(values []float32) { sum(t, t.floats, values) }

func (t transport) SumFloat64(values []float64) { sum(t, t.doubles, values) }

func sum[T float32 | float64](t transport, all [][]T, values []T) {
	all[t.rank] = slices.Clone(values)
	t.barrier()
	defer t.barrier()
	clear(values)
	for _, part := range all {
		for i := range values {
			values[i] += part[i]
		}
	}
}

func (t transport) AllGather(data []byte, edges []int) {
	t.bytes[t.rank] = slices.Clone(data[edges[t.rank]:edges[t.rank+1]])
	t.barrier()
	defer t.barrier()
	for rank, part := range t.bytes {
		copy(data[edges[rank]:edges[rank+1]], part)
	}
}
