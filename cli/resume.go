package cli

import (
	"github.com/ppotui/ppotui/internal/settings"
)

type resumeOptions struct {
	Target string `arg:"positional,required" placeholder:"RUN|CHECKPOINT"`
	envArgOption
	RunDir string `arg:"--run-dir" placeholder:"DIR" help:"Fork: go on in a new directory, and leave the run as it is"`
	launchOptions
}

func (a app) resume(c command, args []string) error {
	return a.start(func(a app, launch *launchOptions) (job, error) {
		var o resumeOptions
		var flags settings.Layer
		err := parse(a, c, args, &o, &flags)
		*launch, flags.EnvArgs = o.launchOptions, o.list()
		return job{Resume: o.Target, Changes: flags, RunDir: o.RunDir}, err
	})
}
