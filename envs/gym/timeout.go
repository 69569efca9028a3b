package gym

import (
	"cmp"
	"errors"
	"os"
	"time"

	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/python"
	"github.com/ppotui/ppotui/internal/usage"
)

const (
	timeoutVariable = "PPOTUI_PYTHON_TIMEOUT"
	defaultTimeout  = time.Minute
	// A timeout is counted in ticks, which are deadlines that the pipes have missed.
	// So however long the whole job was suspended, that is only one tick.
	ticksPerTimeout = 10
)

var errTimedOut = errors.New("the worker has timed out")

// timeouts returns how many timeouts an operation may take.
func (op operation) timeouts() int {
	if op == opMake { // Imports can be slow.
		return 10
	}
	return 1
}

// readTimeout returns how long a worker may be silent, or 0 for ever.
func readTimeout() (time.Duration, error) {
	const shortest, longest = 0.01, 1e6 // seconds
	text := os.Getenv(timeoutVariable)
	switch {
	case text == "":
		return defaultTimeout, nil
	case literal.IsOff(text) || text == "0":
		return 0, nil
	}
	seconds, err := literal.Float(text)
	if d, durationErr := time.ParseDuration(text); durationErr == nil { // 5m is not five million.
		seconds, err = d.Seconds(), nil
	}
	if err != nil || seconds < shortest || seconds > longest {
		return 0, usage.Errorf("%s is %s; give seconds, a time such as 5m, or off", timeoutVariable, literal.Quote(text))
	}
	return time.Duration(seconds * float64(time.Second)), nil
}

// send writes a request, for as long as there are ticks left.
func (w *worker) send(data []byte) error {
	for {
		n, err := w.requests.Write(data)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		if err := w.tick(); err != nil {
			return err
		}
		data = data[n:]
	}
}

// Read reads the replies, for as long as there are ticks left.
func (w *worker) Read(p []byte) (int, error) {
	for {
		n, err := w.replies.Read(p)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
		if err := w.tick(); err != nil {
			return 0, err
		}
	}
}

// tick counts a missed deadline, and returns an error if it is no use to wait longer.
func (w *worker) tick() error {
	w.setNextTick()
	w.ticksLeft--
	if w.process.Exited() { // A child of the process may hold the pipes open.
		return python.ErrDied
	}
	if w.timeout > 0 && w.ticksLeft < 0 {
		return errTimedOut
	}
	return nil
}

// setNextTick sets the pipes' deadline. Ticks go on between requests, which spares
// each request a timer.
func (w *worker) setNextTick() {
	next := time.Now().Add(cmp.Or(w.timeout, defaultTimeout) / ticksPerTimeout)
	_ = w.requests.SetDeadline(next) // Open pipes take deadlines.
	_ = w.replies.SetDeadline(next)
}
