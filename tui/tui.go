// Package tui is the terminal UI. It knows a run only through events, and steers
// it only through commands.
//
// model.go is the Bubble Tea model, keys.go lists every key, and layout.go puts a frame together.
// Each page_ file draws a page, each panel_ file a box on a page, and each dialog_ file a dialog.
//
// This package is not part of ppotui's stable API, and may change.
package tui

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/colorprofile"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
)

// Update is what has changed since the screen was last told.
type Update struct {
	// Delta is for the run that [Attach] steers, and Lost says that its trainer has vanished.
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

// Options say how [Attach] shows a run.
type Options struct {
	Terminal
	ReadOnly bool
	// Compared are drawn under the run's curves.
	Compared []*history.Run
}

// Attach shows and steers a run until the user leaves, the trainer stops, or
// ctx ends. It returns the run as it last knew it.
func Attach(
	ctx context.Context, run *history.Run, updates <-chan Update, link Link, o Options,
) (*history.Run, error) {
	m := newRunModel(run, updates, link, o)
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
	m.others = runs
	return m.print(t)
}

// print prints one frame.
func (m *model) print(t Terminal) error {
	m.printed = true
	width, height := t.printedSize()
	m.resize(max(width, leastWidth), max(height, leastHeight))
	_, err := fmt.Fprintln(colorprofile.NewWriter(t.Out, os.Environ()), strings.TrimRight(m.draw(), "\n"))
	return err
}
