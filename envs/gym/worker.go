package gym

import (
	"bufio"
	"cmp"
	_ "embed" // for the Python source
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/python"
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/internal/usage"
)

const (
	timeoutVariable = "PPOTUI_PYTHON_TIMEOUT"
	defaultTimeout  = time.Minute
	// makeTimeouts is how many timeouts making an environment may take, since
	// imports can be slow.
	makeTimeouts = 10
	// A timeout is counted in ticks of our own, so time for which the whole job
	// was suspended is only one of them.
	ticksPerTimeout = 10
)

var (
	//go:embed python/ppotui_spaces.py
	spacesSource string
	//go:embed python/ppotui_atari.py
	atariSource string
	//go:embed python/ppotui_hosted.py
	hostedSource string
	//go:embed python/worker.py
	workerSource string
)

var workerModules = []python.Module{
	{Name: "ppotui_spaces", Source: spacesSource},
	{Name: "ppotui_atari", Source: atariSource},
	{Name: "ppotui_hosted", Source: hostedSource},
}

var errSilent = errors.New("the worker is silent")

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

// recipe is all that decides whether a worker can serve an environment.
type recipe struct {
	interpreter, id string
	// Modules are looked for in these two directories first.
	workingDir, moduleDir string
	timeout               time.Duration
}

// worker is a process that runs worker.py. One goroutine at a time may use it.
type worker struct {
	process *python.Process
	recipe
	requests, replies *os.File
	incoming          *bufio.Reader

	request []byte
	reply   reply
	// ticksLeft is how much longer the present request may take.
	ticksLeft int
	// broken is why the process is gone, if it is.
	broken error

	// hosted counts the open environments, and made all that there have been.
	hosted, made int
	// queue holds the environments whose steps have yet to be sent, and moves
	// their actions.
	queue []*Env
	moves []byte
}

func startWorker(r recipe) (*worker, error) {
	requestsEnd, requests, requestsErr := os.Pipe()
	replies, repliesEnd, repliesErr := os.Pipe()
	defer python.ClosePipes(requestsEnd, repliesEnd)
	w := &worker{recipe: r, requests: requests, replies: replies}
	err := errors.Join(requestsErr, repliesErr)
	if err == nil {
		w.process, err = python.Start(r.interpreter, python.Program{
			Source:  workerSource,
			Modules: workerModules,
			Needs:   Package,
			Args:    []string{r.id, r.workingDir},
			Stdin:   strings.NewReader(r.moduleDir),
			Label:   Prefix + r.id,
			Files:   []*os.File{requestsEnd, repliesEnd},
		})
	}
	if err != nil {
		python.ClosePipes(requests, replies)
		return nil, err
	}
	w.incoming = bufio.NewReaderSize(w, 64<<10)
	w.wind()
	return w, nil
}

// call makes one round trip. The data that it returns are valid until the next.
// There may be some even with an error.
func (w *worker) call(op operation, body []byte) ([]byte, error) {
	if w.broken != nil {
		return nil, w.broken
	}
	timeouts := 1
	if op == opMake {
		timeouts = makeTimeouts
	}
	w.ticksLeft = timeouts * ticksPerTimeout
	w.request = append(le.AppendUint32(le.AppendUint32(w.request[:0], uint32(op)), uint32(len(body))), body...)
	err := w.send(w.request)
	if err == nil {
		err = w.reply.read(w.incoming)
	}
	switch {
	case err == nil:
		return w.reply.data, w.reply.failure
	case errors.Is(err, errSilent):
		where := w.process.StopHung()
		err = fmt.Errorf("the Python process hung: %v got no answer in %v; if that is too soon, raise %s", op, time.Duration(timeouts)*w.timeout, timeoutVariable)
		err = traceback.Attach(err, where)
	case errors.Is(err, errGarbled):
		w.process.Kill()
	default:
		w.process.Stop()
		err = w.process.ExitError()
	}
	w.stop()
	w.broken = err
	return nil, err
}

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

func (w *worker) tick() error {
	w.wind()
	if w.ticksLeft--; w.process.Exited() { // Some child of its may hold the pipes open.
		return python.ErrDied
	}
	if w.timeout > 0 && w.ticksLeft < 0 {
		return errSilent
	}
	return nil
}

// wind sets the next tick. Ticks go on between requests, which spares each
// request a timer.
func (w *worker) wind() {
	next := time.Now().Add(cmp.Or(w.timeout, defaultTimeout) / ticksPerTimeout)
	_, _ = w.requests.SetDeadline(next), w.replies.SetDeadline(next) // Open pipes take deadlines.
}

// stop ends the process, and waits until it is gone.
func (w *worker) stop() {
	python.ClosePipes(w.requests, w.replies)
	w.process.Stop()
}
