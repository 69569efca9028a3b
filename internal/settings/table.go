package settings

import "github.com/ppotui/ppotui/model/device"

// The names that other code refers to.
const (
	Env            = "env"
	Python         = "python"
	Preset         = "preset"
	Seed           = "seed"
	TotalTimesteps = "total-timesteps"
	LearningRate   = "learning-rate"
	InitFrom       = "init-from"
	KLCoef         = "kl-coef"
	numEnvs        = "num-envs"
	numMinibatches = "num-minibatches"

	// BatchSize and MinibatchSize are shorthands that set num-envs and
	// num-minibatches. They are not stored.
	BatchSize     = "batch-size"
	MinibatchSize = "minibatch-size"
)

const (
	mostSteps = 1e15
	// mostBatch lets an int32 index a sample.
	mostBatch = 1e9
)

func aka(aliases ...string) []string { return aliases }

var groups = []Group{
	{"Run", []*Setting{
		{Env, aka("env-id", "env-name"), Fixed, "The environment to train on",
			text(func(c *Config) *string { return &c.Env }, "an environment's id")},
		{Python, nil, OnResume, "The Python that runs a gym: environment, and wandb; by default PPOTUI_PYTHON, or else python3",
			text(func(c *Config) *string { return &c.Python }, "a program's name or path")},
		{Preset, nil, Fixed, "Where the settings that you leave out come from",
			choice(func(c *Config) *string { return &c.Preset }, presetNames...)},
		{"exp-name", aka("run-name"), OnFork, "A label, which goes into the run directory's name",
			text(func(c *Config) *string { return &c.ExpName }, "any text")},
		{Seed, nil, OnFork, "The source of all of training's randomness",
			count(func(c *Config) *int64 { return &c.Seed }, 0, 9e18)},
		{TotalTimesteps, aka("total-steps"), Live, "Environment steps to train for, rounded up to whole updates",
			count(func(c *Config) *int64 { return &c.TotalTimesteps }, 1, mostSteps)},
		{"time-limit", aka("max-ep-steps"), Fixed, "Steps after which an episode is cut short; auto is the environment's own limit",
			count(func(c *Config) *int { return &c.TimeLimit }, 0, 1e9).counting("steps").orZero("auto")},
	}},
	{"Rollout", []*Setting{
		{numEnvs, nil, Fixed, "Environments that run side by side, over all MPI ranks",
			count(func(c *Config) *int { return &c.NumEnvs }, 1, 1e6)},
		{"num-steps", aka("num-rollout-steps"), Fixed, "Steps that each environment takes in one update",
			count(func(c *Config) *int { return &c.NumSteps }, 1, mostBatch)},
		{"workers", aka("num-workers"), OnResume, "Threads that step the environments, of which two also learn; auto is one a core. It never changes the result",
			count(func(c *Config) *int { return &c.Workers }, 0, 4096).orZero("auto")},
		{"async", nil, Fixed, "Collect the next rollout while training on the last, with a policy one update behind",
			boolean(func(c *Config) *bool { return &c.Async })},
		{"norm-obs", nil, Fixed, "Normalise observations by their running mean and deviation",
			boolean(func(c *Config) *bool { return &c.NormObs })},
		{"norm-reward", nil, Fixed, "Divide rewards by the running deviation of the discounted return",
			boolean(func(c *Config) *bool { return &c.NormReward })},
		{"clip-reward", nil, Fixed, "The bound on the rewards that are learnt from, before norm-reward. Returns are logged whole",
			number(func(c *Config) *float64 { return &c.ClipReward }, 0, 1e9, 0).orZero("off")},
		{"clip-actions", nil, Fixed, "Clip continuous actions to their bounds before the environment gets them",
			boolean(func(c *Config) *bool { return &c.ClipActions })},
	}},
	{"Optimiser", []*Setting{
		{LearningRate, aka("lr"), Live, "AdamW's step size. An edit sets the rate now, and annealing goes on from there",
			number(func(c *Config) *float64 { return &c.LearningRate }, 0, 1, 1e-7)},
		{"anneal-lr", nil, Live, "Lower the rate in a straight line to zero at the last step",
			boolean(func(c *Config) *bool { return &c.AnnealLR })},
		{"adam-eps", nil, Fixed, "The term that keeps AdamW from dividing by zero",
			number(func(c *Config) *float64 { return &c.AdamEps }, 1e-12, 1, 0)},
		{"weight-decay", nil, Live, "How strongly AdamW shrinks every parameter, times the rate",
			number(func(c *Config) *float64 { return &c.WeightDecay }, 0, 1, 1e-4)},
		{"max-grad-norm", nil, Live, "The longest gradient that is applied without scaling it down",
			number(func(c *Config) *float64 { return &c.MaxGradNorm }, 0, 1e6, 0.01).orZero("off")},
		{"update-epochs", nil, Live, "Passes over each rollout",
			count(func(c *Config) *int { return &c.UpdateEpochs }, 1, 1000)},
		{numMinibatches, nil, Live, "Parts that each pass splits the rollout into",
			count(func(c *Config) *int { return &c.NumMinibatches }, 1, mostBatch).halving()},
		{"gradient-accumulation", nil, Live, "Minibatches whose gradients make one optimiser step",
			count(func(c *Config) *int { return &c.GradientAccumulation }, 1, mostBatch).halving()},
	}},
	{"Loss", []*Setting{
		{"gamma", nil, Live, "The discount on future rewards",
			discount(func(c *Config) *float64 { return &c.Gamma })},
		{"gae-lambda", nil, Live, "How far advantages look ahead: 0 trusts the critic, 1 trusts the rewards",
			discount(func(c *Config) *float64 { return &c.GAELambda })},
		{"clip-coef", aka("ppo-clip"), Live, "How far the probability ratio may move from 1 before it stops paying",
			number(func(c *Config) *float64 { return &c.ClipCoef }, 1e-4, 100, 0.01)},
		{"clip-vloss", nil, Live, "Clip the value's movement by clip-coef too",
			boolean(func(c *Config) *bool { return &c.ClipVLoss })},
		{"ent-coef", nil, Live, "The weight of the entropy bonus, which keeps the policy exploring",
			number(func(c *Config) *float64 { return &c.EntCoef }, 0, 100, 1e-4)},
		{"vf-coef", nil, Live, "The weight of the value loss",
			number(func(c *Config) *float64 { return &c.VFCoef }, 0, 1000, 0.01)},
		{"policy-coef", nil, Live, "The weight of the policy loss",
			number(func(c *Config) *float64 { return &c.PolicyCoef }, 0, 1000, 0.01)},
		{"target-kl", nil, Live, "End an update's passes when one's mean KL exceeds 1.5 times this",
			number(func(c *Config) *float64 { return &c.TargetKL }, 0, 100, 0.005).orZero("off")},
		{"norm-adv", nil, Live, "The samples over which advantages are normalised; true means minibatch",
			choice(func(c *Config) *AdvantageScope { return &c.NormAdv }, NormOff, NormMinibatch, NormBatch).asSwitch(NormOff, NormMinibatch)},
		{"recompute-adv", nil, Live, "Estimate values and advantages afresh before each pass",
			boolean(func(c *Config) *bool { return &c.RecomputeAdv })},
		{"log-ratio-range", nil, Fixed, "The bound on the log of the probability ratio",
			number(func(c *Config) *float64 { return &c.LogRatioRange }, 0.01, 80, 0)},
	}},
	{"Network", []*Setting{
		{"hidden", nil, Fixed, "The hidden layers of the actor, and of the critic",
			widths(func(c *Config) *[]int { return &c.Hidden })},
		{"activation", nil, Fixed, "The hidden layers' nonlinearity",
			choice(func(c *Config) *device.Activation { return &c.Activation }, device.Tanh, device.ReLU)},
		{"log-std-init", nil, Fixed, "The log of the continuous actions' first standard deviation",
			number(func(c *Config) *float64 { return &c.LogStdInit }, -20, 20, 0)},
		{"log-std-min", nil, Fixed, "The lowest that the log-std may go",
			number(func(c *Config) *float64 { return &c.LogStdMin }, -20, 20, 0)},
		{"log-std-max", nil, Fixed, "The highest that the log-std may go",
			number(func(c *Config) *float64 { return &c.LogStdMax }, -20, 20, 0)},
		{"channels", nil, Fixed, "The convolutions of an image: 8x8 with stride 4, 4x4 with stride 2, and then 3x3",
			widths(func(c *Config) *[]int { return &c.Channels })},
		{"encoder-size", nil, Fixed, "A dense layer that the actor and the critic share, after any convolutions",
			count(func(c *Config) *int { return &c.EncoderSize }, 0, 8192).orZero("off")},
		{"lstm-hidden-size", nil, Fixed, "The width of an LSTM that they share, which gives the policy memory",
			count(func(c *Config) *int { return &c.LSTMSize }, 0, 4096).orZero("off")},
		{"lstm-layers", nil, Fixed, "The LSTM's layers",
			count(func(c *Config) *int { return &c.LSTMLayers }, 1, 16)},
		{"seq-len", aka("context-length"), Fixed, "Steps that the LSTM's gradient flows back through. It must divide num-steps; auto is num-steps",
			count(func(c *Config) *int { return &c.SeqLen }, 0, mostBatch).orZero("auto")},
		{"use-last-action-reward", nil, Fixed, "Show the network its last action and reward",
			boolean(func(c *Config) *bool { return &c.UseLastActionReward })},
		{"share-policy", nil, Fixed, "Train one network for all of a team's agents, instead of one each",
			boolean(func(c *Config) *bool { return &c.SharePolicy })},
	}},
	{"Fine-tuning", []*Setting{
		{InitFrom, aka("pretrained"), Fixed, "A run or a checkpoint whose policy and normalisers this run starts from",
			text(func(c *Config) *string { return &c.InitFrom }, "a path")},
		{KLCoef, nil, Live, "The weight of the KL from that starting policy. An edit sets it now, and it decays from there",
			number(func(c *Config) *float64 { return &c.KLCoef }, 0, 1000, 0.001)},
		{"kl-coef-decay", nil, Fixed, "What kl-coef is multiplied by after each update",
			number(func(c *Config) *float64 { return &c.KLCoefDecay }, 0, 1, 0)},
		{"vf-warmup", nil, Fixed, "Updates at the start in which only the critic learns",
			count(func(c *Config) *int64 { return &c.VFWarmup }, 0, 1e9).counting("updates")},
		{"zero-initial-vf", nil, Fixed, "Start the critic's last layer at zero, instead of where it was",
			boolean(func(c *Config) *bool { return &c.ZeroInitialVF })},
		{"norm-value", nil, Fixed, "Have the critic predict returns less their running mean, over their running deviation",
			boolean(func(c *Config) *bool { return &c.NormValue })},
	}},
	{"Saving", []*Setting{
		{"save-interval", nil, Live, "How often to checkpoint; auto is 20 times a run and at least every 5 minutes",
			interval(func(c *Config) *Interval { return &c.SaveInterval })},
		{"keep-last", nil, OnResume, "How many of the newest checkpoints to keep, besides those you asked for; off keeps all",
			count(func(c *Config) *int { return &c.KeepLast }, 0, 1e6).orZero("off")},
		{"keep-interval", nil, OnResume, "Also keep the first checkpoint in each span of this many updates",
			count(func(c *Config) *int { return &c.KeepInterval }, 0, 1e9).counting("updates").orZero("off")},
		{"log-interval", nil, OnResume, "Updates between logged points; auto logs each one at first, and thins out in a long run",
			count(func(c *Config) *int { return &c.LogInterval }, 0, 1e9).counting("updates").orZero("auto")},
	}},
	{"Evaluation", []*Setting{
		{"eval-interval", nil, Live, "How often to evaluate while training; auto is 10 times a run, and early in a long one",
			interval(func(c *Config) *Interval { return &c.EvalInterval })},
		{"num-eval-runs", nil, OnResume, "Episodes in an evaluation",
			count(func(c *Config) *int { return &c.NumEvalRuns }, 1, MostEpisodes)},
		{"eval-seed", nil, OnResume, "The source of the evaluation episodes' starts, which are the same each time",
			count(func(c *Config) *int64 { return &c.EvalSeed }, 0, 9e18)},
		{"capture-video", nil, OnResume, "Save videos of evaluations, in the run's videos directory and in TensorBoard",
			boolean(func(c *Config) *bool { return &c.CaptureVideo })},
		{"video-interval", nil, OnResume, "Evaluations from one video to the next; the first and the final evaluation always have one",
			count(func(c *Config) *int { return &c.VideoInterval }, 1, 1e9).counting("evaluations")},
		{"video-max-steps", nil, OnResume, "The most steps that a video shows, of the evaluation's episodes one after another",
			count(func(c *Config) *int { return &c.VideoMaxSteps }, 1, 1e9)},
	}},
	{"Weights & Biases", []*Setting{
		{"track-wandb", aka("track"), OnResume, "Pass metrics, settings and videos to the wandb package of your Python",
			boolean(func(c *Config) *bool { return &c.TrackWandB })},
		{"wandb-project", aka("wandb-project-name"), OnResume, "The project that the run goes into; by default WANDB_PROJECT, or else ppotui",
			text(func(c *Config) *string { return &c.WandBProject }, "a name")},
		{"wandb-entity", nil, OnResume, "The team or user that owns the project; by default WANDB_ENTITY, or else your own",
			text(func(c *Config) *string { return &c.WandBEntity }, "a name")},
	}},
	{"Compute", []*Setting{
		{"device", nil, OnResume, "Where the network trains; auto takes a GPU when a minibatch is enough work to pay for it",
			processor(func(c *Config) *Device { return &c.Device })},
		{"backend", nil, OnResume, "What computes gradients: the tuned kernels, or gorgonia's autodiff as a slow check",
			choice(func(c *Config) *Backend { return &c.Backend }, Native, Gorgonia)},
	}},
}

// MostEpisodes is the longest evaluation.
const MostEpisodes = 1_000_000
