package rollout

import (
	"cmp"
	"sync"

	"github.com/ppotui/ppotui/model"
)

type task int

const (
	// makeEnvs comes first. Workers do it side by side, since it may start a process.
	makeEnvs task = iota
	// collectAlone is a whole rollout, and its values.
	collectAlone
	// advance is one turn of a rollout in lockstep.
	advance
	// finishValues estimates the values that such a rollout lacks, and revalue all of them.
	finishValues
	revalue
	// adopt is revalue, and makes a lagging policy's rollout the present one's.
	adopt
	// consultFrozen has the frozen policy go through a rollout.
	consultFrozen
)

// job is a task for every worker.
type job struct {
	task   task
	update int64
	turn   int
}

// crew is the workers. The first works on the caller's goroutine, and each of
// the others on one of its own.
type crew struct {
	workers []*worker
	jobs    []chan job
	errs    []error
	busy    sync.WaitGroup
}

func newCrew(c *Collector, size int, replicas []*model.Replica) *crew {
	team := &crew{errs: make([]error, size)}
	for i := range size {
		own := c.slots[i*len(c.slots)/size : (i+1)*len(c.slots)/size]
		w := newWorker(c, own, replicas)
		team.workers = append(team.workers, w)
		if i == 0 {
			continue
		}
		jobs := make(chan job, 1)
		team.jobs = append(team.jobs, jobs)
		go func() {
			for j := range jobs {
				team.errs[i] = w.do(j)
				team.busy.Done()
			}
		}()
	}
	return team
}

// run has every worker do the job, and returns the first one's error that has one.
func (c *crew) run(j job) error {
	c.busy.Add(len(c.jobs))
	for _, jobs := range c.jobs {
		jobs <- j
	}
	c.errs[0] = c.workers[0].do(j)
	c.busy.Wait()
	return cmp.Or(c.errs...)
}

func (c *crew) dismiss() {
	for _, jobs := range c.jobs {
		close(jobs)
	}
	c.jobs = nil
}
