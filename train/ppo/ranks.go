package ppo

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// Under MPI, rank 0 is the leader: an ordinary trainer that broadcasts each operation on
// the algorithm before it runs it. The other ranks are followers, which run the same
// operations, take no commands and read no files. Every operation ends with all ranks
// agreeing on whether it failed. A process on its own is a leader with a nil group.

// operation is something that all ranks do together.
type operation uint8

const (
	exitOp operation = iota
	buildOp
	startOp
	loadOp
	updateOp
	// gatherOp gives rank 0 what a checkpoint needs of the others.
	gatherOp
)

// pollInterval is how often an idle leader asks whether a follower has been told to stop.
const pollInterval = 500 * time.Millisecond

// message is an operation, with what the followers need for it.
type message struct {
	Op operation
	// Timeline is nil unless it has changed.
	Timeline *settings.Timeline
	// Checkpoint is the file to load, or the one with the tensors to start from.
	Checkpoint []byte
}

// leader runs each operation on this rank's algorithm, and on the followers'.
type leader struct {
	algorithm *algorithm
	group     *ranks.Group
	// editsSent is how many of the timeline's edits the followers know of.
	editsSent int
	// polls ticks when it is time for [leader.poll]. It is nil without followers.
	polls <-chan time.Time
}

func newLeader(a *algorithm) *leader {
	l := &leader{algorithm: a, group: a.peers.group}
	if l.group != nil {
		l.polls = time.Tick(pollInterval)
	}
	return l
}

func (l *leader) build() error {
	if err := l.send(buildOp, nil); err != nil {
		return err
	}
	return runTogether(l.group, l.algorithm.build)
}

// start gives the followers this rank's initial weights, and begins the episodes.
func (l *leader) start() (err error) {
	var first *checkpoint.Checkpoint
	if l.group != nil {
		first, err = l.algorithm.checkpoint(checkpoint.Scheduled)
		if err != nil {
			return err
		}
	}
	if err := l.send(startOp, first); err != nil {
		return err
	}
	return runTogether(l.group, func() error { return l.algorithm.start(nil) })
}

func (l *leader) load(saved *checkpoint.Checkpoint) error {
	if err := l.send(loadOp, saved); err != nil {
		return err
	}
	return runTogether(l.group, func() error { return l.algorithm.load(saved) })
}

func (l *leader) update(report func()) error {
	if err := l.send(updateOp, nil); err != nil {
		return err
	}
	return runTogether(l.group, func() error { return l.algorithm.update(report) })
}

// checkpoint returns the present state of all ranks.
func (l *leader) checkpoint(reason checkpoint.Reason) (*checkpoint.Checkpoint, error) {
	if err := l.send(gatherOp, nil); err != nil {
		return nil, err
	}
	if err := runTogether(l.group, l.algorithm.gatherState); err != nil {
		return nil, err
	}
	return l.algorithm.checkpoint(reason)
}

// poll reports whether a follower of an idle run has been told to stop.
func (l *leader) poll() bool { return l.group.Poll() }

// send broadcasts an operation, with any checkpoint that it needs, and any edits since the last.
func (l *leader) send(op operation, saved *checkpoint.Checkpoint) (err error) {
	if l.group == nil {
		return nil
	}
	m, timeline := message{Op: op}, &l.algorithm.timeline
	if op == buildOp || op == updateOp && l.editsSent != timeline.Applied {
		m.Timeline = timeline
		l.editsSent = timeline.Applied
	}
	if saved != nil {
		m.Checkpoint, err = saved.Encode()
		if err != nil {
			return err
		}
		l.editsSent = saved.Timeline.Applied
	}

	// Most messages are an operation alone, which is sent as one byte.
	encoded := bytes.NewBuffer([]byte{byte(op)})
	if m.Timeline != nil || m.Checkpoint != nil {
		if err := gob.NewEncoder(encoded).Encode(m); err != nil {
			return err
		}
	}
	broadcast(l.group, encoded.Bytes())
	return nil
}

func broadcast(group *ranks.Group, encoded []byte) {
	group.Wake()
	group.Gather(encoded)
}

// runTogether runs this rank's part of an operation, and returns the first error of any rank.
func runTogether(group *ranks.Group, part func() error) error {
	return group.Agree(recovering(part))
}

func recovering(f func() error) (err error) {
	defer policy.Recover(&err)
	return f()
}

func (a *algorithm) gatherState() error {
	a.rollout.GatherState()
	return nil
}

// Follow is the whole work of a rank other than 0, until [Dismiss]. Rank 0 reports every
// error. Cancelling ctx asks it to stop the run, after any update under way.
func Follow(ctx context.Context, group *ranks.Group) {
	a := &algorithm{peers: rankSync{group: group, toldToStop: func() bool { return ctx.Err() != nil }}}
	defer a.close()
	defer context.AfterFunc(ctx, a.interruptSoon)()
	for {
		if a.followOnce() == exitOp {
			return
		}
	}
}

// Dismiss ends the other ranks' [Follow].
func Dismiss(group *ranks.Group) { broadcast(group, []byte{byte(exitOp)}) }

// followOnce waits for the leader's next operation, runs it, and returns it.
func (a *algorithm) followOnce() operation {
	group := a.peers.group
	group.Await(a.peers.wantsToStop)
	encoded := group.Gather(nil)[0]
	op := operation(encoded[0])
	if op != exitOp {
		_ = runTogether(group, func() error { return a.follow(op, encoded[1:]) })
	}
	return op
}

func (a *algorithm) follow(op operation, payload []byte) error {
	timeline, saved, err := decodeMessage(payload)
	if err != nil {
		return fmt.Errorf("what rank 0 sent cannot be read; do all ranks run the same release? (%w)", err)
	}
	if timeline != nil {
		a.timeline = *timeline
	}
	switch op {
	case buildOp:
		return a.build()
	case startOp:
		return a.start(saved)
	case loadOp:
		return a.load(saved)
	case updateOp:
		return a.update(func() {})
	default:
		return a.gatherState()
	}
}

// decodeMessage returns a message's timeline and its checkpoint, either of which may be nil.
func decodeMessage(payload []byte) (*settings.Timeline, *checkpoint.Checkpoint, error) {
	if len(payload) == 0 {
		return nil, nil, nil
	}
	var m message
	err := gob.NewDecoder(bytes.NewReader(payload)).Decode(&m)
	if err != nil || m.Checkpoint == nil {
		return m.Timeline, nil, err
	}
	saved, err := checkpoint.Decode(m.Checkpoint)
	return m.Timeline, saved, err
}

// rankSync is what a rank exchanges with the others after each update.
type rankSync struct {
	group *ranks.Group
	// toldToStop reports whether this rank has had a signal. It is nil on rank 0.
	toldToStop func() bool
	// stopRequested says that some rank had, at the end of the last update.
	stopRequested bool
	// reports has an entry from each rank: the checksum of its weights, and its stopFlag.
	reports []uint64
}

// stopFlag lies above the 32 bits of a checksum.
const stopFlag = 1 << 32

func (p *rankSync) wantsToStop() bool { return p.toldToStop != nil && p.toldToStop() }

// compareWeights checks that this rank's weights are rank 0's, and finds out whether any
// rank has been told to stop.
func (p *rankSync) compareWeights(learners []*learner, deviceName string) error {
	if p.group == nil {
		return nil
	}
	var checksum uint32
	for _, l := range learners {
		checksum = crc32.Update(checksum, crc32.IEEETable, device.Bytes(l.Net.Params))
	}
	if p.reports == nil {
		p.reports = make([]uint64, p.group.Size())
	}
	p.reports[p.group.Rank()] = uint64(checksum)
	if p.wantsToStop() {
		p.reports[p.group.Rank()] |= stopFlag
	}
	ranks.AllGather(p.group, p.reports, len(p.reports))

	p.stopRequested = slices.Max(p.reports) >= stopFlag
	if uint32(p.reports[0]) != checksum {
		return fmt.Errorf("its weights differ from rank 0's, so its device (%s) computes differently; "+
			"give all ranks a GPU or none, and the same processor features and GODEBUG", deviceName)
	}
	return nil
}
