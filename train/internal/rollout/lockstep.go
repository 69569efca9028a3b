package rollout

// gatherInLockstep has the workers meet at every step, so that one actor can choose
// all of a cohort's actions in one batch. That suits a GPU, where each batch is a
// round trip.
func (c *Collector) gatherInLockstep(update int64) error {
	for turn := range c.steps + 1 {
		if err := c.crew.run(job{advance, update, turn}); err != nil {
			return err
		}
		for i := 0; i < len(c.Cohorts) && turn < c.steps; i++ {
			if err := c.Cohorts[i].think(c.central[i], 0, len(c.slots)); err != nil {
				return err
			}
		}
	}
	return c.crew.run(job{task: finishValues})
}

// advance is a worker's turn: it takes the last step's actions, and observes the next.
func (w *worker) advance(j job) error {
	if j.turn == 0 {
		w.begin(j.update)
	} else if err := w.act(w.own, j.turn-1); err != nil {
		return err
	}
	if j.turn < w.steps {
		observe(w.own, j.turn)
	}
	return nil
}
