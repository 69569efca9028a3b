package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/term"

	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/logging"
	"github.com/ppotui/ppotui/internal/run"
	"github.com/ppotui/ppotui/internal/usage"
)

// ui is the value of --ui.
type ui string

const (
	autoUI  ui = "auto"
	tuiUI   ui = "tui"
	plainUI ui = "plain"
	jsonUI  ui = "json"
)

func (u *ui) UnmarshalText(text []byte) error {
	known := []string{string(autoUI), string(tuiUI), string(plainUI), string(jsonUI)}
	if !slices.Contains(known, string(text)) {
		return fmt.Errorf("%s is not known; %s", literal.Quote(string(text)), usage.Hint(string(text), known, "choose auto, tui, plain or json"))
	}
	*u = ui(text)
	return nil
}

// launchOptions are the flags of every command that starts a trainer.
type launchOptions struct {
	UI     ui   `arg:"--ui" placeholder:"MODE" help:"auto, tui, plain (lines of text) or json (an object a line); auto is tui on a terminal and plain elsewhere"`
	Paused bool `arg:"--paused" help:"Start paused"`
}

func isTerminal[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// launch opens a run and trains it.
func (a app) launch(o launchOptions, open func() (*run.Run, error)) error {
	ctx, stop := stopOnSignals()
	defer stop()
	r, err := open()
	if err != nil {
		return err
	}
	defer r.Close()

	var sink logging.Sink = logging.NewPlain(a.stdout, a.stderr, stop)
	if o.UI == jsonUI {
		sink = logging.NewJSON(a.stdout, a.stderr, stop)
	}
	output := logging.StartPump(&r.Hub, sink)
	_, err = r.Train(ctx, run.Mode{Paused: o.Paused})
	return cmp.Or(err, output.Close(math.MaxInt64))
}

// stopOnSignals returns a context that SIGINT, SIGTERM or SIGHUP cancels. A
// further SIGINT then ends the process at once, as it usually does.
func stopOnSignals() (context.Context, context.CancelFunc) {
	stopping := []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup has asked otherwise.
		stopping = append(stopping, syscall.SIGHUP)
	}
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, stopping...)
	signal.Ignore(syscall.SIGPIPE) // A write to a closed pipe then fails, and the run is saved.
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		select {
		case <-signals:
			cancel()
		case <-ctx.Done():
		}
		signal.Reset(syscall.SIGINT)
	}()
	return ctx, cancel
}
