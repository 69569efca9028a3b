package policy

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/usage"
)

// Recorder writes each step of an evaluation as a line of JSON, raw and at full
// precision, so that the episodes can be replayed elsewhere.
type Recorder struct {
	file    *os.File
	out     *bufio.Writer
	encoder *json.Encoder
	lines   []recordedStep // one for each agent
}

type recordedStep struct {
	Episode int `json:"episode"`
	T       int `json:"t"`
	// Agent is left out if there is only one.
	Agent *int      `json:"agent,omitempty"`
	Obs   []float64 `json:"obs"`
	Image []uint8   `json:"image,omitempty"`
	// Action is null for an agent that waited, which has a line only for a reward or its episode's end.
	Action     *recordedAction `json:"action"`
	Reward     float64         `json:"reward"`
	NextObs    []float64       `json:"next_obs"`
	Terminated bool            `json:"terminated"`
	Truncated  bool            `json:"truncated"`
	// Metrics holds the episode's statistics, on its last step.
	Metrics protocol.Metrics `json:"metrics,omitempty"`
	// Qpos and Qvel are from before the step.
	Qpos []float64 `json:"qpos,omitempty"`
	Qvel []float64 `json:"qvel,omitempty"`
}

// recordedAction is a number for one discrete choice, as Gymnasium takes it,
// and otherwise a list: the continuous values, and then the choices.
type recordedAction struct {
	*envs.Action
	// starts is the value of each choice's first option, or nil for zeros.
	starts []int
}

func (a recordedAction) MarshalJSON() ([]byte, error) {
	var values []float64
	for _, value := range a.Continuous {
		values = append(values, float64(value))
	}
	for i, option := range a.Discrete {
		if a.starts != nil {
			option += a.starts[i]
		}
		values = append(values, float64(option))
	}
	if len(a.Continuous) == 0 && len(a.Discrete) == 1 {
		return json.Marshal(values[0])
	}
	return json.Marshal(values)
}

// NewRecorder creates a recording. It replaces an earlier one, but no other file.
func NewRecorder(path string) (*Recorder, error) {
	if path == "-" {
		return nil, usage.Errorf("--record needs a file's name; /dev/stdout will do")
	}
	if holdsOtherData(path) {
		return nil, usage.Errorf("%s exists and is not a recording; choose another name for --record", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return nil, usage.Errorf("creating the recording: %w", err)
	}
	out := bufio.NewWriter(file)
	return &Recorder{file: file, out: out, encoder: json.NewEncoder(out)}, nil
}

// RecordTo returns a recorder that writes to w, and needs no closing.
func RecordTo(w io.Writer) *Recorder { return &Recorder{encoder: json.NewEncoder(w)} }

func holdsOtherData(path string) bool {
	const opening = `{"episode":`
	if stat, err := os.Stat(path); err != nil || !stat.Mode().IsRegular() || stat.Size() == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(opening)))) // What cannot be read does not match.
	return !bytes.Equal(start, []byte(opening))
}

// Step takes and records a step, as [EvalOptions.Step].
func (r *Recorder) Step(episode int, player *Player) error {
	if r.lines == nil {
		r.lines = make([]recordedStep, len(player.Agents))
		for i := range r.lines {
			r.lines[i].Obs = []float64{} // An observation with no vector is written as [], not as null.
			if len(r.lines) > 1 {
				r.lines[i].Agent = &i
			}
		}
	}
	for i, a := range player.Agents {
		l := &r.lines[i]
		l.Episode, l.T = episode, player.Length
		l.Obs = append(l.Obs[:0], a.Obs...)
		l.Image = append(l.Image[:0], a.Image...)
		if robot, ok := player.Env.(envs.Articulated); ok {
			qpos, qvel := robot.Joints()
			l.Qpos = append(l.Qpos[:0], qpos...)
			l.Qvel = append(l.Qvel[:0], qvel...)
		}
	}
	if err := player.Act(); err != nil {
		return err
	}
	for i, a := range player.Agents {
		if !a.Acted && (!a.Present || a.Reward == 0 && !a.Done) {
			continue
		}
		l := &r.lines[i]
		l.Action = nil
		if a.Acted {
			l.Action = &recordedAction{a.Action, Starts(player.Env, i)}
		}
		l.Reward, l.NextObs = a.Reward, a.Obs
		l.Terminated, l.Truncated = a.Terminated, a.Truncated
		l.Metrics = nil
		if a.Done {
			player.agentStats[i].Report(&l.Metrics, "env/")
		}
		if err := r.encoder.Encode(l); err != nil {
			return fmt.Errorf("recording: %w", err)
		}
	}
	return nil
}

// Close finishes the file.
func (r *Recorder) Close() error {
	if err := cmp.Or(r.out.Flush(), r.file.Close()); err != nil {
		return fmt.Errorf("recording: %w", err)
	}
	return nil
}
