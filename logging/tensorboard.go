package logging

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/logging/tfevents"
	"github.com/ppotui/ppotui/logging/tfevents/pb"
)

// TensorBoard is the [Sink] that writes an event file. Each tag's steps rise,
// across restarts too, so that both of TensorBoard's loaders draw one curve.
type TensorBoard struct {
	appender
	record []byte
	err    error // of encoding, or of copying curves or a video, for the next flush

	// floor is the first step that is free to log at. What happens at a restart's
	// own step goes one step later, since that step may already have points.
	floor int64
	// step is the latest that has been seen, and the others the last that were written of their kind, or −1.
	step, lastEval, lastVideo int64
	// late are the evaluations below the floor that are still to come.
	late []protocol.LateEvaluation
	// Settings and journal lines wait for the step to move on, so that each step
	// gets one point however much happens during a pause.
	config  settings.Config
	changed []*settings.Setting
	// changedAt is the first step that the changed settings apply to. That is one
	// past the edit's own, so that going back to the edit's step discards them.
	changedAt int64
	journal   []string
}

// OpenTensorBoard starts a new event file in a directory.
func OpenTensorBoard(dir string) (*TensorBoard, error) {
	path, err := tfevents.NextPath(dir, time.Now())
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	b := &TensorBoard{appender: appender{file: file}}
	b.write(tfevents.Version(time.Now()))
	return b, nil
}

// Name implements [Sink].
func (*TensorBoard) Name() string { return "TensorBoard's event file" }

// Flush implements [Sink].
func (b *TensorBoard) Flush(durable bool) (int, error) {
	dropped, err := b.appender.Flush(durable)
	err = cmp.Or(err, b.err)
	b.err = nil
	return dropped, err
}

func (b *TensorBoard) write(event *pb.Event) {
	var err error
	b.record, err = tfevents.AppendRecord(b.record[:0], event)
	b.err = cmp.Or(b.err, err)
	b.append(b.record)
}

// Handle implements [Sink].
func (b *TensorBoard) Handle(event protocol.Event) {
	switch e := event.(type) {
	case *protocol.Started:
		b.start(e)
	case *protocol.Update:
		b.moveTo(e.Step)
		b.write(tfevents.Summary(e.Time, e.Step, values(e.Metrics, e.Histograms)...))
	case *protocol.Note:
		b.note(e)
	case *protocol.Done:
		b.writeWaiting()
		if e.State == protocol.Finished {
			b.writeHParams(b.step, &pb.HParams{SessionEndInfo: &pb.HParams_End{
				Status: pb.HParams_End_SUCCESS, EndTimeSecs: tfevents.Seconds(time.Now()),
			}})
		}
	}
}

func (b *TensorBoard) start(e *protocol.Started) {
	now := time.Now()
	b.config = e.Settings
	b.floor = e.Step + 1
	b.lastEval, b.lastVideo = -1, -1
	b.late = e.Late
	if e.Fresh {
		b.write(tfevents.Restart(now, 0))
		b.write(tfevents.Summary(now, 0, tfevents.Text("hyperparameters", table(&e.Settings))))
		start := &pb.HParams_Start{Hparams: hparams(&e.Settings), StartTimeSecs: tfevents.Seconds(now)}
		b.writeHParams(0, &pb.HParams{SessionStartInfo: start})
	}
	if e.Curves != "" {
		b.write(tfevents.Restart(now, 1))
		err := tfevents.Curves(e.Curves, e.Step, func(event *pb.Event) {
			if event.GetStep() > 0 || e.Fresh && e.Step > 0 {
				b.write(event)
			}
		})
		b.err = cmp.Or(b.err, err)
	}
	if e.Fresh && e.Step == 0 {
		b.floor = 0
	} else {
		b.write(tfevents.Restart(now, b.floor))
	}
	b.step, b.changedAt = b.floor, b.floor
	b.changed = e.Settings.LiveSettings()
	if b.floor == 0 {
		b.writeChanged()
	}
}

func (b *TensorBoard) note(n *protocol.Note) {
	const mostLines = 1000
	b.moveTo(n.Step)
	if len(b.journal) < mostLines {
		message, _ := traceback.Split(n.Text)
		b.journal = append(b.journal, fmt.Sprintf("- step %s: %s", format.Count(n.Step), escape(message)))
	}
	for _, change := range n.Changes {
		b.changedAt = n.Step + 1
		s := settings.Find(change.Name)
		err := s.Set(&b.config, change.Value)
		isSame := func(other *settings.Setting) bool { return other.Name == s.Name }
		if err == nil && !slices.ContainsFunc(b.changed, isSame) {
			b.changed = append(b.changed, s)
		}
	}
	step, charted := max(n.Step, b.floor), false
	for _, late := range b.late {
		if late.Step == n.Step {
			step, charted = late.Step, late.Charted
		}
	}
	switch {
	case n.Kind == protocol.NoteEval && n.Path == "" && step > b.lastEval && !charted:
		b.lastEval = step
		b.write(tfevents.Summary(n.Time, step, values(n.Metrics, n.Histograms)...))
	case n.Kind == protocol.NoteVideo && step > b.lastVideo:
		b.lastVideo = step
		err := b.copyVideo(n, step)
		b.err = cmp.Or(b.err, err)
	}
}

// copyVideo reads a video back from its file, which keeps it out of the queues
// that events wait in.
func (b *TensorBoard) copyVideo(n *protocol.Note, step int64) error {
	gif, err := os.ReadFile(n.Path)
	if err != nil {
		return err
	}
	value, err := tfevents.Video("eval/video", gif)
	if err == nil {
		b.write(tfevents.Summary(n.Time, step, value))
	}
	return err
}

func (b *TensorBoard) moveTo(step int64) {
	if step > b.step {
		b.writeWaiting()
		b.step = step
	}
}

func (b *TensorBoard) writeWaiting() {
	b.writeChanged()
	if len(b.journal) > 0 {
		b.write(tfevents.Summary(time.Now(), b.step, tfevents.Text("journal", strings.Join(b.journal, "\n"))))
	}
	b.journal = nil
}

func (b *TensorBoard) writeChanged() {
	var scalars []*pb.Value
	for _, s := range b.changed {
		scalars = append(scalars, tfevents.Scalar("hyper/"+s.Tag(), s.Scalar(&b.config)))
	}
	if len(scalars) > 0 {
		b.write(tfevents.Summary(time.Now(), b.changedAt, scalars...))
	}
	b.changed = nil
}

func (b *TensorBoard) writeHParams(step int64, content *pb.HParams) {
	value, err := tfevents.HParams(content)
	b.err = cmp.Or(b.err, err)
	b.write(tfevents.Summary(time.Now(), step, value))
}

func values(metrics protocol.Metrics, histograms []protocol.Histogram) []*pb.Value {
	out := make([]*pb.Value, 0, len(metrics)+len(histograms))
	for _, m := range metrics {
		out = append(out, tfevents.Scalar(m.Tag, m.Value))
	}
	for i := range histograms {
		if len(histograms[i].Counts) > 0 {
			out = append(out, tfevents.Histogram(&histograms[i]))
		}
	}
	return out
}
