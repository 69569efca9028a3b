package cli

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/settings"
)

// An environment's imports and its constructor may take minutes, and cannot be interrupted.

// tellIfSlow says what is starting, if that keeps a terminal waiting. The caller calls done when it is over.
func (a app) tellIfSlow(what string) (done func()) {
	const noticeable = 500 * time.Millisecond
	if file, isFile := a.stderr.(*os.File); !isFile || !term.IsTerminal(int(file.Fd())) {
		return func() {}
	}
	told := make(chan struct{})
	timer := time.AfterFunc(noticeable, func() {
		defer close(told)
		fmt.Fprintf(a.stderr, "%s... (Ctrl+C cancels)\n", format.Printable(what))
	})
	return func() {
		if !timer.Stop() {
			<-told // A screen may be about to take the terminal.
		}
	}
}

// loadingEnv describes the wait for the environment of some layers.
func loadingEnv(layers ...settings.Layer) string {
	return "loading " + cmp.Or(settings.NamedEnv(layers...), "the environment")
}

const startingTrainer = "starting the trainer and its environments"
