package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/run"
	"github.com/ppotui/ppotui/tui"
)

type configOption struct {
	Config string `arg:"--config" placeholder:"FILE" help:"A YAML file of settings, such as an earlier run's config.yaml"`
}

// layerUnder reads the file, if there is one, for some flags to override.
func (o configOption) layerUnder(a app, flags settings.Layer) (file settings.Layer, err error) {
	if o.Config != "" {
		file, err = run.ReadConfig(o.Config)
	}
	for _, name := range file.Unschedule(flags) {
		a.warn(fmt.Sprintf("--%s overrides the edits of %s in the schedule of %s", name, name, o.Config))
	}
	return file, err
}

type trainOptions struct {
	configOption
	envArgOption
	RunDir string `arg:"--run-dir" placeholder:"DIR" help:"Where the run goes; by default a new directory under runs/"`
	launchOptions
}

func (a app) train(c command, args []string) error {
	return a.start(func(a app, o *launchOptions) (job, error) { return a.newJob(c, args, o) })
}

func (a app) newJob(c command, args []string, launch *launchOptions) (job, error) {
	var o trainOptions
	var flags settings.Layer
	err := parse(a, c, args, &o, &flags)
	if err != nil {
		return job{}, err
	}
	*launch, flags.EnvArgs = o.launchOptions, o.list()
	file, err := o.layerUnder(a, flags)
	if err != nil {
		return job{}, err
	}
	config, err := run.Resolve(file, flags)
	if errors.Is(err, settings.ErrNoEnv) && a.wantsScreen(launch) && a.onTerminal() {
		var id string
		if id, err = tui.Pick(choices(), o.terminal(a)); id == "" {
			return job{}, cmp.Or(err, errHelped)
		}
		flags.Values = append(flags.Values, settings.Assignment{Name: settings.Env, Value: id})
		config, err = run.Resolve(file, flags)
	}
	return job{Config: config, RunDir: o.RunDir}, err
}

// choices describes each environment by its spaces, if it can be made without arguments.
func choices() (all []tui.Choice) {
	for _, e := range envEntries() {
		choice := tui.Choice{ID: e.ID}
		if e.Problem == "" {
			choice.About = fmt.Sprintf("%3s observations; actions: %s", e.observations(), e.actions())
		}
		if e.Agents > 1 { // Its line would not fit with the words.
			choice.About = fmt.Sprintf("%3d agents: %s; %s", e.Agents, e.observations(), e.actions())
		}
		all = append(all, choice)
	}
	return all
}
