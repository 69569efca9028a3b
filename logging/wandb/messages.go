package wandb

import (
	"bytes"
	"encoding/json"
	"path/filepath"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
)

// message is a line of track.py's input, with one field set. The identity comes
// first, and the exit code last.
type message struct {
	Identity *identity       `json:"identity,omitempty"`
	Config   json.RawMessage `json:"config,omitempty"`
	Row      *row            `json:"row,omitempty"`
	ExitCode *int            `json:"exit_code,omitempty"`
}

// identity says which W&B run to write. Only wandb knows whether it is offline.
type identity struct {
	// OnlineID, if there is one, is the run to continue unless wandb is offline.
	// NewID is for any other case.
	OnlineID string `json:"online_id,omitempty"`
	NewID    string `json:"new_id"`
	Name     string `json:"name"`
	Group    string `json:"group"`
	Project  string `json:"project,omitempty"`
	Entity   string `json:"entity,omitempty"`
}

// row is what is logged together. Rows come in any order of step.
type row struct {
	Step       int64            `json:"step"`
	Metrics    protocol.Metrics `json:"metrics,omitempty"`
	Histograms []histogram      `json:"histograms,omitempty"`
	// Video is a path within the run directory.
	Video string `json:"video,omitempty"`
}

type histogram struct {
	Tag    string    `json:"tag"`
	Min    float64   `json:"min"`
	Max    float64   `json:"max"`
	Counts []float64 `json:"counts"`
}

func (m message) line() []byte {
	data, _ := json.Marshal(m) // Only a number that is not finite could fail, and Metrics makes those null.
	return append(data, '\n')
}

// translator turns the trainer's events into messages.
type translator struct {
	runDir  string
	pending bytes.Buffer

	// first is how this trainer began, and step is where it is now.
	first *protocol.Started
	step  int64
	// trains says that the run is new or has moved. A trainer that was started
	// only to show a run or to take a command leaves W&B alone.
	trains bool
	config []byte // as last sent
}

func (t *translator) handle(event protocol.Event) {
	switch e := event.(type) {
	case *protocol.Started:
		if t.first == nil {
			t.first = e
			t.trains = e.Fresh
		}
		t.step = e.Step
		var live protocol.Metrics
		for _, s := range e.Settings.LiveSettings() {
			live = append(live, hyper(s, &e.Settings))
		}
		t.log(e.Step, live, nil)
	case *protocol.Status:
		t.step = e.Step
		if config, err := json.Marshal(e.Timeline.Now); err == nil && !bytes.Equal(config, t.config) {
			t.config = config
			t.add(message{Config: config})
		}
	case *protocol.Update:
		t.step = e.Step
		t.trains = true
		t.log(e.Step, e.Metrics, e.Histograms)
	case *protocol.Note:
		t.note(e)
	}
}

func (t *translator) note(n *protocol.Note) {
	switch {
	case n.Kind == protocol.NoteEval && n.Path == "":
		t.log(n.Step, n.Metrics, n.Histograms)
	case n.Kind == protocol.NoteVideo:
		if video, err := filepath.Rel(t.runDir, n.Path); err == nil {
			t.add(message{Row: &row{Step: n.Step, Video: video}})
		}
	case n.Kind == protocol.NoteEdit:
		var edited protocol.Metrics
		for _, change := range n.Changes {
			var c settings.Config
			s := settings.Find(change.Name)
			if err := s.Set(&c, change.Value); err == nil {
				edited = append(edited, hyper(s, &c))
			}
		}
		t.log(n.Step, edited, nil)
	}
}

// hyper returns a setting as a metric.
func hyper(s *settings.Setting, c *settings.Config) protocol.Metric {
	return protocol.Metric{Tag: "hyper/" + s.Tag(), Value: s.Scalar(c)}
}

func (t *translator) log(step int64, metrics protocol.Metrics, histograms []protocol.Histogram) {
	r := &row{Step: step, Metrics: metrics}
	for _, h := range histograms {
		if len(h.Counts) > 0 {
			r.Histograms = append(r.Histograms, histogram{h.Tag, h.Min, h.Max, h.Counts})
		}
	}
	t.add(message{Row: r})
}

func (t *translator) add(m message) { t.pending.Write(m.line()) }
