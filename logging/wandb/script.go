package wandb

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the Python source
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/ppotui/ppotui/internal/python"
)

const (
	// logFile, in the run directory, takes whatever wandb prints.
	logFile = "wandb.log"
	// reportPrefix starts the lines that track.py prints for ppotui.
	reportPrefix = "ppotui-report "
	// lastLinesWait is how long output is still read after the program has ended.
	lastLinesWait = 2 * time.Second
)

//go:embed track.py
var source string

// report is what track.py has to say: where the run is, or why it gives up.
type report struct {
	ID      string `json:"id"`
	URL     string `json:"url"`
	Offline string `json:"offline"`
	Error   string `json:"error"`
}

// session is track.py at work.
type session struct {
	input *os.File
	// places gets the one report that says where the run is.
	places chan report
	// ended is closed when no process is left, and err is set.
	ended chan struct{}
	err   error
}

// open starts the program on a run directory. Cancelling ctx kills it, with the
// cause as its error.
func open(ctx context.Context, interpreter, dir string) (*session, error) {
	log, logErr := os.OpenFile(filepath.Join(dir, logFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	inputEnd, input, inputErr := os.Pipe()
	output, outputEnd, outputErr := os.Pipe()
	release := func() {
		_ = errors.Join(log.Close(), inputEnd.Close(), input.Close(), output.Close(), outputEnd.Close()) // Any may be nil, or closed.
	}
	if err := cmp.Or(logErr, inputErr, outputErr); err != nil {
		release()
		return nil, err
	}

	s := &session{input: input, places: make(chan report, 1), ended: make(chan struct{})}
	reported := make(chan error)
	go func() { reported <- s.listen(output, log) }()
	go func() {
		defer close(s.ended)
		defer release()
		err := python.Run(ctx, interpreter, python.Program{
			Source: source, Needs: "wandb", Args: []string{dir},
			Stdin: inputEnd, Stdout: outputEnd, Stderr: outputEnd,
		})
		switch {
		case errors.Is(err, context.Canceled):
			err = context.Cause(ctx)
		case errors.Is(err, python.ErrDied):
			err = fmt.Errorf("%w; see %s in the run directory", err, logFile)
		}
		_ = errors.Join(outputEnd.Close(), output.SetReadDeadline(time.Now().Add(lastLinesWait))) // A pipe can do both.
		s.err = cmp.Or(<-reported, err)
	}()
	return s, nil
}

// listen copies the program's output to a log, apart from its reports. It returns
// the error that one of them gave.
func (s *session) listen(output io.Reader, log io.Writer) (failure error) {
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadSlice('\n')
		var r report
		switch text, marked := bytes.CutPrefix(line, []byte(reportPrefix)); {
		case !marked || json.Unmarshal(text, &r) != nil:
			_, _ = log.Write(line) // Tracking matters more than its log.
		case r.Error != "":
			failure = errors.New(r.Error)
		case len(s.places) == 0:
			s.places <- r
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return failure
		}
	}
}

// send writes lines, and reports false if the program takes none for as long as
// patience. That it has ended is for ended to tell.
func (s *session) send(lines []byte, patience time.Duration) bool {
	for len(lines) > 0 {
		_ = s.input.SetWriteDeadline(time.Now().Add(patience)) // The write fails too if the pipe is closed.
		n, err := s.input.Write(lines)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			break
		}
		if n == 0 {
			return false
		}
		lines = lines[n:]
	}
	return true
}
