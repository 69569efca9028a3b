package run

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/logging/tfevents"
	"github.com/ppotui/ppotui/logging/tfevents/pb"
)

const filmed = "capture-video=true video-max-steps=8 "

// videos returns the GIFs of a run or a branch, by update.
func videos(t *testing.T, line string) map[int64][]byte {
	t.Helper()
	all := map[int64][]byte{}
	paths, _ := filepath.Glob(filepath.Join(line, "videos", "*"))
	for _, path := range paths {
		var step int64
		_, err := fmt.Sscanf(filepath.Base(path), "step-%d.gif", &step)
		testenv.Must(t, err)
		all[step/64], err = os.ReadFile(path)
		testenv.Must(t, err)
	}
	return all
}

// expectVideos checks a run's files, and that its event files end up with the same.
func expectVideos(t *testing.T, dir string, updates ...int64) map[int64][]byte {
	t.Helper()
	files := videos(t, dir)
	logged := map[int64][]byte{}
	testenv.Must(t, tfevents.Curves(dir, math.MaxInt32, func(event *pb.Event) {
		if value := event.GetSummary().GetValue()[0]; value.GetTag() == "eval/video" {
			logged[event.GetStep()/64] = value.GetImage().GetEncoded()
		}
	}))
	if got := slices.Sorted(maps.Keys(files)); !slices.Equal(got, updates) || !reflect.DeepEqual(files, logged) {
		t.Errorf("the files are of updates %v and the events of %v; want the same videos, of %v",
			got, slices.Sorted(maps.Keys(logged)), updates)
	}
	curves(t, dir, "python")
	return files
}

func said(dir string, kind protocol.NoteKind) (texts []string) {
	for _, note := range readJournal(dir) {
		if note.Kind == kind {
			texts = append(texts, note.Text)
		}
	}
	return texts
}

func TestVideosChangeNeitherWeightsNorReturns(t *testing.T) {
	for _, env := range []string{"", "env=Script-v0 .render=steps "} {
		with, without := finish(t, fresh(t, env+filmed+"video-interval=2")), finish(t, fresh(t, env))
		expectSameEnd(t, with, without)
		if a, b := said(with, protocol.NoteEval), said(without, protocol.NoteEval); len(a) != 4 || !slices.Equal(a, b) {
			t.Errorf("got %q, want %q", a, b)
		}
		expectVideos(t, with, 5, 15, 20)
		expectVideos(t, without)
	}
}

func TestWhatCannotBeFilmedWarnsOnce(t *testing.T) {
	for render, want := range map[string]string{
		"":              "Script-v0 has no picture",
		".render=error": "the painter failed",
		".render=panic": "the painter panicked",
	} {
		dir := finish(t, fresh(t, filmed+"env=Script-v0 "+render))
		warnings := said(dir, protocol.NoteWarning)
		if len(warnings) != 1 || !strings.Contains(warnings[0], want) || len(said(dir, protocol.NoteEval)) != 4 {
			t.Errorf("%s: the warnings are %q", render, warnings)
		}
		expectVideos(t, dir)
	}
}

func TestAVideoIsCutShortAtItsLargest(t *testing.T) {
	if testing.Short() {
		t.Skip("encoding 8 MiB is too slow for the race detector")
	}
	dir := finish(t, fresh(t, "env=Script-v0 .render=noise num-eval-runs=100 eval-interval=off capture-video=true"))
	size := len(expectVideos(t, dir, 20)[20])
	text := said(dir, protocol.NoteVideo)[0]
	if size > 9<<20 || !strings.Contains(text, "cut short at 8 MiB") {
		t.Errorf("%s, of %d bytes", text, size)
	}
}

func TestVideosFollowTheCurrentLine(t *testing.T) {
	r := fresh(t, filmed)
	dir := r.Dir()
	steer(t, r, updates(11), "eval")
	first := expectVideos(t, dir, 5, 10, 11)

	steer(t, resumed(t, dir, ""), "rollback 256", "set learning-rate=0.1", updates(6), "eval")
	second := expectVideos(t, dir, 4, 5, 10)
	firstBranch := videos(t, filepath.Join(dir, "checkpoints", "branch-1"))
	if bytes.Equal(first[10], second[10]) || !reflect.DeepEqual(firstBranch, first) {
		t.Error("the new line has the old one's video, or the branch has lost it")
	}

	steer(t, resumed(t, dir, ""), "rollback branch-1", "eval")
	secondBranch := videos(t, filepath.Join(dir, "checkpoints", "branch-2"))
	if !reflect.DeepEqual(expectVideos(t, dir, 5, 10, 11), first) || !reflect.DeepEqual(secondBranch, second) {
		t.Error("the lines did not swap their videos")
	}
}

func TestAResumeDropsTheVideosPastItsCheckpoint(t *testing.T) {
	r := fresh(t, filmed+"eval-interval=off")
	crashed := steer(t, r, updates(4), "eval", updates(2), "eval", "crash")
	_ = os.Remove(filepath.Join(crashed, "checkpoints", "best.safetensors")) // It may be the newest.
	expectVideos(t, crashed, 4, 6)
	expectVideos(t, finish(t, resumed(t, crashed, "")), 4, 20)
}
