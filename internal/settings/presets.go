package settings

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/model/device"
)

const (
	tunedPreset     = "tuned"
	cleanRLPreset   = "cleanrl"
	recurrentPreset = "recurrent"
	atariPreset     = "atari"
	racingPreset    = "racing"
	teamsPreset     = "teams"
	finetunePreset  = "finetune"
)

var presetNames = []string{tunedPreset, cleanRLPreset, recurrentPreset, atariPreset, racingPreset, teamsPreset, finetunePreset}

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
		Channels: []int{32, 64, 64}, LSTMLayers: 1, KLCoefDecay: 1,
		KeepLast: 20, NumEvalRuns: 10, VideoInterval: 1, VideoMaxSteps: 1000,
		Backend: Native,
	}
}

// preset returns a preset's settings for an environment.
func preset(name, env string, spec envs.Spec) Config {
	c := defaults()
	c.Env, c.Preset = env, name
	discrete := len(spec.Action.Low) == 0
	if discrete {
		c.TotalTimesteps, c.NumEnvs, c.NumSteps = 500_000, 4, 128
		c.NormObs, c.NormReward = false, false
		c.LearningRate, c.UpdateEpochs, c.NumMinibatches, c.EntCoef = 2.5e-4, 4, 4, 0.01
	}
	if hasImage(spec) {
		c.EncoderSize, c.Hidden = 512, nil
	}
	switch name {
	case tunedPreset:
		tune(&c, spec)
	case racingPreset:
		c.TotalTimesteps, c.NumEnvs, c.NumSteps = 50_000_000, 1024, 128
		c.NormObs, c.NormReward = true, true
		c.LearningRate, c.UpdateEpochs, c.NumMinibatches, c.EntCoef, c.TargetKL = 3e-4, 4, 32, 0.01, 0.02
		c.Hidden, c.LogStdInit, c.LogStdMin, c.LogStdMax = []int{256, 256}, -0.5, -5, 0.5
	case recurrentPreset:
		recurrent(&c)
	case atariPreset:
		atari(&c)
	case finetunePreset:
		c.TotalTimesteps, c.UpdateEpochs, c.LearningRate, c.AnnealLR, c.AdamEps, c.WeightDecay = 1_000_000, 1, 2e-5, false, 1e-8, 0.04
		c.Gamma, c.ClipVLoss, c.EntCoef, c.MaxGradNorm, c.NormAdv = 0.999, false, 0, 5, NormBatch
		c.KLCoef, c.KLCoefDecay, c.VFWarmup, c.NormValue = 0.2, 0.9995, 5, true
	case teamsPreset:
		c.TotalTimesteps, c.NumEnvs, c.NumSteps, c.NumMinibatches, c.UpdateEpochs = 250_000_000, 128, 1000, 4, 4
		c.LearningRate, c.GAELambda, c.ClipCoef, c.EntCoef, c.VFCoef = 2.5e-4, 1, 0.1, 0.001, 1
		c.Channels, c.EncoderSize, c.LSTMSize, c.Hidden, c.UseLastActionReward = []int{16, 32, 32}, 256, 256, []int{64, 64}, true
	}
	return c
}

func recurrent(c *Config) {
	c.TotalTimesteps, c.NumEnvs, c.NumSteps, c.NumMinibatches, c.UpdateEpochs = 10_000_000, 16, 128, 4, 2
	c.LearningRate, c.EntCoef = 2.5e-4, 0.01
	c.EncoderSize, c.LSTMSize, c.Hidden, c.SeqLen = 64, 64, []int{64}, 16
}

func atari(c *Config) {
	recurrent(c)
	c.NumEnvs, c.NumMinibatches, c.Gamma, c.MaxGradNorm, c.ClipReward = 128, 8, 0.999, 5, 5
	c.EncoderSize, c.LSTMSize, c.Hidden = 512, 128, nil
}

func hasImage(spec envs.Spec) bool { return spec.Observation.Image != envs.ImageShape{} }
