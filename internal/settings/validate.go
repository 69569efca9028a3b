package settings

import (
	"strings"

	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/usage"
)

// validate checks the settings against each other.
func (c *Config) validate() error {
	if err := c.validateBatch(); err != nil {
		return err
	}
	fromScratch := c.InitFrom == ""
	switch {
	case fromScratch && c.Preset == finetunePreset:
		return usage.Errorf("the finetune preset needs a policy to start from; add --init-from RUN")
	case fromScratch && (c.KLCoef > 0 || c.VFWarmup > 0):
		return usage.Errorf("kl-coef and vf-warmup need a policy to stay near; start a run with --init-from RUN")
	case c.OneInstance && c.NumEnvs > 1:
		return usage.Errorf("one-instance needs num-envs 1, not %d; give --num-envs 1, or --no-one-instance", c.NumEnvs)
	case c.OneInstance && c.Async:
		return usage.Errorf("one-instance cannot go with async, which steps the environment at all times; leave one out")
	case c.CriticObs != autoKeys && c.CriticObs != NoKeys && !gym.Runs(c.Env):
		return usage.Errorf("critic-obs names keys of a gym: environment's observation, and %s is not one; "+
			"give --critic-obs auto", c.ShortEnv())
	case c.Device.CUDA && c.Backend == Gorgonia:
		return usage.Errorf("the gorgonia backend runs on the CPU; leave out device cuda, or backend gorgonia")
	case strings.ContainsAny(c.WandBProject, `/\#?%:`):
		return usage.Errorf(`wandb-project %s cannot hold any of / \ # ? %% :; a team goes in wandb-entity`,
			literal.Quote(c.WandBProject))
	case c.LogStdMin > c.LogStdMax:
		return usage.Errorf("log-std-min (%v) is above log-std-max (%v)", c.LogStdMin, c.LogStdMax)
	case fromScratch && (c.LogStdInit < c.LogStdMin || c.LogStdInit > c.LogStdMax):
		return usage.Errorf("log-std-init (%v) must lie between log-std-min (%v) and log-std-max (%v)",
			c.LogStdInit, c.LogStdMin, c.LogStdMax)
	}
	return nil
}

// validateBatch checks that a batch fits in memory, and splits into chunks and minibatches.
func (c *Config) validateBatch() error {
	minibatches := int64(c.NumMinibatches)
	chunks := c.BatchSize() / int64(c.ChunkLength())
	switch {
	case c.BatchSize() > mostBatch:
		return usage.Errorf("a batch of %d × %d steps is too large for memory; keep num-envs × num-steps to 1e9 or less",
			c.NumEnvs, c.NumSteps)
	case minibatches > c.BatchSize():
		return usage.Errorf("num-minibatches is %d, but a batch (num-envs × num-steps) has only %d samples",
			minibatches, c.BatchSize())
	case c.SeqLen > 0 && c.NumSteps%c.SeqLen != 0:
		return usage.Errorf("seq-len %d does not divide num-steps (%d); try --seq-len %d",
			c.SeqLen, c.NumSteps, divisorBelow(c.NumSteps, c.SeqLen))
	case minibatches > chunks:
		return usage.Errorf("num-minibatches is %d, but a batch of %d × %d steps has only %d chunks of %d steps; "+
			"lower it or seq-len", minibatches, c.NumEnvs, c.NumSteps, chunks, c.ChunkLength())
	}
	return nil
}

// divisorBelow returns the largest divisor of n that is no more than limit.
func divisorBelow(n, limit int) (best int) {
	for d := 1; d*d <= n; d++ {
		for _, divisor := range [...]int{d, n / d} {
			if n%d == 0 && divisor <= limit {
				best = max(best, divisor)
			}
		}
	}
	return best
}
