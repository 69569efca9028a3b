package history

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/tfevents"
	"github.com/ppotui/ppotui/logging/tfevents/pb"
)

func TestThinningKeepsSpikesAndGapsInBoundedMemory(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{10, 1025, 300_000} {
		var s Series
		special := rng.Perm(n)[:3]
		for i := range n {
			value := rng.Float64()
			if which := slices.Index(special, i); which >= 0 {
				value = [...]float64{50, -50, math.NaN()}[which]
			}
			s.Add(int64(i), value)
		}
		var count int64
		for _, b := range s.Buckets {
			holds := func(i int) bool { return b.First <= int64(special[i]) && int64(special[i]) <= b.Last }
			count += b.Count
			if holds(0) != (b.Max == 50) || holds(1) != (b.Min == -50) || holds(2) != (b.Finite < b.Count) {
				t.Errorf("with %v special, a bucket is %+v", special, b)
			}
		}
		if count != int64(n) || len(s.Buckets) > mostBuckets || len(s.Buckets) < min(n, mostBuckets/2) {
			t.Errorf("%d points became %d in %d buckets", n, count, len(s.Buckets))
		}
	}
}

func update(step int64) *protocol.Update {
	metrics := protocol.Metrics{{Tag: "a", Value: float64(step)}}
	return &protocol.Update{Step: step, Trained: time.Duration(step) * time.Second, Metrics: metrics}
}

func TestGoingBackUndoesCurvesAndNotes(t *testing.T) {
	var run Run
	edit := func(step int64, value string) *protocol.Note {
		change := settings.Change{Edit: settings.Edit{Step: step, Assignment: settings.Assignment{Value: value}}}
		return &protocol.Note{Kind: protocol.NoteEdit, Step: step, Changes: []settings.Change{change}}
	}
	kept := edit(2, "kept")
	for _, event := range []protocol.Event{
		update(1), update(2), kept, edit(2, "undone"), update(3), edit(3, "undone"), &protocol.Started{Step: 2},
		&protocol.Note{Kind: protocol.NoteStart, Step: 2, Schedule: []settings.Edit{kept.Changes[0].Edit}},
	} {
		run.Apply(event)
	}
	if run.LastStep() != 2 || run.Curves["a"].Value() != 2 || run.Clock.Interpolate(1.5) != 1.5 {
		t.Errorf("got %+v", run)
	}
	if j := run.Journal; j[0].Superseded || !j[1].Superseded || !j[2].Superseded {
		t.Errorf("the journal is %+v", j)
	}
}

func TestEveryViewerEndsWithTheSameHistory(t *testing.T) {
	var hub protocol.Hub
	feed := NewFeed(new(Run), &hub)
	hub.Publish(&protocol.Status{})
	// These look at every event, now and then, and too seldom to keep up.
	periods := []int64{1, 77, 3 * viewerLimit}
	viewers := make([]*Viewer, len(periods))
	copies := make([]*Run, len(periods))
	resets := make([]int, len(periods))
	for step := int64(1); step <= 6*viewerLimit; step++ {
		hub.Publish(update(step))
		for i, period := range periods {
			if step%period != 0 && step != 6*viewerLimit {
				continue
			}
			if viewers[i] == nil {
				viewers[i] = feed.Subscribe(true)
			}
			delta := viewers[i].Next()
			if delta.Reset != nil {
				copies[i] = delta.Reset
				resets[i]++
			}
			for _, event := range delta.Events {
				copies[i].Apply(event)
			}
		}
	}
	feed.Inspect(func(run *Run) {
		for i, got := range copies {
			if !reflect.DeepEqual(got.Curves, run.Curves) {
				t.Errorf("viewer %d has another history", i)
			}
		}
	})
	if !slices.Equal(resets, []int{1, 1, 2}) {
		t.Errorf("the viewers got the whole history %v times", resets)
	}
}

func appendEvents(t *testing.T, path string, cut int, events ...*pb.Event) {
	t.Helper()
	data, _ := os.ReadFile(path)
	for _, event := range events {
		var err error
		data, err = tfevents.AppendRecord(data, event)
		testenv.Must(t, err)
	}
	testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	testenv.Must(t, os.WriteFile(path, data[:len(data)-cut], 0o600))
}

func scalar(step int64, tag string) *pb.Event {
	return tfevents.Summary(time.Unix(1000+step, 0), step, tfevents.Scalar(tag, float64(step)))
}

func TestWatchingFollowsRunsAsTheyGrowAndAppear(t *testing.T) {
	root := t.TempDir()
	if _, err := NewWatcher([]string{root}); !usage.Is(err) {
		t.Errorf("an empty directory gives %v", err)
	}
	sb3 := filepath.Join(root, "sb3/PPO_1/events.out.tfevents.1")
	appendEvents(t, sb3, 0, tfevents.Version(time.Unix(1000, 0)), scalar(10, "rollout/ep_rew_mean"))
	w, err := NewWatcher([]string{root})
	testenv.Must(t, err)
	runs, changed, _ := w.Poll()
	if !changed || len(runs) != 1 || runs[0].Name != "sb3/PPO_1" || runs[0].Clock.Value() != 10 {
		t.Fatalf("got %+v", runs[0])
	}
	_, changed, _ = w.Poll()
	if changed {
		t.Error("nothing counts as a change")
	}

	appendEvents(t, sb3, 2, scalar(20, "rollout/ep_rew_mean"), scalar(30, "rollout/ep_rew_mean"))
	appendEvents(t, filepath.Join(root, "other/x.tfevents"), 0, scalar(5, "a"), scalar(9, "a"), scalar(7, "a"))
	runs, _, problems := w.Poll()
	if len(runs) != 2 || problems != nil {
		t.Fatalf("got %+v, %v", runs, problems)
	}
	if runs[0].Curves[protocol.TagReturn].Value() != 20 || len(runs[1].Curves["a"].Buckets) != 2 {
		t.Errorf("got %+v and %+v", runs[0], runs[1])
	}
	_, _, problems = w.Poll()
	if len(problems) != 1 || !strings.Contains(problems[0], "middle of a record") {
		t.Errorf("a file that stays cut gives %v", problems)
	}
}

func TestStableBaselinesTagsTakeOurNamesAndSigns(t *testing.T) {
	dir := t.TempDir()
	appendEvents(t, filepath.Join(dir, "x.tfevents"), 0, scalar(7, "eval/mean_reward"), scalar(8, "train/entropy_loss"))
	tail := NewTail(dir, "")
	tail.Poll()
	curves := tail.Run().Curves
	if len(curves) != 2 || curves[protocol.TagEvalReturn].Value() != 7 || curves[protocol.TagEntropy].Value() != -8 {
		t.Errorf("got %v", curves)
	}
}

func TestALargeTeamLeavesRoomForItsOwnCurves(t *testing.T) {
	var run Run
	for agent := range 2 * mostTags {
		run.Add(protocol.AgentTag(agent, protocol.TagReturn), 1, 1)
	}
	if !run.Add(protocol.TagEvalReturn, 1, 1) || len(run.Curves) > mostTags {
		t.Errorf("there are %d curves, and the evaluation's is %v", len(run.Curves), run.Curves[protocol.TagEvalReturn])
	}
}

func TestALongJournalKeepsTheNetwork(t *testing.T) {
	var run Run
	run.AddNote(&protocol.Note{Kind: protocol.NoteStart})
	run.AddNote(&protocol.Note{Kind: protocol.NoteNetwork, Text: "LSTM 8"})
	for range 3 * mostNotes {
		run.AddNote(&protocol.Note{Kind: protocol.NoteCheckpoint})
	}
	if run.Network() != "LSTM 8" || len(run.Journal) > mostNotes {
		t.Errorf("got %q, and %d notes", run.Network(), len(run.Journal))
	}
}
