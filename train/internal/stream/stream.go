// Package stream derives all of a run's random streams from its seed. A stream
// depends only on what it is for and on when, so a checkpoint needs no
// generator's state, and no use of randomness can disturb another.
package stream

import "math/rand/v2"

// Purpose tells streams apart. The values are part of what a seed means.
type Purpose uint64

// The purposes.
const (
	Weights Purpose = iota + 1
	WarmUp
	Start
	Rollout
	Shuffle
	Evaluation
)

// Stream is a generator that can move to another stream without allocating.
type Stream struct {
	*rand.Rand
	source rand.PCG
}

// New returns a generator, which [Stream.Open] must then position.
func New() *Stream {
	s := new(Stream)
	s.Rand = rand.New(&s.source)
	return s
}

// Open moves to the start of the stream that a seed has for a purpose, for one
// environment or episode, in one update. It returns the generator.
func (s *Stream) Open(seed int64, purpose Purpose, index int, update int64) *rand.Rand {
	high := mix(mix(uint64(seed)) + uint64(purpose))
	s.source.Seed(mix(high+uint64(index)), mix(mix(high)+uint64(update)))
	return s.Rand
}

// mix is SplitMix64's output function (Steele, Lea and Flood, 2014).
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
