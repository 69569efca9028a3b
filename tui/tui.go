// Package tui is the terminal UI. It knows a run only through events, and steers
// it only through commands.
package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
)

// Terminal is where the UI draws.
type Terminal struct {
	In  io.Reader
	Out io.Writer
	// ASCII draws with nothing else.
	ASCII bool
}

// LocaleIsUTF8 reports whether the locale in some environment variables is.
func LocaleIsUTF8(getenv func(string) string) bool {
	locale := strings.ToLower(cmp.Or(getenv("LC_ALL"), getenv("LC_CTYPE"), getenv("LANG")))
	return strings.Contains(locale, "utf-8") || strings.Contains(locale, "utf8")
}

// Update is news for the screen.
type Update struct {
	// Delta is for the run in the cockpit, and Lost says that its trainer has vanished.
	history.Delta
	Lost error
	// Watched, if not nil, replaces the runs being watched, and Problems says
	// what could not be read of them.
	Watched  []*history.Run
	Problems []string
	// Sweep, if not nil, replaces the sweep being shown.
	Sweep *Sweep
}

// Link reaches a run.
type Link interface {
	// Send passes on a command. The reply comes when it has been carried out.
	Send(protocol.Command) <-chan protocol.Reply
	Checkpoints() []protocol.SavedCheckpoint
}

// Options say how the cockpit shows a run.
type Options struct {
	Terminal
	ReadOnly bool
	// Compared are drawn under the run's curves.
	Compared []*history.Run
}

// Cockpit shows and steers a run until the user leaves, the trainer stops, or
// ctx ends. It returns the run as it last knew it.
func Cockpit(ctx context.Context, run *history.Run, updates <-chan Update, link Link, o Options) (*history.Run, error) {
	m := newCockpit(run, updates, link, o)
	err := m.pacer.meter(o.Terminal).run(ctx, m)
	return m.run, cmp.Or(m.lost, err)
}

// Watch shows runs that it cannot steer, until the user leaves or ctx ends.
func Watch(ctx context.Context, updates <-chan Update, t Terminal) error {
	m := newModel(updates, t.ASCII)
	return m.pacer.meter(t).run(ctx, m)
}

// PrintFrame prints what [Watch] would show first.
func PrintFrame(runs []*history.Run, t Terminal) error {
	m := newModel(nil, t.ASCII)
	m.others, m.still = runs, true
	size := func(variable string, fallback int) int {
		n, _ := strconv.Atoi(os.Getenv(variable)) // Anything else is 0.
		return cmp.Or(max(n, 0), fallback)
	}
	width, height := size("COLUMNS", 120), size("LINES", 40)
	if file, ok := t.Out.(*os.File); ok {
		if w, h, err := term.GetSize(int(file.Fd())); err == nil && w > 0 {
			width, height = w, h-1 // The prompt needs a line.
		}
	}
	m.resize(max(width, leastWidth), max(height, leastHeight))
	_, err := fmt.Fprintln(colorprofile.NewWriter(t.Out, os.Environ()), strings.TrimRight(m.draw(), "\n"))
	return err
}

// awaitHangUp returns when a terminal has died, which sends no SIGHUP unless it
// is the process's controlling one, or when ctx ends.
func awaitHangUp(ctx context.Context, fd int32) {
	const patience = 1000 // milliseconds
	for watched := []unix.PollFd{{Fd: fd}}; ctx.Err() == nil && watched[0].Revents&unix.POLLHUP == 0; {
		if n, _ := unix.Poll(watched, patience); n != 0 { // It was interrupted, or cannot watch this file.
			time.Sleep(100 * time.Millisecond)
		}
	}
}

func (t Terminal) run(ctx context.Context, m tea.Model) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if file, ok := t.In.(*os.File); ok {
		go func(fd int32) {
			defer cancel()
			awaitHangUp(ctx, fd)
		}(int32(file.Fd()))
	}
	_, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(t.In), tea.WithOutput(t.Out), tea.WithoutSignalHandler()).Run()
	if err != nil && (ctx.Err() == nil || errors.Is(err, tea.ErrProgramPanic)) {
		return fmt.Errorf("the screen failed: %w", err)
	}
	return nil
}
