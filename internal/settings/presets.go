package settings

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/device"
)

const (
	tunedPreset   = "tuned"
	cleanRLPreset = "cleanrl"
	racingPreset  = "racing"
)

var presetNames = []string{tunedPreset, cleanRLPreset, racingPreset}

// defaults are CleanRL's settings for continuous actions. A stored config that
// lacks a setting gets it from here, so a new setting's value here must leave
// behaviour as it was.
func defaults() Config {
	return Config{
		Preset: tunedPreset, Seed: 1, TotalTimesteps: 1_000_000,
		NumEnvs: 1, NumSteps: 2048, NormObs: true, NormReward: true, ClipActions: true,
		LearningRate: 3e-4, AnnealLR: true, AdamEps: 1e-5, MaxGradNorm: 0.5,
		UpdateEpochs: 10, NumMinibatches: 32, GradientAccumulation: 1,
		Gamma: 0.99, GAELambda: 0.95, ClipCoef: 0.2, ClipVLoss: true, VFCoef: 0.5, PolicyCoef: 1,
		NormAdv: NormMinibatch, LogRatioRange: 20,
		Hidden: []int{64, 64}, Activation: device.Tanh, LogStdMin: -20, LogStdMax: 2,
		KeepLast: 20, NumEvalRuns: 10, VideoInterval: 1, VideoMaxSteps: 1000,
		Backend: Native,
	}
}

// preset returns a preset's settings for an environment.
func preset(name, env string, action envs.ActionSpace) Config {
	c := defaults()
	c.Env, c.Preset = env, name
	discrete := len(action.Low) == 0
	if discrete {
		c.TotalTimesteps, c.NumEnvs, c.NumSteps = 500_000, 4, 128
		c.NormObs, c.NormReward = false, false
		c.LearningRate, c.UpdateEpochs, c.NumMinibatches, c.EntCoef = 2.5e-4, 4, 4, 0.01
	}
	switch name {
	case tunedPreset:
		tune(&c, discrete)
	case racingPreset:
		c.TotalTimesteps, c.NumEnvs, c.NumSteps = 50_000_000, 1024, 128
		c.NormObs, c.NormReward = true, true
		c.LearningRate, c.UpdateEpochs, c.NumMinibatches, c.EntCoef, c.TargetKL = 3e-4, 4, 32, 0.01, 0.02
		c.Hidden, c.LogStdInit, c.LogStdMin, c.LogStdMax = []int{256, 256}, -0.5, -5, 0.5
	}
	return c
}

// tune turns CleanRL's settings into ours. docs/results.md has what they score.
func tune(c *Config, discrete bool) {
	c.NumEnvs, c.NumSteps = 8, 256
	c.NormObs, c.NormReward, c.ClipVLoss = true, true, false
	if discrete {
		c.LearningRate, c.UpdateEpochs, c.NumMinibatches = 1e-3, 8, 8
	} else {
		c.LogStdInit, c.RecomputeAdv = -0.5, true
	}
	switch c.Env {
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
		c.TotalTimesteps, c.Gamma, c.LogStdInit = 500_000, 0.98, -1.5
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
	case "Walker2d-v5":
		c.TotalTimesteps, c.VFCoef, c.NormAdv = 2_000_000, 0.25, NormOff
	case "HalfCheetah-v5":
		c.TotalTimesteps, c.LearningRate, c.NumMinibatches, c.LogStdInit = 2_000_000, 5e-4, 16, -1
	}
}
