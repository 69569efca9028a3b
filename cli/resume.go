package cli

import (
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/session"
)

type resumeOptions struct {
	Target  string  `arg:"positional,required" placeholder:"RUN|CHECKPOINT"`
	EnvArgs envArgs `arg:"--env-arg,separate" placeholder:"KEY=VALUE"`
	RunDir  string  `arg:"--run-dir" placeholder:"DIR"`
	launchOptions
}

func (resumeOptions) help() flagHelp {
	return flagHelp{
		"env-arg": "A new value for a credential, or for module_dir; the environment's other arguments cannot change",
		"run-dir": "Fork: go on in a new directory, and leave the run as it is",
	}
}

func (a app) resume(c command, args []string) error {
	return a.start(func(a app) (request, error) {
		var o resumeOptions
		var flags settings.Layer
		if err := parse(a, c, args, &o, &flags); err != nil {
			return request{}, err
		}
		flags.EnvArgs = o.EnvArgs.list()
		job := session.Job{Resume: o.Target, Changes: flags, RunDir: o.RunDir}
		return request{job, o.launchOptions}, nil
	})
}
