package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/history"
)

// action is something that ctl does.
type action struct{ name, operands, about string }

func actions() []action {
	return []action{
		{statusAction, "", "Print the state, the settings and the metrics as JSON"},
		{string(protocol.Pause), "", "Pause at the end of the present update"},
		{string(protocol.Continue), "", "Go on"},
		{string(protocol.Step), "", "Run one update, and pause"},
		{string(protocol.Set), "KEY=VALUE...", "Edit live settings, all or none; a higher total-timesteps extends a run, a finished one too"},
		{fixAction, "", "Apply the edit that the health check suggests"},
		{string(protocol.Checkpoint), "", "Save a checkpoint that retention leaves alone"},
		{string(protocol.Evaluate), "[CHECKPOINT]", "Evaluate the present policy, or a saved one"},
		{string(protocol.Rollback), "CHECKPOINT", "Go back, and keep the present as a branch"},
		{string(protocol.Stop), "", "Save, and end the trainer"},
	}
}

func ctlHelp() string {
	var help strings.Builder
	help.WriteString("\nActions:\n")
	for _, a := range actions() {
		writeEntry(&help, a.name+" "+a.operands, a.about, 26)
	}
	return help.String() + `
Each returns when it is done. A CHECKPOINT is a path, a step, or a name such as
best or branch-1.
`
}

const (
	statusAction = "status"
	fixAction    = "fix"
)

type ctlOptions struct {
	Run    string   `arg:"positional,required" placeholder:"RUN"`
	Action string   `arg:"positional,required" placeholder:"ACTION"`
	Args   []string `arg:"positional"`
}

func (a app) ctl(c command, args []string) error {
	var o ctlOptions
	if err := parse(a, c, args, &o, nil); err != nil {
		return err
	}
	command, err := o.command()
	if err != nil {
		return err
	}
	dir, err := locateRun(o.Run)
	if err != nil {
		return err
	}
	l := quietLink(dir)
	brief, err := l.open()
	if err != nil {
		return err
	}
	defer l.close()

	switch s := brief.Status; {
	case o.Action == statusAction:
		return json.NewEncoder(a.stdout).Encode(newStatusObject(dir, brief))
	case s.State == protocol.Crashed && command.Op != protocol.Rollback:
		return fmt.Errorf("%s is not running: its trainer crashed or was killed; `ppotui resume %s` goes on from step %s",
			dir, format.ShellPath(dir), format.Count(s.Step))
	case command.Op == protocol.Stop && brief.Done != nil:
		_, err := fmt.Fprintf(a.stdout, "already %s, at step %s\n", s.State, format.Count(s.Step))
		return err
	case o.Action == fixAction && len(s.Health) == 0:
		return usage.Errorf("the health check has nothing to suggest")
	case o.Action == fixAction:
		command = protocol.Command{Op: protocol.Set, Assignments: []settings.Assignment{s.Health[0].Fix}}
	}
	reply := <-l.Send(command)
	if reply.Failed {
		return reply.Err()
	}
	if l.close(); command.Op == protocol.Stop {
		awaitRelease(dir, time.Minute)
	}
	_, err = fmt.Fprintln(a.stdout, format.ASCII(format.Printable(reply.Text)))
	return err
}

// quietLink returns a link for a client that does not follow the run.
func quietLink(dir string) *link {
	return &link{given: dir, receive: func(history.Delta) {}, lost: func(error) {}}
}

// glance returns a run's status and latest metrics, whether or not it is live.
func glance(dir string) (*history.Run, error) {
	l := quietLink(dir)
	defer l.close()
	return l.open()
}

func (o *ctlOptions) command() (protocol.Command, error) {
	command := protocol.Command{Op: protocol.Op(o.Action)}
	var all []string
	for _, a := range actions() {
		all = append(all, a.name)
	}
	takesPath := command.Op == protocol.Rollback || command.Op == protocol.Evaluate
	switch {
	case command.Op == protocol.Set && len(o.Args) == 0:
		return command, usage.Errorf("set needs KEY=VALUE, such as learning-rate=1e-4")
	case command.Op == protocol.Set:
		for _, arg := range o.Args {
			a, err := settings.ParseAssignment(arg)
			if err != nil {
				return command, err
			}
			command.Assignments = append(command.Assignments, a)
		}
	case command.Op == protocol.Rollback && len(o.Args) == 0:
		return command, usage.Errorf("rollback needs a checkpoint: a path, a step, or a name such as best")
	case !slices.Contains(all, o.Action):
		return command, usage.Errorf("unknown action %s; %s", literal.Quote(o.Action), usage.Hint(o.Action, all, "after the run comes one of "+strings.Join(all, ", ")))
	case takesPath && len(o.Args) == 1:
		command.Path = o.Args[0]
		if stat, err := os.Stat(command.Path); err == nil && !stat.IsDir() {
			return command, absolute(&command.Path) // The trainer has another working directory.
		}
	case len(o.Args) > 0:
		return command, usage.Errorf("%s does not take %s", o.Action, literal.Quote(o.Args[len(o.Args)-1]))
	}
	return command, nil
}

func absolute(path *string) (err error) {
	*path, err = filepath.Abs(*path)
	return err
}

// statusObject is what `ctl status` and `ls --json` print of a run.
type statusObject struct {
	State protocol.State `json:"state"`
	Step  int64          `json:"step"`
	// PID is null without a trainer.
	PID      *int               `json:"pid"`
	RunDir   string             `json:"run_dir"`
	Settings settings.Config    `json:"settings"`
	Metrics  protocol.Metrics   `json:"metrics"`
	Health   []protocol.Finding `json:"health"`
	// Host is where the trainer is, if not on this host.
	Host string `json:"host,omitempty"`
	// Device is where a live run trains.
	Device string `json:"device,omitempty"`
	// Ranks is how many processes train it.
	Ranks int `json:"ranks,omitempty"`
}

func newStatusObject(dir string, run *history.Run) statusObject {
	s := run.Status
	object := statusObject{
		State: s.State, Step: s.Step, RunDir: dir, Host: s.Host, Device: s.Device, Ranks: s.Ranks, Settings: s.Settings(),
		Metrics: slices.Clone(run.Metrics), Health: append([]protocol.Finding{}, s.Health...),
	}
	if run.Done == nil {
		object.PID = &s.PID
	}
	for _, m := range s.Summary().Metrics {
		if !slices.ContainsFunc(object.Metrics, func(other protocol.Metric) bool { return other.Tag == m.Tag }) {
			object.Metrics = append(object.Metrics, m)
		}
	}
	return object
}
