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

// script is a running track.py.
type script struct {
	input *os.File
	// opened gets the one report that says where the run is.
	opened chan report
	// ended is closed when no process is left, and err is set.
	ended chan struct{}
	err   error
}

// startScript starts track.py on a run directory. Cancelling ctx kills it, with the
// cause as its error.
func startScript(ctx context.Context, interpreter, dir string) (*script, error) {
	log, err := os.OpenFile(filepath.Join(dir, logFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	inputReader, input, inputErr := os.Pipe()
	output, outputWriter, outputErr := os.Pipe()
	closeFiles := func() {
		python.ClosePipes(inputReader, input, output, outputWriter)
		_ = log.Close() // Tracking matters more than its log.
	}
	if err := cmp.Or(inputErr, outputErr); err != nil {
		closeFiles()
		return nil, err
	}

	s := &script{input: input, opened: make(chan report, 1), ended: make(chan struct{})}
	reportedErr := make(chan error)
	go func() { reportedErr <- s.readOutput(output, log) }()
	go func() {
		defer close(s.ended)
		defer closeFiles()
		err := python.Run(ctx, interpreter, python.Program{
			Source: source, Needs: "wandb", Args: []string{dir},
			Stdin: inputReader, Stdout: outputWriter, Stderr: outputWriter,
		})
		switch {
		case errors.Is(err, context.Canceled):
			err = context.Cause(ctx)
		case errors.Is(err, python.ErrDied):
			err = fmt.Errorf("%w; see %s in the run directory", err, logFile)
		}
		python.ClosePipes(outputWriter)
		_ = output.SetReadDeadline(time.Now().Add(lastLinesWait)) // An open pipe takes a deadline.
		s.err = cmp.Or(<-reportedErr, err)
	}()
	return s, nil
}

// readOutput copies the script's output to a log, apart from its reports. It returns
// the error that one of them gave.
func (s *script) readOutput(output io.Reader, log io.Writer) (failure error) {
	lines := bufio.NewReader(output)
	for {
		line, err := lines.ReadSlice('\n')
		r, isReport := parseReport(line)
		switch {
		case !isReport:
			_, _ = log.Write(line) // Tracking matters more than its log.
		case r.Error != "":
			failure = errors.New(r.Error)
		case len(s.opened) == 0:
			s.opened <- r
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return failure
		}
	}
}

func parseReport(line []byte) (r report, ok bool) {
	text, marked := bytes.CutPrefix(line, []byte(reportPrefix))
	if !marked {
		return r, false
	}
	err := json.Unmarshal(text, &r)
	return r, err == nil
}

// send writes lines, and reports false if the script has read none of them within the
// timeout. It ignores a script that has ended, which closes the ended channel.
func (s *script) send(lines []byte, timeout time.Duration) bool {
	for len(lines) > 0 {
		_ = s.input.SetWriteDeadline(time.Now().Add(timeout)) // The write fails too if the pipe is closed.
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
