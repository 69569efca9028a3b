package ppo

import (
	"bytes"
	"cmp"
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

// task is something that every rank does together.
type task uint8

const (
	dismissTask task = iota
	buildTask
	// startTask gives all ranks rank 0's first weights, and begins the episodes.
	startTask
	loadTask
	updateTask
	// poolTask gives rank 0 what a checkpoint needs of the others.
	poolTask
)

// pollInterval is the time between the polls of an idle run.
const pollInterval = 500 * time.Millisecond

// order is a task, with what the other ranks need for it. They serve no commands
// and read no files, so edits, pauses and rollbacks reach them only through orders.
type order struct {
	Task task
	// Timeline is nil unless it has changed.
	Timeline *settings.Timeline
	// Checkpoint is the file of saved, or the tensors to start from.
	Checkpoint []byte
	saved      *checkpoint.Checkpoint
}

// leadership is a trainer's ties to the other ranks.
type leadership struct {
	ranks *ranks.Group
	// told is how many edits they know of.
	told int
	// roll has an answer from each rank, after an update.
	roll []uint64
	// stopping reports whether a rank other than 0 has been asked to stop.
	stopping func() bool
	// polls ticks when rank 0 is to poll the others. It is nil without any.
	polls <-chan time.Time
}

// newLeadership returns rank 0's ties to a group, which may be nil.
func newLeadership(group *ranks.Group) leadership {
	if group == nil {
		return leadership{}
	}
	return leadership{ranks: group, polls: time.Tick(pollInterval)}
}

func (l *leadership) askedToStop() bool { return l.stopping != nil && l.stopping() }

// command has every rank carry out an order, this one too.
func (t *Trainer) command(o order) error {
	if t.ranks != nil {
		if err := t.send(o); err != nil {
			return err
		}
	}
	return t.ranks.Agree(t.obey(o))
}

func (t *Trainer) send(o order) (err error) {
	switch {
	case o.Task == startTask:
		o.saved, err = t.describe(checkpoint.Scheduled)
	case o.Task == buildTask || o.Task == updateTask && t.told != t.timeline.Applied:
		o.Timeline, t.told = &t.timeline, t.timeline.Applied
	}
	if o.saved != nil && err == nil {
		o.Checkpoint, err = o.saved.Encode()
		t.told = o.saved.Timeline.Applied
	}
	message := bytes.NewBuffer([]byte{byte(o.Task)})
	if err == nil && (o.Timeline != nil || o.Checkpoint != nil) {
		err = gob.NewEncoder(message).Encode(o)
	}
	if err == nil {
		broadcast(t.ranks, message.Bytes())
	}
	return err
}

// broadcast gives a message to the other ranks' receive.
func broadcast(group *ranks.Group, message []byte) {
	group.Wake()
	group.Gather(message)
}

// receive waits for rank 0's next order.
func (l *leadership) receive() (o order, err error) {
	l.ranks.Await(l.askedToStop)
	message := l.ranks.Gather(nil)[0]
	if o.Task = task(message[0]); len(message) > 1 {
		err = gob.NewDecoder(bytes.NewReader(message[1:])).Decode(&o)
	}
	if o.Checkpoint != nil && err == nil {
		o.saved, err = checkpoint.Decode(o.Checkpoint)
	}
	if err != nil {
		err = fmt.Errorf("what rank 0 sent cannot be read; do all ranks run the same release? (%w)", err)
	}
	return o, err
}

func (t *Trainer) obey(o order) (err error) {
	defer policy.Recover(&err)
	if o.Timeline != nil {
		t.timeline = *o.Timeline
	}
	switch o.Task {
	case buildTask:
		return t.build()
	case startTask:
		if o.saved != nil {
			tape := o.saved.Loading()
			t.state(tape)
			err = tape.Err()
		}
		return cmp.Or(err, t.upload(), t.rollout.Start())
	case loadTask:
		return t.load(o.saved)
	case updateTask:
		if err := t.update(); err != nil {
			return err
		}
		return t.callRoll()
	case poolTask:
		t.rollout.PoolState()
	case dismissTask:
	}
	return nil
}

// pollRanks stops an idle run if another rank has been asked to.
func (t *Trainer) pollRanks() {
	if t.ranks.Poll() {
		t.stop()
	}
}

// callRoll proves that the ranks still hold the same weights, and stops the run if
// any of them has been asked to.
func (t *Trainer) callRoll() error {
	if t.ranks == nil {
		return nil
	}
	const stop = 1 << 32 // The checksum is below it.
	var checksum uint32
	for _, l := range t.learners {
		checksum = crc32.Update(checksum, crc32.IEEETable, device.Bytes(l.Net.Params))
	}
	t.roll = slices.Grow(t.roll[:0], t.ranks.Size())[:t.ranks.Size()]
	t.roll[t.ranks.Rank()] = uint64(checksum)
	if t.askedToStop() {
		t.roll[t.ranks.Rank()] |= stop
	}
	ranks.AllGather(t.ranks, t.roll, len(t.roll))

	if t.stop != nil && slices.Max(t.roll) >= stop {
		t.stop()
	}
	if uint32(t.roll[0]) != checksum {
		return fmt.Errorf("its weights differ from rank 0's, so its device (%s) computes differently; "+
			"give all ranks a GPU or none, and the same processor features and GODEBUG", t.placement.Name)
	}
	return nil
}

// Follow is the whole work of a rank other than 0: it obeys until [Dismiss]. Rank 0
// reports every error. Cancelling ctx asks it to stop the run, after any update under way.
func Follow(ctx context.Context, group *ranks.Group) {
	t := &Trainer{leadership: leadership{ranks: group, stopping: func() bool { return ctx.Err() != nil }}}
	defer t.Close()
	for {
		if t.takeOrder() == dismissTask {
			return
		}
	}
}

func (t *Trainer) takeOrder() task {
	o, err := t.receive()
	if o.Task != dismissTask {
		if err == nil {
			err = t.obey(o)
		}
		_ = t.ranks.Agree(err)
	}
	return o.Task
}

// Dismiss ends the other ranks' [Follow].
func Dismiss(group *ranks.Group) { broadcast(group, []byte{byte(dismissTask)}) }
