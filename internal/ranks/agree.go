package ranks

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/internal/usage"
)

// Agree returns nil if no rank has an error, and otherwise the same error on
// all: the lowest rank's, with its number unless they all have it. An error that
// came from Agree goes straight through, since every rank has it already.
func (g *Group) Agree(err error) error {
	if _, known := errors.AsType[agreedError](err); g == nil || known {
		return err
	}
	if g.peerFailed {
		err = nil // Any error here is only a consequence of the exchanges that were skipped.
	} else if !g.transport.Barrier(err != nil) {
		return nil
	}
	g.peerFailed = false

	all := g.Gather(encode(err))
	rank := slices.IndexFunc(all, func(text []byte) bool { return len(text) > 0 })
	if rank != g.Rank() {
		err = decode(all[rank])
	}
	if slices.ContainsFunc(all, func(text []byte) bool { return !bytes.Equal(text, all[rank]) }) {
		err = fmt.Errorf("rank %d: %w", rank, err)
	}
	return agreedError{err}
}

// agreedError marks an error that every rank has.
type agreedError struct{ error }

func (e agreedError) Unwrap() error { return e.error }

// An error travels as one of these marks, and then its text.
const (
	badInput = 'u'
	failure  = 'f'
)

func encode(err error) []byte {
	switch {
	case err == nil:
		return nil
	case usage.Is(err):
		return append([]byte{badInput}, traceback.Text(err)...)
	}
	return append([]byte{failure}, traceback.Text(err)...)
}

func decode(data []byte) error {
	message, lines := traceback.Split(string(data[1:]))
	err := traceback.Attach(remoteError(message), strings.Join(lines, "\n"))
	if data[0] == badInput {
		return usage.Errorf("%w", err)
	}
	return err
}

// remoteError is another rank's error.
type remoteError string

func (e remoteError) Error() string { return string(e) }

// Is recognises a sentinel error by its text, since only text is sent between ranks.
func (e remoteError) Is(target error) bool { return strings.Contains(string(e), target.Error()) }
