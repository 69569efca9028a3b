package rollout

import "github.com/ppotui/ppotui/internal/protocol"

// Progress returns how far this rank's warm-up or rollout has come, or nil if neither is
// under way. Any goroutine may call it.
func (c *Collector) Progress() *protocol.Progress {
	if steps := c.warmUpStepsTaken.Load(); steps > 0 {
		return &protocol.Progress{Activity: protocol.WarmingUp, Done: steps, Total: warmUpSteps}
	}
	var steps int64
	for _, w := range c.pool.workers {
		steps += w.stepsTaken.Load()
	}
	if steps == 0 {
		return nil
	}
	return &protocol.Progress{Activity: protocol.Collecting, Done: steps, Total: int64(len(c.envs) * c.steps)}
}

func (c *Collector) clearProgress() {
	for _, w := range c.pool.workers {
		w.stepsTaken.Store(0)
	}
}
