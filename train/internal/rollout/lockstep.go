package rollout

import (
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
)

// newDeviceActor returns the actor that acts for all of a group's agents on a device.
func (g *AgentGroup) newDeviceActor(acting device.Device) *model.Actor {
	if g.lagging == nil {
		return g.replica.NewActor(true)
	}
	g.lagging.replica = g.lagging.net.On(acting)
	return g.lagging.replica.NewActor(true)
}

// stepInLockstep has the workers wait for each other at every step, so that one actor can
// choose all of a group's actions in one batch. That suits a GPU, where each batch is a
// round trip.
func (c *Collector) stepInLockstep(update int64) error {
	for turn := range c.steps + 1 {
		if err := c.pool.run(job{task: oneStep, update: update, turn: turn}); err != nil {
			return err
		}
		if turn == c.steps {
			break
		}
		for i, group := range c.Groups {
			if err := group.forward(c.deviceActors[i], 0, len(c.envs)); err != nil {
				return err
			}
		}
	}
	return c.pool.run(job{task: finishValues})
}

// takeTurn takes the actions of the step before a turn, and observes the turn's own.
func (w *worker) takeTurn(update int64, turn int) error {
	if turn == 0 {
		w.beginRollout(update)
	} else if err := w.act(w.own, turn-1); err != nil {
		return err
	}
	if turn < w.steps {
		w.observe(w.own)
	}
	return nil
}
