// Package remote carries the protocol over a Unix socket, between a trainer and
// any number of clients. Nothing listens on the network.
//
// Each side first sends a line with its version. After that both send gob
// streams: a [Role] and then requests one way, responses the other.
//
// This package is not part of ppotui's stable API, and may change.
package remote

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
)

// version changes whenever the two sides could misread each other.
const version = 2

const greetingTimeout = 3 * time.Second

func init() {
	for _, event := range []protocol.Event{
		new(protocol.Started), new(protocol.Status), new(protocol.Update),
		new(protocol.Note), new(protocol.Done), new(protocol.Frame),
	} {
		gob.Register(event)
	}
}

// Role is what a client wants.
type Role struct {
	// Watch asks for the history and all events. Other clients get only the
	// status and the latest metrics.
	Watch bool
	// ReadOnly has the trainer refuse commands that steer.
	ReadOnly bool
}

type request struct {
	ID      int
	Command protocol.Command
}

// response is a delta, and then any reply to the command that caused it.
type response struct {
	history.Delta
	ID    int // 0 without a reply
	Reply protocol.Reply
}

var errGarbage = errors.New("what answers there is not ppotui")

// versionError says that the other side speaks another version.
type versionError struct{ theirs int }

func (e versionError) Error() string {
	return fmt.Sprintf("it is another version of ppotui (protocol %d, not %d)", e.theirs, version)
}

func greet(w io.Writer, r *bufio.Reader) error {
	const greeting = "ppotui protocol %d\n"
	if _, err := fmt.Fprintf(w, greeting, version); err != nil {
		return err
	}
	line, err := r.ReadSlice('\n') // The reader's buffer bounds the line.
	if len(line) == 0 {
		return err
	}
	var theirs int
	if _, err := fmt.Sscanf(string(line), greeting, &theirs); err != nil {
		return errGarbage
	}
	if theirs != version {
		return versionError{theirs}
	}
	return nil
}
