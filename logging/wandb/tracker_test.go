package wandb

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
)

// recorder stands in for Python, as a shell script whose $4 is the run directory.
const recorder = `echo chatter; echo grumbling >&2; ` +
	`echo 'ppotui-report {"id": "abc", "offline": "a b"}'; cat >"$4/input"`

var ample = timeouts{input: time.Minute, silent: time.Minute, end: time.Minute}

type harness struct {
	*Tracker
	t     *testing.T
	dir   string
	notes *protocol.Queue
}

// begin tracks a trainer that has just started. No script means no Python.
func begin(t *testing.T, dir, script string, p timeouts, fresh bool) *harness {
	t.Helper()
	python := filepath.Join(t.TempDir(), "python")
	if script != "" {
		testenv.Must(t, os.WriteFile(python, []byte("#!/bin/sh\n"+script), 0o777))
	}
	hub := new(protocol.Hub)
	h := &harness{t: t, dir: dir, notes: hub.Subscribe(1e6)}
	h.Tracker = start(hub, Options{RunDir: dir, Python: python}, p)
	hub.Publish(&protocol.Started{Fresh: fresh, Settings: testenv.Config(t, "wandb-project=p wandb-entity=e")})
	return h
}

func (h *harness) update(step int64) {
	h.hub.Publish(&protocol.Update{Step: step, Metrics: protocol.Metrics{{Tag: "x", Value: math.NaN()}}})
}

// said returns the notes of a kind since the last call.
func (h *harness) said(kind protocol.NoteKind) (texts []string) {
	events, _ := h.notes.Take()
	for _, event := range events {
		if note, ok := event.(*protocol.Note); ok && note.Kind == kind {
			texts = append(texts, note.Text)
		}
	}
	return texts
}

func (h *harness) read(name string) string {
	h.t.Helper()
	data, err := os.ReadFile(filepath.Join(h.dir, name))
	testenv.Must(h.t, err)
	return strings.TrimSpace(string(data))
}

// identity returns the first message that a script has recorded.
func (h *harness) identity() *identity {
	h.t.Helper()
	var first message
	testenv.Must(h.t, json.NewDecoder(strings.NewReader(h.read("input"))).Decode(&first))
	return first.Identity
}

func TestEventsBecomeMessages(t *testing.T) {
	h, timeline := begin(t, t.TempDir(), recorder, ample, true), testenv.Timeline(t)
	changes, err := timeline.Edit(128, settings.Assignment{Name: "gamma", Value: "0.5"})
	testenv.Must(t, err)
	score := protocol.Metrics{{Tag: "eval/x", Value: 2}}
	spreads := []protocol.Histogram{
		{Tag: "h", Min: 1, Max: 3, Counts: []float64{4, 5}},
		protocol.NewHistogram("empty", []float64{}),
	}
	h.update(128)
	for _, event := range []protocol.Event{
		&protocol.Note{Kind: protocol.NoteEval, Step: 64, Metrics: score, Histograms: spreads},
		&protocol.Note{Kind: protocol.NoteEval, Step: 0, Metrics: score, Path: "an older checkpoint"},
		&protocol.Note{Kind: protocol.NoteVideo, Step: 64, Path: filepath.Join(h.dir, "videos", "step-64.gif")},
		&protocol.Note{Kind: protocol.NoteEdit, Step: 128, Changes: changes},
		&protocol.Status{Step: 128, Timeline: *timeline},
		&protocol.Status{Step: 128, Timeline: *timeline},
	} {
		h.hub.Publish(event)
	}
	h.End(128, errors.New("the run failed"))

	config, err := json.Marshal(timeline.Now)
	testenv.Must(t, err)
	want := []string{
		fmt.Sprintf(`{"identity":{"new_id":%q,"name":%q,"group":%[2]q,"project":"p","entity":"e"}}`,
			h.identity().NewID, filepath.Base(h.dir)),
		`{"row":{"step":128,"metrics":{"x":null}}}`,
		`{"row":{"step":64,"metrics":{"eval/x":2},"histograms":[{"tag":"h","min":1,"max":3,"counts":[4,5]}]}}`,
		`{"row":{"step":64,"video":"videos/step-64.gif"}}`,
		`{"row":{"step":128,"metrics":{"hyper/gamma":0.5}}}`,
		`{"config":` + string(config) + `}`,
		`{"exit_code":1}`,
	}
	got := strings.Split(h.read("input"), "\n")
	if !strings.Contains(got[1], `"hyper/gamma":0.99`) || !slices.Equal(slices.Delete(slices.Clone(got), 1, 2), want) {
		t.Errorf("got\n%s\nwant the live settings second, among\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	if said := h.said(protocol.NoteInfo); len(said) != 1 || !strings.HasSuffix(said[0], "wandb sync 'a b'") {
		t.Errorf("it said %q", said)
	}
	if log := h.read(logFile); log != "chatter\ngrumbling" {
		t.Errorf("the log holds %q", log)
	}
}

func TestOnlyAnOnlineRunIsContinued(t *testing.T) {
	dir := t.TempDir()
	var newIDs []string
	for i, trainer := range []struct {
		fresh bool
		// mayContinue is the id that wandb is offered, and opens is its report.
		mayContinue, opens string
	}{
		{false, "", `{"id": "a", "url": "u"}`},
		{false, "a", `{"id": "a", "url": "u"}`},
		{false, "a", `{"id": "b", "offline": "d"}`},
		{false, "", `{"id": "c", "offline": "d"}`},
		{false, "", `{"id": "d", "url": "u"}`},
		{false, "d", `{"error": "no network"}`},
		{false, "d", `{"id": "d", "url": "u"}`},
		{true, "", `{"error": "no network"}`},
		{false, "", `{"id": "e", "url": "u"}`},
	} {
		h := begin(t, dir, `echo 'ppotui-report `+trainer.opens+`'; cat >"$4/input"`, ample, trainer.fresh)
		h.update(64)
		h.End(64, nil)
		ids := h.identity()
		if ids.OnlineID != trainer.mayContinue || !validID.MatchString(ids.NewID) || slices.Contains(newIDs, ids.NewID) {
			t.Errorf("trainer %d was offered %+v, after the new ids %q", i, ids, newIDs)
		}
		newIDs = append(newIDs, ids.NewID)
	}
}

func TestAnOfflineLogIsKnownByItsDirectory(t *testing.T) {
	dir, elsewhere := filepath.Join(t.TempDir(), "a[b"), t.TempDir()
	t.Setenv("WANDB_DIR", elsewhere)
	testenv.Must(t, os.MkdirAll(filepath.Join(dir, "wandb/offline-run-20260101_120000-here"), 0o777))
	testenv.Must(t, os.MkdirAll(filepath.Join(dir, "wandb/run-20260101_120000-online"), 0o777))
	testenv.Must(t, os.MkdirAll(filepath.Join(elsewhere, "wandb/offline-run-20260101_120000-there"), 0o777))
	for stored, want := range map[string]string{"here": "", "there": "", "online": "online"} {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, idFile), []byte(stored+"\n"), 0o666))
		ids, err := identify(dir, false, new(protocol.Started))
		testenv.Must(t, err)
		if ids.OnlineID != want {
			t.Errorf("with %s stored, wandb may continue %q", stored, ids.OnlineID)
		}
	}
}

func TestARunInASweepIsNamedForItsCombination(t *testing.T) {
	ids, err := identify(filepath.Join(t.TempDir(), "rates", "lr-0.1", "seed-2"), true, new(protocol.Started))
	testenv.Must(t, err)
	if ids.Name != "lr-0.1/seed-2" || ids.Group != "rates" {
		t.Errorf("got %+v", ids)
	}
}

func TestATrainerThatOnlyLooksStartsNothing(t *testing.T) {
	h := begin(t, t.TempDir(), recorder, ample, false)
	h.End(0, nil)
	if files, _ := os.ReadDir(h.dir); len(files) > 0 || len(h.said(protocol.NoteWarning)) > 0 {
		t.Errorf("it warned, or wrote %v", files)
	}
}

func TestEachFailureGivesOneWarning(t *testing.T) {
	const brief = 100 * time.Millisecond
	for _, tt := range []struct {
		script   string
		timeouts timeouts
		want     string
	}{
		{"", ample, "is not found"},
		{"printf 'has no wandb' >&3; exit 86", ample, "has no wandb, or choose another Python"},
		{`echo 'ppotui-report {"error": "No API key"}'; exit 1`, ample, ": No API key"},
		{"read line; kill -s SEGV $$", ample, "died (signal: segmentation fault"},
		{"exit 0", ample, "ended before the run did"},
		{"sleep 600", timeouts{brief, time.Minute, time.Minute}, "has taken nothing"},
	} {
		h := begin(t, t.TempDir(), tt.script, tt.timeouts, true)
		for step := range int64(5000) { // more than a pipe holds
			h.update(step)
		}
		if !h.await(time.Minute) {
			t.Errorf("%q is not noticed while the run trains", tt.script)
		}
		h.End(5000, nil)
		if said := h.said(protocol.NoteWarning); len(said) != 1 || !strings.Contains(said[0], tt.want) {
			t.Errorf("%q gives %q, want one with %q", tt.script, said, tt.want)
		}
	}
}

func TestTheEndKillsWhatDoesNotFinish(t *testing.T) {
	dir := t.TempDir()
	// The child holds the pipe open, so the read ends only when it is gone.
	held := filepath.Join(dir, "held")
	testenv.Must(t, syscall.Mkfifo(held, 0o666))
	h := begin(t, dir, `sleep 600 >"$4/held" & wait`, timeouts{time.Minute, time.Millisecond, time.Millisecond}, true)
	child, err := os.Open(held)
	testenv.Must(t, err)
	defer child.Close()

	h.End(0, nil)
	if said := h.said(protocol.NoteWarning); len(said) != 1 || !strings.Contains(said[0], "did not finish") {
		t.Errorf("it warned %q", said)
	}
	start := time.Now()
	if _, err := child.Read(make([]byte, 1)); !errors.Is(err, io.EOF) || time.Since(start) > time.Minute {
		t.Errorf("the child lived on: %v", err)
	}
}

func TestASlowWandBLosesEventsAndSaysHowMany(t *testing.T) {
	const published = 3 * queueLimit
	h := begin(t, t.TempDir(), `until [ -e "$4/go" ]; do sleep 0.05; done; `+recorder, ample, true)
	for step := range int64(published) {
		h.update(step)
	}
	testenv.Must(t, os.WriteFile(filepath.Join(h.dir, "go"), nil, 0o666))
	h.End(published, nil)
	lost := published - strings.Count(h.read("input"), `"x"`)
	said := h.said(protocol.NoteWarning)
	if len(said) != 1 || !strings.Contains(said[0], "lacks "+strconv.Itoa(lost)+" events") {
		t.Errorf("%d are lost, and it warned %q", lost, said)
	}
}
