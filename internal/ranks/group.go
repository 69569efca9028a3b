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
	// Barrier waits for every rank, however long that takes, without keeping a core busy.
	// It reports whether any rank passed true. Each exchange below must follow a barrier,
	// because MPI's own exchanges spin while they wait.
	Barrier(flag bool) bool
	SumFloat32(values []float32)
	SumFloat64(values []float64)
	// AllGather fills in data[offsets[r]:offsets[r+1]] from each other rank r.
	AllGather(data []byte, offsets []int)
}

// Group is one rank's connection to the others, for one goroutine at a time. A nil
// Group is a process on its own.
type Group struct {
	transport Transport
	// peerFailed says that another rank has failed, and waits in Agree.
	peerFailed bool
	offsets    []int
	host       Host
}

// Join returns a group once every rank has joined.
func Join(t Transport) *Group {
	g := &Group{transport: t, offsets: make([]int, t.Size()+1)}
	g.host = g.findHost()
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

// ShardRange returns this rank's part of some units, such as environments, from first up to end.
// The shards are in order of rank, and the first ranks take one each of any remainder.
func (g *Group) ShardRange(units int) (first, end int) {
	return g.shardStart(g.Rank(), units), g.shardStart(g.Rank()+1, units)
}

func (g *Group) shardStart(rank, units int) int {
	each, remainder := units/g.Size(), units%g.Size()
	return rank*each + min(rank, remainder)
}

// Shard returns this rank's part of some values, which are laid out unit by unit.
func Shard[T any](g *Group, values []T, units int) []T {
	first, end := g.ShardRange(units)
	perUnit := len(values) / units
	return values[first*perUnit : end*perUnit]
}

// beginExchange waits at a barrier, and reports whether the exchange should go ahead. It
// should not without other ranks, or once one has failed.
func (g *Group) beginExchange() bool {
	if g == nil || g.peerFailed {
		return false
	}
	g.peerFailed = g.transport.Barrier(false)
	return !g.peerFailed
}

// SumFloat32 replaces each value with its sum over the ranks.
func (g *Group) SumFloat32(values []float32) {
	if len(values) > 0 && g.beginExchange() {
		g.transport.SumFloat32(values)
	}
}

// SumFloat64 replaces each value with its sum over the ranks.
func (g *Group) SumFloat64(values []float64) {
	if len(values) > 0 && g.beginExchange() {
		g.transport.SumFloat64(values)
	}
}

// AllGather fills in the other ranks' parts of some values, as [Shard] divides them.
func AllGather[T ~uint8 | float32 | float64 | int64 | uint64](g *Group, values []T, units int) {
	if len(values) == 0 || !g.beginExchange() {
		return
	}
	size := len(values) * int(unsafe.Sizeof(values[0]))
	for rank := range g.offsets {
		g.offsets[rank] = g.shardStart(rank, units) * (size / units)
	}
	g.transport.AllGather(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size), g.offsets)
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
	AllGather(g, lengths, len(blobs))
	if !g.beginExchange() {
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
	for rank := range g.offsets {
		g.offsets[rank] = starts[g.shardStart(rank, len(blobs))]
	}
	if len(joined) > 0 {
		g.transport.AllGather(joined, g.offsets)
	}
	for i := range blobs {
		blobs[i] = joined[starts[i]:starts[i+1]:starts[i+1]]
	}
}

// Gather returns every rank's bytes, in order of rank, on every rank.
func (g *Group) Gather(own []byte) [][]byte {
	all := make([][]byte, g.Size())
	all[g.Rank()] = own
	g.AllGatherBlobs(all)
	return all
}
