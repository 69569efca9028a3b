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
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/ppotui/ppotui/tui/internal/screen"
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

// window is the terminal's size and character set, and the screen that each frame is drawn on.
type window struct {
	width, height int
	ascii         bool
	screen        *screen.Screen
}

// resize takes a size of 0, which some terminals report, for 80×24.
func (w *window) resize(width, height int) {
	const largest = 1000
	w.width = min(cmp.Or(width, 80), largest)
	w.height = min(cmp.Or(height, 24), largest)
	w.screen = screen.New(w.width, w.height, w.ascii)
}

// printedSize returns the size of a frame that is printed once.
func (t Terminal) printedSize() (width, height int) {
	if file, ok := t.Out.(*os.File); ok {
		if w, h, err := term.GetSize(int(file.Fd())); err == nil && w > 0 {
			return w, h - 1 // The prompt needs a line.
		}
	}
	return sizeVariable("COLUMNS", 120), sizeVariable("LINES", 40)
}

func sizeVariable(name string, fallback int) int {
	size, err := strconv.Atoi(os.Getenv(name))
	if err != nil || size <= 0 {
		return fallback
	}
	return size
}

// run runs a Bubble Tea program until it quits, the terminal dies or ctx ends.
func (t Terminal) run(ctx context.Context, m tea.Model) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if file, ok := t.In.(*os.File); ok {
		fd := int32(file.Fd())
		go func() {
			defer cancel()
			awaitHangUp(ctx, fd)
		}()
	}
	program := tea.NewProgram(m,
		tea.WithContext(ctx), tea.WithInput(t.In), tea.WithOutput(t.Out), tea.WithoutSignalHandler())
	_, err := program.Run()
	if err != nil && (ctx.Err() == nil || errors.Is(err, tea.ErrProgramPanic)) {
		return fmt.Errorf("the screen failed: %w", err)
	}
	return nil
}

// awaitHangUp returns when a terminal has died, which sends no SIGHUP unless it
// is the process's controlling one, or when ctx ends.
func awaitHangUp(ctx context.Context, fd int32) {
	const timeout = 1000 // milliseconds
	watched := []unix.PollFd{{Fd: fd}}
	for ctx.Err() == nil && watched[0].Revents&unix.POLLHUP == 0 {
		ready, _ := unix.Poll(watched, timeout)
		if ready != 0 { // Poll was interrupted, or cannot watch this file, and must not spin.
			time.Sleep(100 * time.Millisecond)
		}
	}
}
