package settings

import (
	"strconv"

	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/usage"
)

// shorthands holds the batch-size and the minibatch-size that are in force, or zeros.
type shorthands struct {
	batch, minibatch int64
	// envsGiven and minibatchesGiven say that the layer with the shorthand also gave
	// the setting that it stands for.
	envsGiven, minibatchesGiven bool
}

// overrideWith takes a later layer's shorthands. That layer also cancels a shorthand
// by giving the setting that it stands for.
func (s *shorthands) overrideWith(later shorthands) {
	if later.batch > 0 || later.envsGiven {
		s.batch = later.batch
		s.envsGiven = later.envsGiven
	}
	if later.minibatch > 0 || later.minibatchesGiven {
		s.minibatch = later.minibatch
		s.minibatchesGiven = later.minibatchesGiven
	}
}

func parseSize(a Assignment) (int64, error) {
	n, err := literal.Int(a.Value)
	if err == nil && (n < 1 || n > mostBatch) {
		err = outOfRange(a.Value, "1 to 1e9")
	}
	if err != nil {
		return 0, usage.Errorf("%s: %w", canonical(a.Name), err)
	}
	return n, nil
}

// expand sets num-envs and num-minibatches from the shorthands.
func (s *shorthands) expand(c *Config) error {
	if s.batch > 0 {
		if err := s.expandBatch(c); err != nil {
			return err
		}
	}
	if s.minibatch > 0 {
		return s.expandMinibatch(c)
	}
	return nil
}

func (s *shorthands) expandBatch(c *Config) error {
	steps := int64(c.NumSteps)
	switch {
	case s.envsGiven && s.batch != c.BatchSize():
		return usage.Errorf("batch-size %d is not num-envs × num-steps (%d × %d); leave one of them out",
			s.batch, c.NumEnvs, steps)
	case s.batch%steps != 0:
		return usage.Errorf("batch-size %d is not a multiple of num-steps (%d); change either", s.batch, steps)
	}
	return Find(numEnvs).Set(c, strconv.FormatInt(s.batch/steps, 10))
}

func (s *shorthands) expandMinibatch(c *Config) error {
	minibatches := int(ceilDiv(c.BatchSize(), s.minibatch))
	switch {
	case s.minibatch > c.BatchSize():
		return usage.Errorf("minibatch-size %d is more than the %d samples of a batch (num-envs × num-steps)",
			s.minibatch, c.BatchSize())
	case s.minibatchesGiven && minibatches != c.NumMinibatches:
		return usage.Errorf("minibatch-size %d gives %d minibatches, but num-minibatches is %d; leave one of them out",
			s.minibatch, minibatches, c.NumMinibatches)
	}
	c.NumMinibatches = minibatches
	return nil
}
