package gym

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/ppotui/ppotui/internal/python"
)

// idle holds the workers that host no environment.
var idle struct {
	sync.Mutex
	workers []*worker
}

// makeInFreeWorker makes an environment in an idle worker, or else in a new one.
func makeInFreeWorker(config workerConfig, r recipe, seed uint32) (*Env, error) {
	for {
		w := takeIdle(config)
		if w == nil {
			break
		}
		env, err := w.makeEnv(r, seed)
		if !errors.Is(err, python.ErrDied) { // A worker may have been killed while it was idle.
			return env, err
		}
	}
	w, err := startWorker(config)
	if err != nil {
		return nil, err
	}
	env, err := w.makeEnv(r, seed)
	if errors.Is(err, python.ErrDied) {
		return nil, fmt.Errorf("%w before the environment was made; check that it runs in %s, or %s",
			err, config.interpreter, python.ChooseAnother)
	}
	return env, err
}

// takeIdle returns an idle worker of that config, or nil.
func takeIdle(config workerConfig) *worker {
	idle.Lock()
	defer idle.Unlock()
	i := slices.IndexFunc(idle.workers, func(w *worker) bool { return w.workerConfig == config })
	if i < 0 {
		return nil
	}
	w := idle.workers[i]
	idle.workers = slices.Delete(idle.workers, i, i+1)
	return w
}

// release keeps a worker whose environments are all closed, for the next one.
func release(w *worker) {
	if w.broken == nil {
		idle.Lock()
		defer idle.Unlock()
		idle.workers = append(idle.workers, w)
	}
}

// CloseIdle ends the processes that host no environment, and waits until they
// are gone. Without it they end when the program does.
func CloseIdle() {
	probes.Clear() // New processes will import the code as it is then.
	idle.Lock()
	workers := idle.workers
	idle.workers = nil
	idle.Unlock()
	var stopping sync.WaitGroup
	for _, w := range workers {
		stopping.Go(w.stop)
	}
	stopping.Wait()
}
