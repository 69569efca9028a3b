package remote

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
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
	const timeout = 2 * time.Second
	const retryPeriod = 10 * time.Millisecond
	deadline := time.Now().Add(timeout)
	for {
		if a, live := rundir.Elsewhere(run); live {
			return nil, elsewhere(run, a)
		}
		held, sure := rundir.Held(run)
		a, err := rundir.ReadAddress(run)
		if err == nil && (held || !sure) {
			var c *Client
			c, err = dial(a.Socket, role)
			if err == nil {
				return c, nil
			}
		}
		if !held {
			return nil, fmt.Errorf("%s %w", run, ErrNotRunning)
		}
		if !isTransient(err) || time.Now().After(deadline) {
			return nil, explain(run, a, err)
		}
		time.Sleep(retryPeriod)
	}
}

// isTransient reports whether an error is one that a trainer gives while it starts or ends.
func isTransient(err error) bool {
	causes := []error{io.EOF, syscall.ENOENT, syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.EPIPE}
	return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}

func dial(socket string, role Role) (*Client, error) {
	conn, err := net.DialTimeout("unix", socket, greetingTimeout)
	if err != nil {
		return nil, err
	}
	c := &Client{conn: conn, encoder: gob.NewEncoder(conn), waiting: map[int]chan protocol.Reply{}}
	if err := c.handshake(role); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// handshake exchanges versions, sends the role, and receives the run as it stands.
func (c *Client) handshake(role Role) error {
	reader := bufio.NewReader(c.conn)
	c.decoder = gob.NewDecoder(reader)
	_ = c.conn.SetDeadline(time.Now().Add(greetingTimeout)) // A closed socket fails the next call too.
	if err := greet(c.conn, reader); err != nil {
		return err
	}
	if err := c.encoder.Encode(role); err != nil {
		return err
	}

	_ = c.conn.SetDeadline(time.Now().Add(10 * greetingTimeout)) // It may be rebuilding a long history.
	var first response
	if err := c.decoder.Decode(&first); err != nil {
		return err
	}
	if first.Reset == nil || first.Reset.Status == nil {
		return errGarbage
	}
	_ = c.conn.SetDeadline(time.Time{})
	c.First = first.Reset
	return nil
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
		c.err = errors.New("the trainer has ended")
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET):
		c.err = ErrLost
	default:
		c.err = fmt.Errorf("the connection to the trainer broke: %w", err)
	}
	for _, reply := range c.waiting {
		reply <- protocol.Refusal(c.err)
	}
	c.waiting = nil
	if done {
		return nil
	}
	return c.err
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
