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

// place makes an environment in an idle worker, or else in a new one.
func place(r recipe, args map[string]string) (*Env, error) {
	for w := takeIdle(r); w != nil; w = takeIdle(r) {
		// A worker may have been killed while it waited.
		if env, err := w.host(args); !errors.Is(err, python.ErrDied) {
			return env, err
		}
	}
	w, err := startWorker(r)
	if err != nil {
		return nil, err
	}
	env, err := w.host(args)
	if errors.Is(err, python.ErrDied) {
		err = fmt.Errorf("%w before the environment was made; check that it runs in %s, or %s", err, r.interpreter, python.ChooseAnother)
	}
	return env, err
}

func takeIdle(r recipe) *worker {
	idle.Lock()
	defer idle.Unlock()
	i := slices.IndexFunc(idle.workers, func(w *worker) bool { return w.recipe == r })
	if i < 0 {
		return nil
	}
	w := idle.workers[i]
	idle.workers = slices.Delete(idle.workers, i, i+1)
	return w
}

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
