// Package settings declares each of a run's settings once. Flags, YAML files,
// validation, live edits, TensorBoard's tables and the reference page all come
// from that declaration.
package settings

import (
	"cmp"
	"time"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/model/device"
)

// Config holds a value for every setting; table.go says what each one means.
// Copies share their slices, so those are replaced and never changed.
type Config struct {
	Env            string
	EnvArgs        []envs.Arg
	Contract       string // see contract.go
	Wrappers       []string
	Python         string // "" for the default
	Preset         string
	ExpName        string
	Seed           int64
	TotalTimesteps int64
	TimeLimit      int // 0 for the environment's own
	// TrainTimeLimit cuts training episodes alone, unless it is 0.
	TrainTimeLimit int

	NumEnvs, NumSteps                 int
	Workers                           int // 0 for one a core
	Async                             bool
	NormObs, NormReward, ClipActions  bool
	SquashObs                         bool
	ClipReward                        float64 // 0 for no bound
	ScaleActions, ActionMasks, FitObs bool
	CriticObs                         string // auto, off, or keys separated by commas
	OneInstance                       bool

	Optimizer                                          Optimizer
	LearningRate                                       float64
	DesiredKL                                          float64 // 0 for a rate that does not follow the KL
	AnnealLR                                           bool
	AdamEps, AdamBeta2, WeightDecay, MaxGradNorm       float64
	UpdateEpochs, NumMinibatches, GradientAccumulation int

	Gamma, GAELambda, ClipCoef            float64
	ClipVLoss                             bool
	EntCoef, VFCoef, PolicyCoef, TargetKL float64
	BoundsCoef                            float64
	NormAdv                               AdvantageScope
	RecomputeAdv                          bool
	LogRatioRange                         float64

	Hidden                           []int
	CriticHidden                     OwnWidths
	Activation                       device.Activation
	LogStdInit, LogStdMin, LogStdMax float64
	LogStdFall                       float64 // 0 for no limit
	Channels                         []int
	// EncoderSize and LSTMSize are 0 for no such layer, and SeqLen for a whole rollout.
	EncoderSize, LSTMSize, LSTMLayers, SeqLen int
	UseLastActionReward                       bool

	SharePolicy, CentralCritic, SelfPlay bool
	Sides                                string // auto, off, or each agent's side, separated by commas
	PoolSize, RandomOpening              int
	PoolInterval                         int64
	PoolShare                            float64

	InitFrom                 string // a checkpoint, or "" to start from scratch
	KLCoef, KLCoefDecay      float64
	VFWarmup                 int64
	ZeroInitialVF, NormValue bool

	SaveInterval                        Interval
	KeepLast, KeepInterval, LogInterval int

	EvalInterval Interval
	NumEvalRuns  int
	EvalSeed     int64

	CaptureVideo                 bool
	VideoInterval, VideoMaxSteps int

	TrackWandB                bool
	WandBProject, WandBEntity string // "" leaves each to the environment

	Device  Device
	Backend Backend

	// RewardWeights are those of an [envs.Shaped] environment. See rewards.go.
	RewardWeights []envs.RewardTerm

	// Schedule lists edits in order of step. See [Timeline].
	Schedule []Edit

	// Local is not a setting, and is left out wherever settings are shown or stored.
	Local Local
}

// Optimizer names what turns gradients into steps.
type Optimizer string

// The optimisers.
const (
	AdamW Optimizer = "adamw"
	SOAP  Optimizer = "soap"
)

// AdvantageScope is the set of samples over which advantages are normalised.
type AdvantageScope string

// The scopes.
const (
	NormOff       AdvantageScope = "off"
	NormMinibatch AdvantageScope = "minibatch"
	NormBatch     AdvantageScope = "batch"
)

// OwnWidths is the widths of some layers, if they are Given. The zero value leaves them to another setting.
type OwnWidths struct {
	Given  bool
	Widths []int
}

// Backend names what computes the gradients.
type Backend string

// The backends.
const (
	Native   Backend = "native"
	Gorgonia Backend = "gorgonia"
)

// Interval is how often something happens. The zero value leaves it to the trainer.
type Interval struct {
	Off     bool
	Updates int64
	Time    time.Duration
}

// BatchSize returns the number of steps in one update.
func (c *Config) BatchSize() int64 { return int64(c.NumEnvs) * int64(c.NumSteps) }

// ChunkLength returns how many steps in a row a minibatch takes together.
func (c *Config) ChunkLength() int {
	if c.LSTMSize == 0 {
		return 1
	}
	return cmp.Or(c.SeqLen, c.NumSteps)
}

// Updates returns the number of updates that reach the total of steps.
func (c *Config) Updates() int64 { return ceilDiv(c.TotalTimesteps, c.BatchSize()) }

// LastStep returns the step at which the run ends.
func (c *Config) LastStep() int64 { return c.Updates() * c.BatchSize() }

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }
