package remote

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"syscall"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/rundir"
)

// ErrNotRunning is the cause when no trainer holds a run.
var ErrNotRunning = errors.New("is not running")

// Client is a connection to a trainer.
type Client struct {
	// First is the run as it stood at connection.
	First *history.Run

	conn    net.Conn
	decoder *gob.Decoder

	mu      sync.Mutex
	encoder *gob.Encoder
	lastID  int
	waiting map[int]chan protocol.Reply
	err     error // why the connection ended
}

// Dial connects to a run's trainer. It waits a moment for one that is just
// starting or just ending. The caller must then call [Client.Listen].
func Dial(run string, role Role) (*Client, error) {
	const patience, pause = 2 * time.Second, 10 * time.Millisecond
	for start := time.Now(); ; time.Sleep(pause) {
		if a, live := rundir.Elsewhere(run); live {
			return nil, elsewhere(run, a)
		}
		held, sure := rundir.Held(run)
		a, err := rundir.ReadAddress(run)
		if err == nil && (held || !sure) {
			var c *Client
			if c, err = dial(a.Socket, role); err == nil {
				return c, nil
			}
		}
		if !held {
			return nil, fmt.Errorf("%s %w", run, ErrNotRunning)
		}
		passing := errors.Is(err, io.EOF) || errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED) ||
			errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
		if !passing || time.Since(start) > patience {
			return nil, explain(run, a, err)
		}
	}
}

func dial(socket string, role Role) (*Client, error) {
	conn, err := net.DialTimeout("unix", socket, greetingTimeout)
	if err != nil {
		return nil, err
	}
	reader := bufio.NewReader(conn)
	c := &Client{conn: conn, decoder: gob.NewDecoder(reader), encoder: gob.NewEncoder(conn), waiting: map[int]chan protocol.Reply{}}
	_ = conn.SetDeadline(time.Now().Add(greetingTimeout)) // A closed socket fails the next call too.
	var first response
	if err = greet(conn, reader); err == nil {
		err = c.encoder.Encode(role)
	}
	if err == nil {
		_ = conn.SetDeadline(time.Now().Add(10 * greetingTimeout)) // It may be rebuilding a long history.
		err = c.decoder.Decode(&first)
	}
	if err == nil && (first.Reset == nil || first.Reset.Status == nil) {
		err = errGarbage
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	_ = conn.SetDeadline(time.Time{})
	c.First = first.Reset
	return c, nil
}

// Listen hands each delta to receive, before any reply that follows from it,
// until the connection ends. It returns nil if the trainer said that it was done.
func (c *Client) Listen(receive func(history.Delta)) error {
	done := c.First.Done != nil
	for {
		var r response
		if err := c.decoder.Decode(&r); err != nil {
			return c.end(err, done)
		}
		done = done || r.Reset != nil && r.Reset.Done != nil
		for _, event := range r.Events {
			_, last := event.(*protocol.Done)
			done = done || last
		}
		receive(r.Delta)

		c.mu.Lock()
		if reply := c.waiting[r.ID]; reply != nil {
			reply <- r.Reply
			delete(c.waiting, r.ID)
		}
		c.mu.Unlock()
	}
}

// ErrLost is the cause when a connection ends before the trainer is done.
var ErrLost = errors.New("the trainer has crashed or been killed")

func (c *Client) end(err error, done bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case done:
		c.err, err = errors.New("the trainer has ended"), nil
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET):
		c.err, err = ErrLost, ErrLost
	default:
		err = fmt.Errorf("the connection to the trainer broke: %w", err)
		c.err = err
	}
	for _, reply := range c.waiting {
		reply <- protocol.Refusal(c.err)
	}
	c.waiting = nil
	return err
}

// Send sends a command. Its reply comes when it has been carried out.
func (c *Client) Send(command protocol.Command) <-chan protocol.Reply {
	reply := make(chan protocol.Reply, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		reply <- protocol.Refusal(c.err)
		return reply
	}
	c.lastID++
	c.waiting[c.lastID] = reply
	_ = c.encoder.Encode(request{c.lastID, command}) // Listen sees a broken connection, and answers.
	return reply
}

// Close hangs up.
func (c *Client) Close() { _ = c.conn.Close() } // All that was sent has been written.
