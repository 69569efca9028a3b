package settings

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/model/device"
)

// tune turns CleanRL's settings into ours. docs/benchmarks.md has what they score.
func tune(c *Config, spec envs.Spec) {
	if gym.IsAtari(c.Env) && hasImage(spec) {
		atari(c)
		c.NumEnvs = 16
		return
	}
	if c.Env == "Walker2d-v5" { // No search has beaten CleanRL's settings here.
		c.TotalTimesteps = 2_000_000
		return
	}
	c.NumEnvs, c.NumSteps = 8, 256
	c.NormObs, c.NormReward, c.ClipVLoss = true, true, false
	if len(spec.Action.Low) == 0 {
		c.LearningRate, c.UpdateEpochs, c.NumMinibatches = 1e-3, 8, 8
	} else {
		c.LogStdInit, c.RecomputeAdv = -0.5, true
	}
	if hasImage(spec) {
		c.NumEnvs, c.NumSteps, c.LearningRate, c.UpdateEpochs, c.NumMinibatches, c.RecomputeAdv = 16, 128, 2.5e-4, 4, 8, false
	}
	switch c.Env {
	case "CartPoleNoVel-v1":
		c.TotalTimesteps, c.UpdateEpochs = 1_000_000, 4
		c.EncoderSize, c.LSTMSize, c.Hidden, c.SeqLen = 32, 32, []int{32}, 16
	case "PendulumNoVel-v1":
		c.TotalTimesteps, c.Gamma, c.LearningRate, c.EntCoef, c.LogStdInit = 500_000, 0.95, 1e-3, 0.005, 0
		c.UpdateEpochs, c.NumMinibatches, c.RecomputeAdv = 6, 8, false
		c.EncoderSize, c.LSTMSize, c.Hidden, c.SeqLen, c.UseLastActionReward = 64, 64, []int{64}, 16, true
	case "Signal-v0":
		tuneTeam(c, spec)
		c.TotalTimesteps, c.NumSteps, c.UpdateEpochs, c.NumMinibatches, c.EntCoef, c.NumEvalRuns = 2_000_000, 128, 4, 4, 0.03, 100
		c.LearningRate = 3e-3 // It must get out of a language with one word for two goals.
	case "Landmarks-v0", "CoopCrafting-v0":
		tuneTeam(c, spec)
		if c.NumEvalRuns = 50; !hasImage(spec) {
			c.TotalTimesteps = 4_000_000
		}
		c.EncoderSize, c.LSTMSize, c.Hidden, c.SeqLen, c.UseLastActionReward = 64, 64, []int{64}, 32, true
	case "CartPole-v1", "InvertedPendulum-v5":
		c.TotalTimesteps = 200_000
	case "Acrobot-v1":
		c.TotalTimesteps = 300_000
	case "MountainCar-v0":
		c.TotalTimesteps, c.GAELambda, c.EntCoef = 1_000_000, 0.98, 0
	case "MountainCarContinuous-v0":
		c.TotalTimesteps, c.Gamma, c.LogStdInit = 300_000, 0.999, 0.5
	case "Pendulum-v1":
		c.TotalTimesteps, c.Gamma, c.LearningRate, c.LogStdInit = 200_000, 0.95, 1e-3, 0
	case "InvertedDoublePendulum-v5":
		// A policy that has stopped wobbling forgets how to recover from an episode's first tilt.
		c.TotalTimesteps, c.Gamma, c.LogStdInit, c.EntCoef, c.NormObs = 500_000, 0.98, 0, 0.05, false
		c.LearningRate, c.NumMinibatches = 1e-3, 8
	case "Reacher-v5":
		c.TotalTimesteps, c.Gamma, c.LogStdInit = 500_000, 0.95, -1
	case "Pusher-v5":
		c.TotalTimesteps, c.Gamma, c.NumMinibatches = 2_000_000, 0.97, 16
	case "Swimmer-v5":
		c.Gamma, c.GAELambda = 0.9999, 0.98
	case "Ant-v5":
		c.TotalTimesteps, c.UpdateEpochs, c.NumMinibatches, c.LogStdInit = 2_000_000, 5, 8, -1.2
	case "Humanoid-v4", "Humanoid-v5", "HumanoidStandup-v5":
		c.TotalTimesteps, c.NumEnvs, c.UpdateEpochs, c.NumMinibatches = 3_000_000, 32, 5, 16
		c.Gamma, c.RecomputeAdv, c.Hidden, c.LogStdInit = 0.98, false, []int{128, 128}, -1.6
	case "gym:LunarLander-v3":
		c.TotalTimesteps, c.NumEnvs, c.NumMinibatches = 1_000_000, 16, 16
		c.Gamma, c.GAELambda = 0.999, 0.98
	case "Racing-v0":
		c.TotalTimesteps, c.NumEnvs, c.UpdateEpochs, c.NumMinibatches = 3_000_000, 16, 4, 8
		c.LearningRate, c.GAELambda, c.NormAdv, c.RecomputeAdv = 1e-3, 0.98, NormOff, false
		// With less noise, a car can learn to crawl into a hairpin's wall and never find the way round.
		c.Activation, c.LogStdInit, c.EntCoef = device.ReLU, 0, 0.01
	case "Hopper-v5":
		c.TotalTimesteps, c.VFCoef, c.NormAdv = 2_000_000, 0.25, NormOff
		c.LogStdInit, c.ClipVLoss, c.RecomputeAdv = 0, true, false
	case "HalfCheetah-v5":
		c.TotalTimesteps, c.LearningRate, c.NumMinibatches, c.LogStdInit = 2_000_000, 5e-4, 16, -1
	}
}

// tuneTeam sets what the team tasks have in common.
func tuneTeam(c *Config, spec envs.Spec) {
	c.TotalTimesteps, c.NumEnvs, c.NumSteps, c.UpdateEpochs, c.NumMinibatches = 1_000_000, 16, 256, 3, 8
	c.LearningRate, c.EntCoef, c.RecomputeAdv = 1e-3, 0.01, false
	if hasImage(spec) {
		c.Channels, c.EncoderSize, c.Hidden = []int{16, 16, 16}, 64, []int{64}
	}
}
