package sim

import (
	"slices"

	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

const (
	noLane = -1
	// usualPairSlots is how many contacts between its own links a robot has room for. A step
	// in which it has more is made again, by a program with more room.
	usualPairSlots = 4
	// These are the most such contacts that a robot gets room for, with friction in any and
	// without. Those programs take some seconds to compile, and the next size most of a minute.
	maxRoughPairs, maxSmoothPairs = 30, 100
)

// batch is some robots of one design, and the frames that they run in.
type batch struct {
	members []*Sim
	// inLanes are the members whose steps are in the frame that they share.
	inLanes []*Sim
	shared  *lanes.Frame
	// alone has the frames for one robot at a time.
	alone map[variant]*lanes.Frame
}

// step gives a queued member the result of its step.
func (b *batch) step(s *Sim) {
	if s.lane == noLane {
		b.runFrom(s)
	}
	if pairs := s.read(b.shared, s.lane, usualPairSlots); !s.hasResults(pairs, usualPairSlots) {
		b.runAlone(s, stepping, slotsFor(pairs))
	}
}

// runFrom steps a member, and as many of the queued ones after it as there are lanes for.
func (b *batch) runFrom(first *Sim) {
	if b.shared == nil {
		b.shared = first.compile(variant{stepping, usualPairSlots, lanes.BestTarget(len(b.members))}).NewFrame()
	}
	for _, s := range b.inLanes {
		s.lane = noLane
	}
	b.inLanes = b.inLanes[:0]
	for _, s := range b.members[first.place:] {
		if len(b.inLanes) == b.shared.Lanes() {
			break
		}
		if s.queued {
			s.lane = len(b.inLanes)
			b.inLanes = append(b.inLanes, s)
		}
	}
	run(b.shared, b.inLanes...)
}

// runAlone runs a program for one member, and again with more slots for as long as it needs them.
func (b *batch) runAlone(s *Sim, work work, pairSlots int) {
	v := variant{work, pairSlots, lanes.BestTarget(1)}
	if b.alone[v] == nil {
		b.alone[v] = s.compile(v).NewFrame()
	}
	run(b.alone[v], s)
	if pairs := s.read(b.alone[v], 0, pairSlots); !s.hasResults(pairs, pairSlots) {
		b.runAlone(s, work, slotsFor(pairs))
	}
}

// hasResults reports whether a run stands: it had room for its pairs, or no program would.
func (s *Sim) hasResults(pairs, pairSlots int) bool { return pairs <= pairSlots || pairs > s.MaxPairs }

func maxPairsOf(model *physics.Model) int {
	isRough := func(c physics.Contact) bool { return c.A != physics.Floor && c.Surface.Dimensions > 1 }
	if slices.ContainsFunc(model.Contacts, isRough) {
		return maxRoughPairs
	}
	return maxSmoothPairs
}

// slotsFor returns room for some contacts, in one of few sizes, since each size is a program.
// A program's length grows with the cube of its slots.
func slotsFor(pairs int) int {
	slots := usualPairSlots
	for slots < pairs {
		slots += max(2*usualPairSlots, slots/2)
	}
	return slots
}

// run runs a frame with a robot in each of its first lanes. The rest repeat the last, so that
// they take no branch of their own.
func run(frame *lanes.Frame, robots ...*Sim) {
	for lane := range frame.Lanes() {
		s := robots[min(lane, len(robots)-1)]
		frame.Write(lane, 0, s.all[:s.firstReading])
	}
	frame.Run(len(robots))
}

// read returns the most pairs that have touched in a lane, and takes its results unless it must run again.
func (s *Sim) read(frame *lanes.Frame, lane, pairSlots int) (pairs int) {
	var most [1]float64
	frame.Read(lane, len(s.all), most[:])
	pairs = int(most[0])
	s.Tangled = pairs > s.MaxPairs
	if s.hasResults(pairs, pairSlots) {
		frame.Read(lane, s.firstJoint, s.all[s.firstJoint:])
	}
	return pairs
}
