package gym

import (
	"bufio"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ppotui/ppotui/internal/python"
	"github.com/ppotui/ppotui/internal/traceback"
)

//go:embed python/*.py
var sources embed.FS

// workerModules are the modules that worker.py needs, each after those that it imports.
var workerModules = modules("spaces", "observations", "trees", "arguments", "old_api", "maker", "wrappers",
	"atari_frames", "atari_seeding", "atari", "time_limit", "random", "builder", "atari_wrappers",
	"info", "masks", "instance", "single",
	"batch_spaces", "batch_info", "batch_masks", "batch_checks", "batch",
	"zoo_maker", "zoo_builder", "zoo_state", "zoo_agent", "zoo_game", "zoo_parallel", "zoo_turns", "zoo")

func modules(names ...string) (all []python.Module) {
	for _, name := range names {
		all = append(all, python.Module{Name: "ppotui_" + name, Source: source("ppotui_" + name)})
	}
	return all
}

func source(name string) string {
	text, err := sources.ReadFile("python/" + name + ".py")
	if err != nil {
		panic(err)
	}
	return string(text)
}

// workerConfig is all that decides whether a worker can serve an environment.
type workerConfig struct {
	interpreter, prefix, id string
	// Modules are looked for in these two directories first. Either may be "".
	workingDir, moduleDir string
	timeout               time.Duration
}

func newWorkerConfig(interpreter, prefix, id, moduleDir string) (workerConfig, error) {
	path, err := python.Find(interpreter)
	if err != nil {
		return workerConfig{}, err
	}
	timeout, err := readTimeout()
	if err != nil {
		return workerConfig{}, err
	}
	workingDir, err := os.Getwd()
	if err != nil {
		return workerConfig{}, err
	}
	if fileOf(id) != "" && moduleDir != "" {
		workingDir = "" // The file's imports must be the same wherever its run is opened.
	}
	return workerConfig{
		interpreter: path, prefix: prefix, id: id, workingDir: workingDir, moduleDir: moduleDir, timeout: timeout,
	}, nil
}

// worker is a process that runs worker.py. One goroutine at a time may use it.
type worker struct {
	process *python.Process
	workerConfig
	requests, replies *os.File
	incoming          *bufio.Reader

	request []byte
	reply   reply
	// ticksLeft is how much longer the present request may take.
	ticksLeft int
	// broken is why the process is gone, if it is.
	broken error

	// open counts the open environments, and made all that there have been.
	open, made int
	// queue holds the environments whose steps have yet to be sent, and actions the
	// body of that request.
	queue   []*Env
	actions []byte
	names   statNames
}

func startWorker(config workerConfig) (*worker, error) {
	requestsReader, requests, requestsErr := os.Pipe()
	replies, repliesWriter, repliesErr := os.Pipe()
	defer python.ClosePipes(requestsReader, repliesWriter)
	if err := errors.Join(requestsErr, repliesErr); err != nil {
		python.ClosePipes(requests, replies)
		return nil, err
	}
	directory, _ := filepath.Split(fileOf(config.id))
	process, err := python.Start(config.interpreter, python.Program{
		Source:  source("worker"),
		Modules: workerModules,
		Needs:   Package,
		Args:    []string{config.id, config.workingDir},
		Stdin:   strings.NewReader(config.moduleDir),
		Label:   config.prefix + strings.TrimPrefix(config.id, directory),
		Files:   []*os.File{requestsReader, repliesWriter},
	})
	if err != nil {
		python.ClosePipes(requests, replies)
		return nil, err
	}
	w := &worker{process: process, workerConfig: config, requests: requests, replies: replies, names: statNames{}}
	w.incoming = bufio.NewReaderSize(w, 64<<10)
	w.setNextTick()
	return w, nil
}

// call makes one round trip. The data that it returns are valid until the next.
// There may be some even with an error.
func (w *worker) call(op operation, body []byte) ([]byte, error) {
	if w.broken != nil {
		return nil, w.broken
	}
	w.ticksLeft = op.timeouts() * ticksPerTimeout
	w.request = appendRequest(w.request[:0], op, body)
	err := w.send(w.request)
	if err == nil {
		err = w.reply.read(w.incoming)
	}
	if err != nil {
		w.broken = w.abandon(op, err)
		return nil, w.broken
	}
	return w.reply.data, w.reply.failure
}

// abandon stops a worker whose round trip has failed, and returns the error for the user.
func (w *worker) abandon(op operation, cause error) error {
	defer w.stop()
	switch {
	case errors.Is(cause, errTimedOut):
		where := w.process.StopHung()
		waited := time.Duration(op.timeouts()) * w.timeout
		err := fmt.Errorf("the Python process hung: %v got no answer in %v; if that is too soon, raise %s",
			op, waited, timeoutVariable)
		return traceback.Attach(err, where)
	case errors.Is(cause, errGarbled):
		w.process.Kill()
		return cause
	default:
		w.process.Stop()
		return w.process.ExitError()
	}
}

// stop ends the process, and waits until it is gone.
func (w *worker) stop() {
	python.ClosePipes(w.requests, w.replies)
	w.process.Stop()
}
