package gym

import (
	"slices"
	"sync"
)

// idle holds the workers that host no environment.
var idle struct {
	sync.Mutex
	workers []*worker
}

// acquire returns an idle worker, or else a new one.
func acquire(r recipe) (*worker, error) {
	for w := takeIdle(r); w != nil; w = takeIdle(r) {
		if !w.gone() {
			return w, nil
		}
		w.stop()
	}
	return startWorker(r)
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
