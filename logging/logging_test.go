package logging

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/logging/tfevents"
	"github.com/ppotui/ppotui/logging/tfevents/pb"
)

// disk is a file that takes only so many bytes.
type disk struct {
	mu      sync.Mutex
	data    bytes.Buffer
	room    int
	stalled chan struct{} // nil unless writes wait for it to close
}

func (d *disk) Write(p []byte) (int, error) {
	if d.stalled != nil {
		<-d.stalled
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	n := min(len(p), d.room)
	d.data.Write(p[:n])
	d.room -= n
	if n < len(p) {
		return n, syscall.ENOSPC
	}
	return n, nil
}

func (d *disk) free(room int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.room = room
}

func (*disk) Sync() error  { return nil }
func (*disk) Close() error { return nil }

func (d *disk) events(t *testing.T) (count int) {
	t.Helper()
	_, err := tfevents.Scan(bytes.NewReader(d.data.Bytes()), 0, int64(d.data.Len()), func(*pb.Event) { count++ })
	testenv.Must(t, err)
	return count
}

func update(step int, tagLength int) *protocol.Update {
	return &protocol.Update{Step: int64(step), Metrics: protocol.Metrics{{Tag: strings.Repeat("x", tagLength)}}}
}

func warnings(q *protocol.Queue) (all string) {
	events, _ := q.Take()
	for _, event := range events {
		if note, ok := event.(*protocol.Note); ok {
			all += note.Text + "\n"
		}
	}
	return all
}

func TestAFullDiskNeverTearsARecord(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	file := new(disk)
	board := &TensorBoard{appender: appender{file: file}}
	for step := range 500 {
		file.free(rng.IntN(60))
		board.Handle(update(step, 20))
		_, _ = board.Flush(false)
	}
	file.free(math.MaxInt)
	if dropped, err := board.Flush(true); dropped != 0 || err != nil || file.events(t) != 500 {
		t.Errorf("%d events are left, %d were dropped; %v", file.events(t), dropped, err)
	}
}

func TestALastingFullDiskDropsEventsAndSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hub protocol.Hub
		file := &disk{room: 100}
		listener := hub.Subscribe(1000)
		pump := StartPump(&hub, &TensorBoard{appender: appender{file: file}})
		for step := range 100 {
			hub.Publish(update(step, backlogLimit/50))
		}
		if err := pump.Flush(time.Second); !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("flushing gives %v", err)
		}
		time.Sleep(time.Second)
		file.free(math.MaxInt)
		time.Sleep(time.Second)
		testenv.Must(t, pump.Close(time.Second))

		said := warnings(listener)
		if file.events(t) != 50 || strings.Count(said, "no space left") != 1 ||
			!strings.Contains(said, "50 events were dropped") {
			t.Errorf("%d events are left, and it said\n%s", file.events(t), said)
		}
	})
}

func TestAStalledDiskHoldsNobodyUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hub protocol.Hub
		file := &disk{room: math.MaxInt, stalled: make(chan struct{})}
		pump := StartPump(&hub, &TensorBoard{appender: appender{file: file}})
		hub.Publish(update(0, 1))
		if err := pump.Flush(time.Second); err == nil {
			t.Error("a flush that cannot finish gives no error")
		}
		for step := range queueLimit + 7 {
			hub.Publish(update(step+1, 1))
		}
		listener := hub.Subscribe(10)
		close(file.stalled)
		time.Sleep(time.Second)
		testenv.Must(t, pump.Close(time.Second))
		if said := warnings(listener); file.events(t) != 1+queueLimit || !strings.Contains(said, "7 events were dropped") {
			t.Errorf("%d events are left, and it said\n%s", file.events(t), said)
		}
	})
}

func TestAJournalSurvivesATornLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	testenv.Must(t, os.WriteFile(path, []byte(`{"event":"info","text":"one"}`+"\n"+`{"event":"edit","st`), 0o600))
	journal, err := OpenJournal(path)
	testenv.Must(t, err)
	metrics := protocol.Metrics{{Tag: "a", Value: math.NaN()}}
	journal.Handle(&protocol.Note{Kind: protocol.NoteEval, Text: "two", Metrics: metrics})
	_, err = journal.Flush(true)
	testenv.Must(t, errors.Join(err, journal.Close()))
	notes, err := ReadJournal(path)
	if err != nil || len(notes) != 2 || notes[1].Text != "two" || len(notes[1].Metrics) != 1 {
		t.Errorf("got %+v, %v", notes, err)
	}
}

func FuzzJournal(f *testing.F) {
	f.Add([]byte(`{"event":"start","schedule":[{"step":5,"name":"gamma","value":"1"}]}` + "\n" +
		`{"event":"edit","changes":[{"step":2,"name":"lr","value":"0"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		notes, err := readNotes(bytes.NewReader(data))
		timeline := testenv.Timeline(t)
		timeline.Adopt(0, Schedule(notes))
		if _, advanceErr := timeline.Advance(math.MaxInt64); err != nil || advanceErr != nil {
			t.Errorf("got %v and %v", err, advanceErr)
		}
	})
}

func TestJSONLines(t *testing.T) {
	var out, errs bytes.Buffer
	sink := NewJSON(&out, &errs, nil)
	for _, event := range []protocol.Event{
		&protocol.Status{},
		&protocol.Update{Step: 1 << 40, Metrics: protocol.Metrics{{Tag: "a", Value: math.Inf(1)}, {Tag: `b"`, Value: 0.25}}},
		&protocol.Note{Kind: protocol.NoteCheckpoint, Step: 5, Path: "p"},
		&protocol.Note{Kind: protocol.NoteEdit},
		protocol.Warning(5, "careful\x1b[2J"),
		&protocol.Done{Step: 9, RunDir: "r", State: protocol.Finished, Metrics: protocol.Metrics{{Tag: "c", Value: 3}}},
	} {
		sink.Handle(event)
	}
	_, _ = sink.Flush(true)
	want := `{"event":"update","step":1099511627776,"metrics":{"a":null,"b\"":0.25}}
{"event":"checkpoint","step":5,"metrics":{},"path":"p"}
{"event":"done","step":9,"metrics":{"c":3},"run_dir":"r","state":"finished"}
`
	if out.String() != want || errs.String() != "ppotui: warning: careful [2J\n" {
		t.Errorf("got\n%s%s", &out, &errs)
	}
}

func TestUsersTextStaysTextInMarkdown(t *testing.T) {
	c := testenv.Config(t, "exp-name=a|*b*<img>[c](d)")
	if got := table(&c); !strings.Contains(got, "|exp_name|a&#124;&#42;b&#42;&#60;img&#62;&#91;c&#93;(d)|\n") {
		t.Errorf("got\n%s", got)
	}
}

// quota is a real file that takes only so many more bytes.
type quota struct {
	*os.File
	room int
}

func (q *quota) Write(p []byte) (int, error) {
	n, err := q.File.Write(p[:min(len(p), q.room)])
	q.room -= n
	if err == nil && n < len(p) {
		err = syscall.ENOSPC
	}
	return n, err
}

func TestAJournalIsWholeLinesAtAnyMoment(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	testenv.Must(t, os.WriteFile(path, []byte(`{"event":"edit","st`), 0o600))
	journal, err := OpenJournal(path)
	testenv.Must(t, err)
	defer journal.Close()
	file := &quota{File: journal.file.(wholeLines).appendOnly.(*os.File)}
	journal.file = wholeLines{file}

	rng := rand.New(rand.NewPCG(1, 2))
	for step := range int64(100) {
		file.room = rng.IntN(200)
		journal.Handle(protocol.Warning(step, "careful"))
		_, _ = journal.Flush(false)
		text, err := os.ReadFile(path)
		testenv.Must(t, err)
		for line := range bytes.Lines(text) {
			if !json.Valid(line) || !bytes.HasSuffix(line, []byte("\n")) {
				t.Fatalf("after step %d it has the line %q", step, line)
			}
		}
	}
	file.room = math.MaxInt
	_, err = journal.Flush(true)
	if notes, _ := ReadJournal(path); err != nil || len(notes) != 100 {
		t.Errorf("%d notes are left; %v", len(notes), err)
	}
}
