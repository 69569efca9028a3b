package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/run"
	"github.com/ppotui/ppotui/train/session"
	"github.com/ppotui/ppotui/tui"
)

type configOption struct {
	Config string `arg:"--config" placeholder:"FILE"`
}

func (configOption) help() flagHelp {
	return flagHelp{"config": "A YAML file of settings, such as an earlier run's config.yaml"}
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
	RunDir string `arg:"--run-dir" placeholder:"DIR"`
	launchOptions
}

func (trainOptions) help() flagHelp {
	return flagHelp{"run-dir": "Where the run goes; by default a new directory under runs/"}
}

func (a app) train(c command, args []string) error {
	return a.start(func(a app) (request, error) { return a.parseNewRun(c, args) })
}

// parseNewRun reads a new run's command line. On a screen, it asks for an environment if none is named.
func (a app) parseNewRun(c command, args []string) (request, error) {
	var o trainOptions
	var flags settings.Layer
	if err := parse(a, c, args, &o, &flags); err != nil {
		return request{}, err
	}
	flags.EnvArgs = o.EnvArgs.list()
	file, err := o.layerUnder(a, flags)
	if err != nil {
		return request{}, err
	}
	loaded := a.tellIfSlow(loadingEnv(file, flags))
	config, err := run.Resolve(file, flags)
	loaded()
	if errors.Is(err, settings.ErrNoEnv) && a.wantsScreen(&o.launchOptions) && a.onTerminal() {
		id, pickErr := tui.Pick(envChoices(), o.terminal(a))
		if id == "" {
			return request{}, cmp.Or(pickErr, errHelped)
		}
		flags.Values = append(flags.Values, settings.Assignment{Name: settings.Env, Value: id})
		config, err = run.Resolve(file, flags)
	}
	return request{session.Job{Config: config, RunDir: o.RunDir}, o.launchOptions}, err
}

// envChoices describes each environment by its spaces, if it can be made without arguments.
func envChoices() (all []tui.Choice) {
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
