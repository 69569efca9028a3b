package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/session"
)

// action is something that ctl does.
type action struct{ name, operands, about string }

func actions() []action {
	const setAbout = "Edit live settings or reward weights, all or none; " +
		"a higher total-timesteps extends a run, a finished one too"
	return []action{
		{statusAction, "", "Print the state, the settings and the metrics as JSON"},
		{string(protocol.Pause), "", "Pause at the end of the present update"},
		{string(protocol.Continue), "", "Go on"},
		{string(protocol.Step), "", "Run one update, and pause"},
		{string(protocol.Set), "KEY=VALUE...", setAbout},
		{string(session.SuggestedFix), "", "Apply the edit that the health check suggests"},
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
best or branch-1. The directory of a sweep or a tuning takes status and stop.
`
}

const statusAction = "status"

type ctlOptions struct {
	Run    string   `arg:"positional,required" placeholder:"RUN"`
	Action string   `arg:"positional,required" placeholder:"ACTION"`
	Args   []string `arg:"positional"`
	envArgOption
}

func (ctlOptions) help() flagHelp {
	return flagHelp{envArgFlag: "With set, a reward weight as it is given to a new run, such as reward_slip=-0.2"}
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
	if study, found := supervisor.Locate(o.Run); found {
		return a.ctlStudy(study, o.Action)
	}
	dir, err := session.Locate(o.Run)
	if err != nil {
		return err
	}
	if o.Action == statusAction {
		return a.printStatus(dir)
	}
	text, err := session.Do(dir, command, trainerArgs())
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(a.stdout, format.ASCII(format.Printable(text)))
	return err
}

// ctlStudy does an action to a sweep or a tuning.
func (a app) ctlStudy(dir, action string) error {
	if action != statusAction && action != string(protocol.Stop) {
		return usage.Errorf("%s has many runs, and takes only status and stop; for %s, name one of them", dir, action)
	}
	wasLive := supervisor.IsLive(dir)
	if action == string(protocol.Stop) {
		if err := supervisor.Stop(context.Background(), dir); err != nil {
			return err
		}
	}
	s, err := observeStudy(dir)
	if err != nil {
		return err
	}
	if action == statusAction {
		return a.printJSON(s.statusObject())
	}
	summary := s.summary()
	text := fmt.Sprintf("%s, at %s", summary.state, summary.progress)
	if !wasLive {
		text = "already " + text
	}
	_, err = fmt.Fprintln(a.stdout, text)
	return err
}

func (o *ctlOptions) command() (protocol.Command, error) {
	command := protocol.Command{Op: protocol.Op(o.Action)}
	var all []string
	for _, a := range actions() {
		all = append(all, a.name)
	}
	takesCheckpoint := command.Op == protocol.Rollback || command.Op == protocol.Evaluate

	var err error
	switch {
	case !slices.Contains(all, o.Action):
		hint := usage.Hint(o.Action, all, "after the run comes one of "+strings.Join(all, ", "))
		err = usage.Errorf("unknown action %s; %s", literal.Quote(o.Action), hint)
	case command.Op == protocol.Set:
		command.Assignments, err = o.edits()
	case len(o.EnvArgs) > 0:
		err = usage.Errorf("%s does not take --%s", o.Action, envArgFlag)
	case command.Op == protocol.Rollback && len(o.Args) == 0:
		err = usage.Errorf("rollback needs a checkpoint: a path, a step, or a name such as best")
	case takesCheckpoint && len(o.Args) == 1:
		command.Path, err = checkpointForTrainer(o.Args[0])
	case len(o.Args) > 0:
		err = usage.Errorf("%s does not take %s", o.Action, literal.Quote(o.Args[len(o.Args)-1]))
	}
	return command, err
}

func (o *ctlOptions) edits() (edits []settings.Assignment, err error) {
	if len(o.Args)+len(o.EnvArgs) == 0 {
		return nil, usage.Errorf("set needs KEY=VALUE, such as learning-rate=1e-4")
	}
	for _, arg := range o.Args {
		edit, err := settings.ParseAssignment(arg)
		if err != nil {
			return nil, err
		}
		edits = append(edits, edit)
	}
	for _, arg := range o.EnvArgs {
		if !settings.IsRewardWeight(arg.Key) {
			return nil, usage.Errorf("env-arg %s cannot change while a run trains; only reward weights can",
				literal.Quote(arg.Key))
		}
		edits = append(edits, settings.Assignment{Name: arg.Key, Value: arg.Value})
	}
	return edits, nil
}

// checkpointForTrainer makes a file's path absolute, since the trainer has another working
// directory. A step or a name stays as it is.
func checkpointForTrainer(typed string) (string, error) {
	if stat, err := os.Stat(typed); err == nil && !stat.IsDir() {
		return filepath.Abs(typed)
	}
	return typed, nil
}
