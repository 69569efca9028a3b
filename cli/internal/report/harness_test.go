package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/logging/tfevents"
	"github.com/ppotui/ppotui/train/rundir"
)

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	testenv.Must(t, os.WriteFile(path, data, 0o666))
}

// logCurve adds a tag to a directory's event file, with a value at each multiple of 10 steps from 10 on.
func logCurve(t *testing.T, dir, tag string, values ...float64) {
	t.Helper()
	path := filepath.Join(dir, "events.out.tfevents.1700000000.node-7.42.0")
	data, _ := os.ReadFile(path)
	for i, value := range values {
		event := tfevents.Summary(time.Unix(1, 0), int64(10*(i+1)), tfevents.Scalar(tag, value))
		var err error
		data, err = tfevents.AppendRecord(data, event)
		testenv.Must(t, err)
	}
	writeFile(t, path, data)
}

// logOwnRun writes a run as ppotui would, with a training return of 1. The words are as for
// [testenv.Config]. It has finished if it is given an evaluation.
func logOwnRun(t *testing.T, dir, words string, evaluation ...float64) {
	t.Helper()
	config := testenv.Config(t, words)
	writeFile(t, filepath.Join(dir, rundir.ConfigFile), config.YAML())
	logCurve(t, dir, protocol.TagReturn, 1, 1)
	journal := ""
	for _, value := range evaluation {
		journal = fmt.Sprintf(`{"event":"eval","step":%d,"metrics":{"eval/avg_return":%g}}`+"\n", config.LastStep(), value)
		logCurve(t, dir, protocol.TagEvalReturn, value)
	}
	writeFile(t, filepath.Join(dir, rundir.JournalFile), []byte(journal))
}

func newReport(t *testing.T, o Options) *Report {
	t.Helper()
	r, err := New(o)
	testenv.Must(t, err)
	return r
}

// groupsOf describes how the runs under some sources are grouped, as "TASK: VARIANT xRUNS; ...".
func groupsOf(t *testing.T, o Options) (groups string, remarks []string) {
	t.Helper()
	var n notes
	found, err := findRuns(o.Sources, &n)
	testenv.Must(t, err)
	runs, err := readRuns(found, []Metric{metric(t, returnName)}, &n)
	testenv.Must(t, err)
	var all []string
	for _, task := range groupRuns(runs, o.Task, &n) {
		for _, seeds := range task.variants {
			all = append(all, fmt.Sprintf("%s: %s x%d", task.name, seeds[0].variant, len(seeds)))
		}
	}
	return strings.ReplaceAll(strings.Join(all, "; "), unknownTask+": ", ""), n.lines()
}

func metric(t *testing.T, text string) (m Metric) {
	t.Helper()
	testenv.Must(t, m.UnmarshalText([]byte(text)))
	return m
}

// wantNotes checks that there is one note for each of some texts, in order, and no other.
func wantNotes(t *testing.T, notes []string, texts ...string) {
	t.Helper()
	if len(notes) != len(texts) {
		t.Fatalf("the notes are %q, and not about %q", notes, texts)
	}
	for i, text := range texts {
		if !strings.Contains(notes[i], text) {
			t.Errorf("the note %q lacks %q", notes[i], text)
		}
	}
}
