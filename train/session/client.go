package session

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/remote"
	"github.com/ppotui/ppotui/train/run"
)

// Options say what a client wants of a run.
type Options struct {
	remote.Role
	// OnChange, unless it is nil, gets each change to the run. It may be called from any goroutine.
	OnChange func(history.Delta)
	// OnLost, unless it is nil, gets the reason when the trainer vanishes.
	OnLost func(error)
	// TrainerArgs is the command line of any trainer that the client starts. See [Detach].
	TrainerArgs []string
}

// Client follows and steers one run. While the run has a trainer, it goes through the
// socket. Otherwise it reads the files, so that looking leaves no trace, and starts a
// trainer only for a command that needs one. A run on another host it can only read.
type Client struct {
	options Options
	// dir is the run's directory, which changes if the run is renamed.
	dir atomic.Pointer[string]

	mu   sync.Mutex
	conn *remote.Client // nil without a trainer
	// playing says that the viewer wants frames of the policy.
	playing bool
	// joystick drives this process's own playback, and is passed on to a trainer that takes that over.
	joystick protocol.Joystick
	// stopPlayback and stopPolling end this process's own playback, and its reading of a run on another host.
	stopPlayback, stopPolling context.CancelFunc
}

// Attach returns a client of the run in a directory, and the run as it stands.
func Attach(dir string, options Options) (*Client, *history.Run, error) {
	if options.OnChange == nil {
		options.OnChange = func(history.Delta) {}
	}
	if options.OnLost == nil {
		options.OnLost = func(error) {}
	}
	c := &Client{options: options, stopPlayback: func() {}, stopPolling: func() {}}
	c.dir.Store(&dir)
	first, err := c.connect()
	if err != nil {
		return nil, nil, err
	}
	return c, first, nil
}

func (c *Client) connect() (*history.Run, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	conn, err := remote.Dial(c.Dir(), c.options.Role)
	switch {
	case errors.Is(err, remote.ErrNotRunning):
		return run.Inspect(c.Dir(), c.options.Watch)
	case errors.Is(err, remote.ErrElsewhere):
		return c.followOtherHost()
	case err != nil:
		return nil, err
	}
	c.listenTo(conn)
	return conn.First, nil
}

// Dir returns the run's directory, where it is now.
func (c *Client) Dir() string { return *c.dir.Load() }

// Checkpoints lists the run's checkpoints.
func (c *Client) Checkpoints() []protocol.SavedCheckpoint { return run.Checkpoints(c.Dir()) }

// listenTo makes a connection the client's, and passes on its events until it ends.
// The caller holds mu.
func (c *Client) listenTo(conn *remote.Client) {
	c.conn = conn
	firstDir := conn.First.Status.RunDir
	go func() {
		err := conn.Listen(func(delta history.Delta) {
			c.followRename(firstDir, delta)
			c.options.OnChange(delta)
		})
		c.mu.Lock()
		endedByTrainer := c.conn == conn
		if endedByTrainer {
			c.conn = nil
			c.setPlaying(c.playing)
		}
		c.mu.Unlock()
		conn.Close()
		if endedByTrainer && err != nil {
			c.options.OnLost(err)
		}
	}()
}

// followRename takes up the directory that the trainer's status names, once that has changed.
// The first one will not do, since it may be relative to the trainer's working directory.
func (c *Client) followRename(firstDir string, delta history.Delta) {
	for _, event := range delta.Events {
		if status, ok := event.(*protocol.Status); ok && status.RunDir != firstDir {
			c.dir.Store(&status.RunDir)
		}
	}
}

// Close detaches from the run, and leaves its trainer alone. It may be called again.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.setPlaying(false)
	c.stopPolling()
	if c.conn != nil {
		c.conn.Close()
		c.conn = nil
	}
}

// Send passes on a command. The reply comes when it has been carried out.
func (c *Client) Send(command protocol.Command) <-chan protocol.Reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case command.SwitchesPlayback():
		c.joystick.Take(command)
		c.setPlaying(command.Op == protocol.Play)
		return immediateReply("", nil)
	case !command.Steers():
		c.joystick.Take(command)
		if c.conn != nil {
			c.conn.Send(command)
		}
		return immediateReply("", nil)
	case c.options.ReadOnly:
		return immediateReply("", protocol.ErrReadOnly)
	case c.conn == nil:
		return c.sendWithoutTrainer(command)
	}
	return c.conn.Send(command)
}

// SendIfLive sends a command only if the client is connected to a trainer that it may
// steer. It waits for the reply, up to a timeout.
func (c *Client) SendIfLive(command protocol.Command, timeout time.Duration) {
	c.mu.Lock()
	conn := c.conn
	c.mu.Unlock()
	if conn == nil || c.options.ReadOnly {
		return
	}
	select {
	case <-conn.Send(command):
	case <-time.After(timeout):
	}
}

func immediateReply(text string, err error) <-chan protocol.Reply {
	reply := make(chan protocol.Reply, 1)
	if err != nil {
		reply <- protocol.Refusal(err)
	} else {
		reply <- protocol.Reply{Text: text}
	}
	return reply
}

// setPlaying starts or ends the frames: the trainer's, or failing that those of the
// newest checkpoint. The caller holds mu.
func (c *Client) setPlaying(on bool) {
	c.stopPlayback()
	wasOn := c.playing
	c.playing = on
	switch {
	case c.conn != nil && on:
		c.conn.Send(protocol.Command{Op: protocol.Play, Match: c.joystick.Match()})
		c.conn.Send(protocol.Command{Op: protocol.Drive, Asked: c.joystick.Asked()})
	case c.conn != nil && wasOn:
		c.conn.Send(protocol.Command{Op: protocol.StopPlaying})
	case on:
		ctx, stop := context.WithCancel(context.Background())
		c.stopPlayback = stop
		go c.playNewest(ctx)
	}
}
