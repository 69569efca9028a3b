package remote

import (
	"bufio"
	"context"
	"encoding/gob"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/rundir"
)

const (
	// sendPeriod is how often a viewer gets what is new.
	sendPeriod = 200 * time.Millisecond
	// shortPeriod takes its place until the first response is sent, and once the server is closing.
	shortPeriod = 2 * time.Millisecond
	// closeTimeout is how long a client has to take the last events.
	closeTimeout = time.Second
)

// Trainer is the run that a server offers.
type Trainer interface {
	// Do carries out a command, and returns once its events are published.
	Do(context.Context, protocol.Command) protocol.Reply
	// Play shows episodes of the present policy to one viewer, until the context ends.
	Play(ctx context.Context, joystick *protocol.Joystick, show func(*protocol.Frame))
}

// Server serves one run to its clients. One that is slow or frozen costs a
// bounded queue, and gets the history afresh when it wakes.
type Server struct {
	run      *rundir.Dir
	trainer  Trainer
	feed     *history.Feed
	listener net.Listener
	closing  chan struct{}
	serving  sync.WaitGroup

	mu       sync.Mutex
	clients  int
	refusing bool // new clients
}

// Serve starts to serve a run directory.
func Serve(run *rundir.Dir, trainer Trainer, feed *history.Feed) (*Server, error) {
	listener, err := listen(run)
	if err != nil {
		return nil, err
	}
	s := &Server{run: run, trainer: trainer, feed: feed, listener: listener, closing: make(chan struct{})}
	s.serving.Go(s.accept)
	return s, nil
}

func (s *Server) accept() {
	for {
		conn, err := s.listener.Accept()
		if err == nil {
			s.serving.Go(func() { s.serve(conn) })
			continue
		}
		select {
		case <-s.closing:
			return
		case <-time.After(sendPeriod): // The process may be out of descriptors.
		}
	}
}

// StopAcceptingIf turns all new clients away if there are none now and idle agrees.
// It reports whether they are being turned away.
func (s *Server) StopAcceptingIf(idle func() bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.refusing && s.clients == 0 {
		s.refusing = idle()
	}
	return s.refusing
}

// AcceptAgain undoes [Server.StopAcceptingIf], for a trainer that is slow to end.
func (s *Server) AcceptAgain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusing = false
}

// addClient counts a connection, and reports whether it may be served.
func (s *Server) addClient() (accepted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients++
	return !s.refusing
}

func (s *Server) removeClient() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients--
}

// Close gives the clients the last events, and removes the socket.
func (s *Server) Close() {
	close(s.closing)
	_ = s.listener.Close() // Nothing is buffered in it.
	s.serving.Wait()
	unlisten(s.run, s.listener)
}

// peer is the server's side of one connection.
type peer struct {
	*Server
	Role
	replies chan response
	frames  chan *protocol.Frame
	// unanswered counts the commands under way.
	unanswered  atomic.Int32
	stopPlaying context.CancelFunc
	joystick    protocol.Joystick
}

func (s *Server) serve(conn net.Conn) {
	defer conn.Close()
	accepted := s.addClient()
	defer s.removeClient()
	if !accepted {
		return
	}
	ctx, hangUp := context.WithCancel(context.Background())
	defer hangUp()

	p := &peer{Server: s, replies: make(chan response), frames: make(chan *protocol.Frame, 1), stopPlaying: func() {}}
	reader := bufio.NewReader(conn)
	decoder := gob.NewDecoder(reader)
	_ = conn.SetDeadline(time.Now().Add(greetingTimeout)) // A closed socket fails the next call too.
	if err := greet(conn, reader); err != nil {
		return
	}
	if err := decoder.Decode(&p.Role); err != nil {
		return
	}
	_ = conn.SetDeadline(time.Time{})

	go func() {
		defer hangUp()
		p.receive(ctx, decoder)
	}()
	go func() {
		select {
		case <-s.closing:
			_ = conn.SetWriteDeadline(time.Now().Add(closeTimeout))
		case <-ctx.Done():
		}
	}()
	p.send(ctx, gob.NewEncoder(conn))
}

func (p *peer) receive(ctx context.Context, decoder *gob.Decoder) {
	for {
		var r request
		if err := decoder.Decode(&r); err != nil {
			return
		}
		switch {
		case r.Command.SwitchesPlayback():
			p.switchPlayback(ctx, r.Command)
		case !r.Command.Steers():
			p.joystick.Take(r.Command)
		}
		p.unanswered.Add(1)
		go func() {
			defer p.unanswered.Add(-1)
			select {
			case p.replies <- response{ID: r.ID, Reply: p.do(ctx, r.Command)}:
			case <-ctx.Done():
			}
		}()
	}
}

func (p *peer) do(ctx context.Context, command protocol.Command) protocol.Reply {
	switch {
	case !command.Steers():
		return protocol.Reply{}
	case p.ReadOnly:
		return protocol.Refusal(protocol.ErrReadOnly)
	}
	return p.trainer.Do(context.WithoutCancel(ctx), command) // A command outlives its client.
}

func (p *peer) switchPlayback(ctx context.Context, command protocol.Command) {
	p.stopPlaying()
	p.joystick.Take(command)
	if command.Op != protocol.Play {
		return
	}
	ctx, p.stopPlaying = context.WithCancel(ctx)
	go p.trainer.Play(ctx, &p.joystick, func(frame *protocol.Frame) {
		select {
		case p.frames <- frame:
		default: // The client is behind.
		}
	})
}

// send writes until the client goes, or until the server has closed and every command has its reply.
func (p *peer) send(ctx context.Context, encoder *gob.Encoder) {
	viewer := p.feed.Subscribe(p.Watch)
	defer viewer.Close()
	ticker := time.NewTicker(shortPeriod)
	defer ticker.Stop()

	closing := p.closing // nil once the server has closed
	var r response
	isLast := false
	for {
		delta := viewer.Next()
		r.Delta = history.Delta{Reset: delta.Reset, Events: append(delta.Events, r.Events...)}
		if r.Reset != nil || len(r.Events) > 0 || r.ID != 0 {
			if err := encoder.Encode(r); err != nil {
				return
			}
		}
		if isLast {
			return
		}

		if r.Reset != nil && closing != nil {
			ticker.Reset(sendPeriod)
		}
		r = response{}
		select {
		case r = <-p.replies:
		case frame := <-p.frames:
			r.Events = []protocol.Event{frame}
		case <-ticker.C:
		case <-closing:
			closing = nil
			ticker.Reset(shortPeriod)
		case <-ctx.Done():
			return
		}
		isLast = closing == nil && p.unanswered.Load() == 0
	}
}
