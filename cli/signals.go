package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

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
