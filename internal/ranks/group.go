// Package ranks lets several processes train one run. Every rank makes the same
// calls on its [Group] in the same order, until one fails. Then they all skip ahead
// to their next [Group.Agree], which gives each of them the error.
package ranks

import (
	"math"
	"unsafe"
)

// MaxBytes is the most that one exchange may carry.
const MaxBytes = math.MaxInt32

// Transport carries data between ranks. All of them get the same bits from a sum.
type Transport interface {
	Rank() int
	Size() int
	// Barrier waits for every rank, however long that takes, without keeping a core
	// busy. It reports whether any raised the flag. An exchange follows a meeting.
	Barrier(flag bool) bool
	SumFloat32(values []float32)
	SumFloat64(values []float64)
	// AllGather fills in data[edges[r]:edges[r+1]] from each other rank r.
	AllGather(data []byte, edges []int)
}

// Group is one rank's end of a run's ranks, for one goroutine at a time. A nil
// Group is a process on its own.
type Group struct {
	transport Transport
	// interrupted says that another rank has failed, and waits in Agree.
	interrupted bool
	edges       []int
	host        Host
}

// Join returns a group once every rank has joined.
func Join(t Transport) *Group {
	g := &Group{transport: t, edges: make([]int, t.Size()+1)}
	g.host = g.findNeighbours()
	return g
}

// Rank returns this rank's number. Rank 0 leads.
func (g *Group) Rank() int {
	if g == nil {
		return 0
	}
	return g.transport.Rank()
}

// Size returns the number of ranks.
func (g *Group) Size() int {
	if g == nil {
		return 1
	}
	return g.transport.Size()
}

// ShardRange returns this rank's stretch of some units, such as environments. The
// ranks' stretches follow each other, and the first ranks take one each of any remainder.
func (g *Group) ShardRange(units int) (first, end int) {
	return g.edge(g.Rank(), units), g.edge(g.Rank()+1, units)
}

func (g *Group) edge(rank, units int) int { return rank*(units/g.Size()) + min(rank, units%g.Size()) }

// Shard returns this rank's part of some values, which are laid out unit by unit.
func Shard[T any](g *Group, values []T, units int) []T {
	first, end := g.ShardRange(units)
	return values[first*(len(values)/units) : end*(len(values)/units)]
}

// meet reports whether there is to be an exchange.
func (g *Group) meet() bool {
	if g == nil || g.interrupted {
		return false
	}
	g.interrupted = g.transport.Barrier(false)
	return !g.interrupted
}

// SumFloat32 replaces each value with its sum over the ranks.
func (g *Group) SumFloat32(values []float32) {
	if len(values) > 0 && g.meet() {
		g.transport.SumFloat32(values)
	}
}

// SumFloat64 replaces each value with its sum over the ranks.
func (g *Group) SumFloat64(values []float64) {
	if len(values) > 0 && g.meet() {
		g.transport.SumFloat64(values)
	}
}

// AllGather fills in the other ranks' parts of some values, as [Shard] divides them.
func AllGather[T ~uint8 | float32 | float64 | uint64](g *Group, values []T, units int) {
	if len(values) == 0 || !g.meet() {
		return
	}
	size := len(values) * int(unsafe.Sizeof(values[0]))
	for rank := range g.edges {
		g.edges[rank] = g.edge(rank, units) * (size / units)
	}
	g.transport.AllGather(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size), g.edges)
}

// AllGatherBlobs is [AllGather] for units of any length.
func (g *Group) AllGatherBlobs(blobs [][]byte) {
	if g == nil {
		return
	}
	lengths := make([]uint64, len(blobs))
	for i, blob := range blobs {
		lengths[i] = uint64(len(blob))
	}
	if AllGather(g, lengths, len(blobs)); !g.meet() {
		return
	}

	starts := make([]int, len(blobs)+1)
	for i, length := range lengths {
		starts[i+1] = starts[i] + int(length)
	}
	joined := make([]byte, starts[len(blobs)])
	for i, blob := range blobs {
		copy(joined[starts[i]:starts[i+1]], blob)
	}
	for rank := range g.edges {
		g.edges[rank] = starts[g.edge(rank, len(blobs))]
	}
	if len(joined) > 0 {
		g.transport.AllGather(joined, g.edges)
	}
	for i := range blobs {
		blobs[i] = joined[starts[i]:starts[i+1]:starts[i+1]]
	}
}

// Gather returns what each rank has given.
func (g *Group) Gather(own []byte) [][]byte {
	all := make([][]byte, g.Size())
	all[g.Rank()] = own
	g.AllGatherBlobs(all)
	return all
}
