package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/envs/task"
	"github.com/ppotui/ppotui/model"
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

var presetNames = []string{
	tunedPreset, cleanRLPreset, recurrentPreset, atariPreset, racingPreset, teamsPreset, finetunePreset,
}

// defaults are CleanRL's settings for continuous actions. A stored config that
// lacks a setting gets it from here, so a new setting's value here must leave
// behaviour as it was.
func defaults() Config {
	return Config{
		Preset: tunedPreset, Seed: 1, TotalTimesteps: 1_000_000,
		NumEnvs: 1, NumSteps: 2048, NormObs: true, NormReward: true, ClipActions: true, CriticObs: NoKeys,
		Optimizer: AdamW, LearningRate: 3e-4, AnnealLR: true, AdamEps: 1e-5, AdamBeta2: 0.999, MaxGradNorm: 0.5,
		UpdateEpochs: 10, NumMinibatches: 32, GradientAccumulation: 1,
		Gamma: 0.99, GAELambda: 0.95, ClipCoef: 0.2, ClipVLoss: true, VFCoef: 0.5, PolicyCoef: 1,
		NormAdv: NormMinibatch, LogRatioRange: 20,
		Hidden: []int{64, 64}, Activation: device.Tanh, LogStdMin: -20, LogStdMax: 2,
		Channels: []int{32, 64, 64}, LSTMLayers: 1, KLCoefDecay: 1,
		Sides: NoKeys, PoolSize: 8, PoolInterval: 10, PoolShare: 0.5,
		KeepLast: 20, NumEvalRuns: 10, VideoInterval: 1, VideoMaxSteps: 1000,
		Backend: Native,
	}
}

// newRunDefaults returns the defaults with what every new run gets, whatever its preset.
func newRunDefaults() Config {
	c := defaults()
	c.ActionMasks, c.FitObs = true, true
	c.CriticObs, c.Sides = autoKeys, autoKeys
	return c
}

// The changes that the presets make to the defaults, as NAME=VALUE. The later of two counts.
const (
	cleanRLDiscrete = `
		total-timesteps=500k num-envs=4 num-steps=128 norm-obs=false norm-reward=false
		lr=2.5e-4 update-epochs=4 num-minibatches=4 ent-coef=0.01`
	cleanRLImage = `
		encoder-size=512 hidden=none`
	// gridNetwork is smaller than an image's, since a grid has far fewer cells.
	gridNetwork = `
		channels=16,32,32 encoder-size=128`

	tunedCommon = `
		num-envs=8 num-steps=256 norm-obs=true norm-reward=true clip-vloss=false`
	tunedDiscrete = `
		lr=1e-3 update-epochs=8 num-minibatches=8`
	tunedContinuous = `
		log-std-init=-0.5 recompute-adv=true`
	// tunedVector is for observations that have no picture. One rate gives tasks KLs
	// that are a hundredfold apart, so it follows the KL.
	tunedVector = `
		optimizer=soap adam-beta2=0.99 lr=3e-3 desired-kl=0.02 update-epochs=6 num-minibatches=8`
	tunedContinuousVector = `
		bounds-coef=0.01`
	tunedUnfittedImage = `
		num-envs=16 num-steps=128 lr=2.5e-4 update-epochs=4 num-minibatches=8 recompute-adv=false`
	tunedPictures = gridNetwork + `
		hidden=64,64 update-epochs=4`
	// With a longer horizon, a short episode's return is mostly the critic's guess of what follows its
	// time limit. A team then learns to run off to where that guess is too high.
	tunedShortEpisodes = `
		gamma=0.95`
	// A game's policy must keep exploring, or it would know only the lines that it plays itself.
	tunedGame = `
		ent-coef=0.05 num-eval-runs=50`
	tunedTurnBasedGame = `
		num-envs=16 num-steps=64 update-epochs=6 num-minibatches=4 optimizer=soap adam-beta2=0.99 lr=3e-3
		desired-kl=off gae-lambda=0.7 ent-coef=0.2 activation=relu num-eval-runs=200`
	// tunedBoardGame takes fewer steps on more samples, or its convolutions would learn the rollout's luck.
	tunedBoardGame = tunedTurnBasedGame + `
		num-envs=32 update-epochs=3 num-minibatches=2`

	recurrentChanges = `
		total-timesteps=10M num-envs=16 num-steps=128 num-minibatches=4 update-epochs=2 lr=2.5e-4 ent-coef=0.01
		encoder-size=64 lstm-hidden-size=64 hidden=64 seq-len=16`
	atariChanges = recurrentChanges + `
		num-envs=128 num-minibatches=8 gamma=0.999 max-grad-norm=5 clip-reward=5
		encoder-size=512 lstm-hidden-size=128 hidden=none`
	racingChanges = `
		total-timesteps=50M num-envs=1024 num-steps=128 norm-obs=true norm-reward=true
		lr=3e-4 update-epochs=4 num-minibatches=32 ent-coef=0.01 target-kl=0.02
		hidden=256,256 log-std-init=-0.5 log-std-min=-5 log-std-max=0.5`
	teamsChanges = `
		total-timesteps=250M num-envs=128 num-steps=1000 num-minibatches=4 update-epochs=4
		lr=2.5e-4 gae-lambda=1 clip-coef=0.1 ent-coef=0.001 vf-coef=1
		channels=16,32,32 encoder-size=256 lstm-hidden-size=256 hidden=64,64 use-last-action-reward=true`
	finetuneChanges = `
		total-timesteps=1M update-epochs=1 lr=2e-5 anneal-lr=false adam-eps=1e-8 weight-decay=0.04
		gamma=0.999 clip-vloss=false ent-coef=0 max-grad-norm=5 norm-adv=batch
		kl-coef=0.2 kl-coef-decay=0.9995 vf-warmup=5 norm-value=true`
)

// preset returns a preset's settings for an environment. steps is the run's length, or 0 to
// leave that to the preset.
func preset(name, env string, spec envs.Spec, steps int64) (Config, error) {
	c := newRunDefaults()
	c.SharePolicy = suitsSharing(spec)
	c.SelfPlay = spec.Sides != nil
	spec = mostDemanding(spec)
	if unfitted := unfittedSpace(name, env, spec); unfitted != nil {
		spec.Observation = *unfitted
		c.FitObs = false
	}
	changes := presetChanges(name, spec, c.FitObs)
	var own task.Preset
	if name == tunedPreset {
		own = tasksPreset(env, spec)
		changes = append(presetChanges(cmp.Or(own.Base, tunedPreset), spec, c.FitObs), own.Settings)
	}

	c.Env = env
	c.Preset = name
	err := c.assignWords(strings.Join(changes, " "))
	if err == nil && cmp.Or(steps, c.TotalTimesteps) > task.ShortRun {
		err = c.assignWords(own.ForLongRuns)
	}
	if err != nil {
		return Config{}, fmt.Errorf("the %s preset of %s: %w", name, env, err)
	}
	// A gym: environment's small pictures are grids, unless the user has turned fit-obs off.
	if name != cleanRLPreset && hasImage(spec) && !gym.Runs(env) {
		c.Channels = fitChannels(c.Channels, spec.Observation.Image)
	}
	return c, nil
}

// mostDemanding returns a spec whose spaces stand for those of all its agents: a picture
// if any sees one, and continuous actions if any takes them.
func mostDemanding(spec envs.Spec) envs.Spec {
	for agent := range spec.Roles {
		own := spec.Of(agent)
		if hasImage(own) && !hasImage(spec) || hasPicture(own) && !hasPicture(spec) {
			spec.Observation = own.Observation
		}
		if !isDiscrete(own) {
			spec.Action = own.Action
		}
	}
	return spec
}

// assignWords makes assignments of the form NAME=VALUE, with spaces between.
func (c *Config) assignWords(words string) error {
	for word := range strings.FieldsSeq(words) {
		name, value, _ := strings.Cut(word, "=")
		if err := c.assign(Assignment{Name: name, Value: value}, new(shorthands)); err != nil {
			return err
		}
	}
	return nil
}

// unfittedSpace returns the observation as it is without fit-obs, if a preset turns that
// off, and otherwise nil. Settings that were found for images divided by 255 keep those.
func unfittedSpace(name, env string, spec envs.Spec) *envs.ObservationSpace {
	hasOwnSettings := hasPicture(spec) && task.Lookup(env).TunedForImages.Settings != ""
	wanted := name == cleanRLPreset || name == atariPreset || hasOwnSettings
	layout := spec.Observation.Layout
	switch {
	case wanted && layout != nil && gym.Runs(env):
		return layout.Unfitted
	case wanted && hasImage(spec):
		return &spec.Observation
	case gym.Runs(env) && layout == nil && hasImage(spec): // The user has turned it off.
		return &spec.Observation
	}
	return nil
}

// fitChannels returns a preset's convolutions if an image is large enough for them. Otherwise it
// returns as many as see every pixel, which may be none.
func fitChannels(channels []int, image envs.ImageShape) []int {
	shape := model.Spec{Image: model.Image(image), Channels: channels}
	if min(image.Height, image.Width) >= shape.MinImageSide() {
		return channels
	}
	for i, window := range shape.Windows() {
		if !window.Covers() {
			return channels[:i]
		}
	}
	return channels
}

// tasksPreset returns the tuned preset that an environment brings, if any.
func tasksPreset(env string, spec envs.Spec) task.Preset {
	traits := task.Lookup(env)
	if hasPicture(spec) && traits.TunedForImages.Settings != "" {
		return traits.TunedForImages
	}
	return cmp.Or(traits.TunedForVariants[spec.Variant], traits.Tuned)
}

// presetChanges returns a preset's changes to the defaults, for any environment with
// these spaces. Every preset starts from CleanRL's settings for them.
func presetChanges(name string, spec envs.Spec, fitted bool) (changes []string) {
	if isDiscrete(spec) {
		changes = append(changes, cleanRLDiscrete)
	}
	if gym.IsGame(spec.Variant) {
		changes = append(changes, gameChanges(name, spec))
	}
	if hasImage(spec) {
		changes = append(changes, cleanRLImage)
	} else if hasGrid(spec) {
		changes = append(changes, gridNetwork)
	}
	if hasGrid(spec) || hasBytesInVector(spec) {
		changes = append(changes, "norm-obs=true")
	}
	if name != cleanRLPreset {
		changes = append(changes, "scale-actions=true")
	}
	switch name {
	case tunedPreset:
		changes = append(changes, tunedChanges(spec, fitted)...)
	case recurrentPreset:
		changes = append(changes, recurrentChanges)
	case atariPreset:
		changes = append(changes, atariChanges)
	case racingPreset:
		changes = append(changes, racingChanges)
	case teamsPreset:
		changes = append(changes, teamsChanges)
	case finetunePreset:
		changes = append(changes, finetuneChanges)
	}
	return changes
}

func tunedChanges(spec envs.Spec, fitted bool) []string {
	changes := []string{tunedCommon, tunedContinuous}
	if isDiscrete(spec) {
		changes = []string{tunedCommon, tunedDiscrete}
	}
	switch {
	case fitted && hasPicture(spec):
		changes = append(changes, tunedPictures)
	case hasImage(spec):
		changes = append(changes, tunedUnfittedImage)
	case isDiscrete(spec):
		changes = append(changes, tunedVector)
	default:
		changes = append(changes, tunedVector, tunedContinuousVector)
	}
	return append(changes, tunedForAgents(spec)...)
}

// tunedForAgents returns the changes for a team of named agents, or for a game.
func tunedForAgents(spec envs.Spec) (changes []string) {
	const shortEpisode = 50
	if spec.Roles != nil && 0 < spec.TimeLimit && spec.TimeLimit <= shortEpisode {
		changes = append(changes, tunedShortEpisodes)
	}
	switch {
	case suitsCentralCritic(spec):
		return append(changes, centralCritic+"=true")
	case spec.Sides == nil || !isDiscrete(spec):
		return changes
	case !spec.Turns || hasImage(spec):
		return append(changes, tunedGame)
	case hasGrid(spec):
		return append(changes, tunedBoardGame)
	}
	return append(changes, tunedTurnBasedGame)
}

func isDiscrete(spec envs.Spec) bool { return len(spec.Action.Low) == 0 }

func hasImage(spec envs.Spec) bool { return spec.Observation.Image != envs.ImageShape{} }

func hasGrid(spec envs.Spec) bool { return len(spec.Observation.Grids()) > 0 }

func hasPicture(spec envs.Spec) bool { return hasImage(spec) || hasGrid(spec) }

func hasBytesInVector(spec envs.Spec) bool {
	return slices.ContainsFunc(spec.Observation.Parts(), func(part envs.Part) bool {
		return part.Bytes && part.Input == envs.VectorInput
	})
}
