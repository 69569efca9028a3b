package ppo

import (
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
)

// spy is a backend that lets a test see, or spoil, each minibatch.
type spy struct {
	model.Backend
	after func(grads []float32, batch *device.Minibatch)
}

func (s spy) Accumulate(grads []float32, batch *device.Minibatch) error {
	err := s.Backend.Accumulate(grads, batch)
	s.after(grads, batch)
	return err
}

// spyOn has a function called after each minibatch of the first learner.
func spyOn(a *algorithm, after func(grads []float32, batch *device.Minibatch)) {
	a.learners[0].Backend = spy{a.learners[0].Backend, after}
}

// normalizedAdvantage returns a row's advantage as the loss sees it.
func normalizedAdvantage(batch *device.Minibatch, row int32) float64 {
	control := &batch.Control[0]
	return (float64(batch.Advantages[row]) - control.AdvantageShift) * control.AdvantageScale
}
