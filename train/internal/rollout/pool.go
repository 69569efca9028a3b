package rollout

import (
	"cmp"
	"sync"
)

// task is something that each worker does for its own environments.
type task int

const (
	// makeEnvs comes first. Workers do it side by side, since it may start a process.
	makeEnvs task = iota
	// wholeRollout takes all the steps of a rollout, and estimates their values.
	wholeRollout
	// oneStep takes one step's actions and observes the next, for a rollout in lockstep.
	oneStep
	// finishValues estimates the values after the last of those steps.
	finishValues
	// recomputeValues estimates all values afresh.
	recomputeValues
	// reweight does that too, and gives a lagging policy's steps their importance weights.
	reweight
	// runFrozenPolicy takes a fine-tuned run's starting policy through the rollout.
	runFrozenPolicy
)

// job is a task, with the update that it is for. turn is the step that [oneStep] observes.
type job struct {
	task   task
	update int64
	turn   int
}

// workerPool runs jobs on all workers at once. The first works on the caller's goroutine,
// and each of the others on one of its own.
type workerPool struct {
	workers []*worker
	jobs    []chan job
	errs    []error
	busy    sync.WaitGroup
}

func newWorkerPool(c *Collector, size int) *workerPool {
	pool := &workerPool{errs: make([]error, size)}
	for i := range size {
		first, end := i*len(c.envs)/size, (i+1)*len(c.envs)/size
		w := newWorker(c, c.envs[first:end])
		pool.workers = append(pool.workers, w)
		if i == 0 {
			continue
		}
		jobs := make(chan job, 1)
		pool.jobs = append(pool.jobs, jobs)
		go func() {
			for j := range jobs {
				pool.errs[i] = w.do(j)
				pool.busy.Done()
			}
		}()
	}
	return pool
}

// run has every worker do a job, and waits for all. If several fail, it returns the
// error of the first, in the workers' order.
func (p *workerPool) run(j job) error {
	p.busy.Add(len(p.jobs))
	for _, jobs := range p.jobs {
		jobs <- j
	}
	p.errs[0] = p.workers[0].do(j)
	p.busy.Wait()
	return cmp.Or(p.errs...)
}

func (p *workerPool) close() {
	for _, jobs := range p.jobs {
		close(jobs)
	}
	p.jobs = nil
}
