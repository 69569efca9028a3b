package cli

import (
	"github.com/ppotui/ppotui/internal/run"
	"github.com/ppotui/ppotui/internal/settings"
)

type trainOptions struct {
	Config string `arg:"--config" placeholder:"FILE" help:"A YAML file of settings, such as an earlier run's config.yaml"`
	envArgOption
	RunDir string `arg:"--run-dir" placeholder:"DIR" help:"Where the run goes; by default a new directory under runs/"`
	launchOptions
}

func (a app) train(c command, args []string) error {
	var o trainOptions
	var file, flags settings.Layer
	err := parse(a, c, args, &o, &flags)
	if err != nil {
		return err
	}
	flags.EnvArgs = o.list()
	if o.Config != "" {
		if file, err = settings.ReadFile(o.Config); err != nil {
			return err
		}
	}
	config, err := settings.Resolve(file, flags)
	if err != nil {
		return err
	}
	return a.launch(o.launchOptions, func() (*run.Run, error) { return run.New(config, o.RunDir) })
}
