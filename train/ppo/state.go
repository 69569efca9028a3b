package ppo

import (
	"cmp"
	"math"
	"sync/atomic"
	"time"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/sysinfo"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/autodiff"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/model/placement"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/internal/rollout"
	"github.com/ppotui/ppotui/train/internal/stream"
	"github.com/ppotui/ppotui/train/policy"
)

// algorithm is the state of PPO on one rank. It knows nothing of commands, logs or files.
type algorithm struct {
	// A checkpoint holds all of these.
	timeline settings.Timeline
	policy   *policy.Policy
	learners []*learner // one for each of the policy's networks
	rollout  *rollout.Collector
	updates  int64
	// trained is the time spent collecting and learning, without pauses.
	trained time.Duration
	// importedSteps are those that another trainer took.
	importedSteps int64

	placement *placement.Placement
	peers     rankSync

	// last describes the latest update, for all learners together.
	last updateStats
	// divergedUpdates counts the updates in a row in which some learner had no finite gradient.
	divergedUpdates int
	// origin is the checkpoint that was last loaded, if any. envsRestored says that the
	// environments came back with it, and did not have to start new episodes.
	origin       *checkpoint.Info
	envsRestored bool
	// notes are for the user, when the run starts.
	notes []string
	// interrupted ends the rollout under way, and any later one.
	interrupted atomic.Bool
}

// rolloutGrace is how long a stop waits for a rollout, before it gives up those steps.
const rolloutGrace = time.Second

// interruptSoon is for a run that has been told to stop. Any goroutine may call it.
func (a *algorithm) interruptSoon() {
	time.AfterFunc(rolloutGrace, func() { a.interrupted.Store(true) })
}

// settings returns the settings in force.
func (a *algorithm) settings() *settings.Config { return &a.timeline.Now }

// step returns the number of environment steps taken.
func (a *algorithm) step() int64 { return a.updates * a.settings().BatchSize() }

// complete reports whether the run has taken all of its steps.
func (a *algorithm) complete() bool { return a.updates >= a.settings().Updates() }

// build makes the networks, with no weights yet, and the environments.
func (a *algorithm) build() error {
	c := a.settings()
	spec, err := policy.Describe(c)
	if err != nil {
		return err
	}
	if err := checkRanks(c, spec, a.peers.group.Size()); err != nil {
		return err
	}
	if err := checkMemory(c, spec, a.peers.group, sysinfo.Memory()); err != nil {
		return err
	}

	a.policy = policy.New(*c, spec, cpu.New())
	a.updates, a.divergedUpdates = 0, 0
	// The choice goes by the settings at step 0, so that an edit and a resume cannot change it.
	a.placement, err = placement.Place(placementRequest(&a.timeline.Start, spec), a.peers.group, a.buildOn)
	if err != nil {
		return err
	}
	if c.Backend == settings.Gorgonia {
		for _, l := range a.learners {
			l.Backend = autodiff.New(l.Net)
		}
	}
	return nil
}

func placementRequest(c *settings.Config, spec envs.Spec) placement.Request {
	agents, _ := networkBatch(c, spec)
	device := c.Device.InForce()
	return placement.Request{
		Shape:       policy.Shape(c, spec),
		Envs:        c.NumEnvs,
		Agents:      agents,
		Steps:       c.NumSteps,
		Minibatches: c.NumMinibatches,
		SOAP:        c.Optimizer == settings.SOAP,
		Async:       c.Async,
		CPU:         device.CPU,
		CUDA:        device.CUDA,
		Ordinal:     device.Ordinal,
		Gorgonia:    c.Backend == settings.Gorgonia,
	}
}

// WantsGPU reports whether a run of one process would train on a GPU, if it had one.
func WantsGPU(c *settings.Config) (bool, error) {
	spec, err := policy.Describe(c)
	if err != nil {
		return false, err
	}
	return placementRequest(c, spec).WantsGPU(1), nil
}

// buildOn makes the collector and the learners for a device, in place of any others.
func (a *algorithm) buildOn(p *placement.Placement) (err error) {
	a.close()
	var replicas []*model.Replica
	for _, member := range a.policy.Members {
		replicas = append(replicas, member.Net.On(p.ForLearner()))
	}
	a.rollout, err = rollout.New(a.policy, a.peers.group, replicas, p.Acting)
	if err != nil {
		return err
	}
	a.rollout.Interrupted = &a.interrupted
	a.learners = nil
	for i, group := range a.rollout.Groups {
		l := &learner{Learner: model.NewLearner(replicas[i], &group.Samples), AgentGroup: group, index: i, rateScale: 1}
		l.shuffle = stream.New()
		if a.settings().Optimizer == settings.SOAP {
			l.UseSOAP()
		}
		l.Distribute(a.peers.group, a.settings().NumEnvs)
		a.learners = append(a.learners, l)
	}
	if len(a.learners) == 1 && a.learningCores() > 1 {
		a.learners[0].UseSecondCore(cpu.New())
	}
	return nil
}

// learningCores returns how many cores the run may use while it learns.
func (a *algorithm) learningCores() int {
	c, cores := a.settings(), a.peers.group.Host().Cores
	if c.Async {
		return cores - a.rollout.Workers()
	}
	return min(cores, cmp.Or(c.Workers, cores))
}

// initialize gives the networks their first weights, and warms their normalisers up if that is quick.
// source is the checkpoint that init-from names, or nil.
func (a *algorithm) initialize(source *checkpoint.Checkpoint) error {
	c := a.settings()
	if source == nil {
		for i, member := range a.policy.Members {
			rng := stream.New().Open(c.Seed, stream.Weights, i, 0)
			member.Net.Initialize(rng, c.LogStdInit)
		}
	}
	if err := a.inherit(source); err != nil {
		return err
	}
	if c.ZeroInitialVF {
		for _, member := range a.policy.Members {
			member.Net.RescaleValues(0, 0)
		}
	}
	return a.warmUpQuickly()
}

// start begins the first episodes. On ranks other than 0, first has rank 0's initial weights.
func (a *algorithm) start(first *checkpoint.Checkpoint) error {
	if first != nil {
		if err := a.loadTensors(first); err != nil {
			return err
		}
	}
	if err := a.upload(); err != nil {
		return err
	}
	return a.rollout.Start()
}

// upload copies the weights and the optimisers' state to the device.
func (a *algorithm) upload() error {
	for _, l := range a.learners {
		if err := l.Upload(); err != nil {
			return err
		}
	}
	return nil
}

// state lists the run's tensors, for saving or for loading.
func (a *algorithm) state(tape *checkpoint.Tape) {
	a.policy.State(tape, "")
	for _, l := range a.learners {
		l.optimizerState(tape)
		l.rateState(tape)
	}
	a.rollout.State(tape)
}

// optimizerState lists Adam's moments, and SOAP's bases if there are any.
func (l *learner) optimizerState(tape *checkpoint.Tape) {
	for _, tensor := range l.Net.Tensors {
		checkpoint.Tensor(tape, l.Prefix+"adam.m."+tensor.Name, tensor.Of(l.M.Host), tensor.Shape...)
		checkpoint.Tensor(tape, l.Prefix+"adam.v."+tensor.Name, tensor.Of(l.V.Host), tensor.Shape...)
	}
	checkpoint.Scalar(tape, l.Prefix+"adam.steps", &l.Steps)
	for i := range l.SOAP {
		layer := &l.SOAP[i]
		basisState(tape, l.Prefix+"soap.outputs."+layer.Weight.Name, &layer.Outputs)
		basisState(tape, l.Prefix+"soap.inputs."+layer.Weight.Name, &layer.Inputs)
	}
}

func basisState(tape *checkpoint.Tape, name string, basis *model.Eigenbasis) {
	if basis.Size > 0 {
		checkpoint.Tensor(tape, name+".covariance", basis.Covariance.Host, basis.Size, basis.Size)
		checkpoint.Tensor(tape, name+".vectors", basis.Vectors.Host, basis.Size, basis.Size)
	}
}

// checkpoint returns the present state, as far as this rank knows it.
func (a *algorithm) checkpoint(reason checkpoint.Reason) (*checkpoint.Checkpoint, error) {
	info := checkpoint.Info{Step: a.step(), Update: a.updates, Reason: reason, Time: time.Now(), Trained: a.trained}
	info.ImportedSteps = a.importedSteps
	info.EvalLimit = a.evalEpisodes().Limit
	if recent := a.rollout.Episodes.RecentReturn(); !math.IsNaN(recent) {
		info.Return = &recent
	}
	if league := a.rollout.League; league != nil {
		info.Rating = new(league.Rating.Elo)
		info.RecentGames = league.Recent
	}
	c := &checkpoint.Checkpoint{Info: info, Timeline: a.timeline}
	tape := c.Saving()
	a.state(tape)
	return c, tape.Err()
}

func (a *algorithm) loadTensors(saved *checkpoint.Checkpoint) error {
	tape := saved.Loading()
	a.state(tape)
	return tape.Err()
}

// load makes a checkpoint the present state.
func (a *algorithm) load(saved *checkpoint.Checkpoint) (err error) {
	if err := a.loadTensors(saved); err != nil {
		return err
	}
	a.timeline = saved.Timeline
	a.updates, a.trained = saved.Update, saved.Trained
	a.importedSteps = saved.ImportedSteps
	a.divergedUpdates = 0
	a.origin = &saved.Info
	a.envsRestored, err = a.rollout.Resume(saved.Update)
	if err != nil {
		return err
	}
	return a.upload()
}

// close releases the environments, their workers and the device.
func (a *algorithm) close() {
	if a.rollout != nil {
		a.rollout.Close()
	}
	for _, l := range a.learners {
		l.Close()
	}
	if a.placement != nil {
		a.placement.Close()
	}
	a.rollout, a.placement = nil, nil
}
