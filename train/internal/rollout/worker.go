package rollout

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/train/internal/stream"
	"github.com/ppotui/ppotui/train/policy"
)

// envSlot is one environment, with its agents and its random stream.
type envSlot struct {
	*policy.Instance
	// index counts on this rank, and number over all ranks.
	index, number int
	agents        []*agentSlot
	stream        *stream.Stream
	rng           *rand.Rand
	// In self-play, match is that of the episode under way. games has the rollout's results
	// against the league, and duels has each opponent's [policy.Instance.Duels].
	match match
	games policy.Tally
	duels []policy.Tally
}

// wrapError says which environment an error is from.
func (e *envSlot) wrapError(p *policy.Policy, err error) error {
	return fmt.Errorf("%s (environment %d): %w", p.Config.Env, e.number, err)
}

// explainFailureToMake is for an environment that is not the first to be made.
func (e *envSlot) explainFailureToMake(p *policy.Policy, err error) error {
	return e.wrapError(p, fmt.Errorf("%w; if there can be only one instance, use --num-envs 1, without --async", err))
}

// worker steps some of the environments.
type worker struct {
	*Collector
	own []*envSlot
	// These have one for each group.
	samplers   []sampler
	estimators []*valueEstimator
	// opponents has a mover for each of the league's, or is nil without self-play.
	opponents []*policy.Mover
	// stepsTaken counts its steps of the rollout under way.
	stepsTaken atomic.Int64
}

// sampler is the actor that a worker acts with for one group, and where it lists the rows
// to bootstrap. It shares both with the value estimator, unless it collects ahead.
type sampler struct {
	actor         *model.Actor
	bootstrapRows *bootstrapRows
}

func newWorker(c *Collector, own []*envSlot) *worker {
	w := &worker{Collector: c, own: own}
	firstEnv, timeLimit := own[0].index, policy.TrainingLimit(&c.policy.Config, c.policy.Spec)
	for _, group := range c.Groups {
		critic := group.replica.NewActor(group.lagging != nil)
		estimator := newValueEstimator(group, critic, firstEnv, firstEnv+len(own), timeLimit)
		group.estimators = append(group.estimators, estimator)
		w.estimators = append(w.estimators, estimator)

		r := sampler{estimator.actor, estimator.bootstrapRows}
		if group.lagging != nil {
			r = sampler{model.NewActor(group.lagging.net), newBootstrapRows(group, len(own), timeLimit)}
		}
		w.samplers = append(w.samplers, r)
	}
	if c.League != nil {
		w.opponents = c.League.newMovers()
	}
	return w
}

func (w *worker) do(j job) (err error) {
	defer policy.Recover(&err)
	switch j.task {
	case makeEnvs:
		return w.makeEnvs()
	case wholeRollout:
		return w.collectRollout(j.update)
	case oneStep:
		return w.takeTurn(j.update, j.turn)
	case finishValues:
		return w.finishValues()
	case runFrozenPolicy:
		return w.runFrozenPolicy()
	default:
		return w.estimateValues(j.task)
	}
}

// makeEnvs makes the worker's environments, but for the rank's first, which is there already.
func (w *worker) makeEnvs() (err error) {
	first := w.own[0]
	if first.index > 0 {
		first.Instance, err = w.policy.NewInstanceApart(w.FirstInstance(), first.number)
		if err != nil {
			return first.explainFailureToMake(w.policy, err)
		}
	}
	for _, env := range w.own[1:] {
		env.Instance, err = w.policy.NewInstanceBeside(first.Instance, env.number)
		if err != nil {
			return env.explainFailureToMake(w.policy, err)
		}
	}
	for _, env := range w.own {
		for i, agent := range env.agents {
			agent.Agent = &env.Agents[i]
		}
	}
	return nil
}

// collectRollout takes the worker's environments through a whole rollout, as many at a
// time as its actor takes in a batch. The lanes of one environment cannot be parted.
func (w *worker) collectRollout(update int64) error {
	w.beginRollout(update)
	size := w.samplers[0].actor.MaxRows()
	if w.own[0].IsLane() {
		size = len(w.own)
	}
	for batch := range slices.Chunk(w.own, size) {
		firstEnv := batch[0].index
		for t := range w.steps {
			w.observe(batch)
			for i, group := range w.Groups {
				if err := group.forward(w.samplers[i].actor, firstEnv, firstEnv+len(batch)); err != nil {
					return err
				}
			}
			if err := w.act(batch, t); err != nil {
				return err
			}
		}
	}
	return w.finishValues()
}

func (w *worker) beginRollout(update int64) {
	for _, r := range w.samplers {
		r.bootstrapRows.clear()
	}
	for _, env := range w.own {
		env.rng = env.stream.Open(w.policy.Config.Seed, stream.Rollout, env.number, update)
		env.games = policy.Tally{}
		clear(env.duels)
		for _, agent := range env.agents {
			agent.beginRollout()
		}
	}
}

// finishValues estimates the values that a rollout lacks. In the background it leaves
// that to [Collector.Reweight], since the critic is being trained meanwhile.
func (w *worker) finishValues() error {
	if w.background != nil {
		return nil
	}
	return w.estimateValues(finishValues)
}

func (w *worker) estimateValues(t task) error {
	for _, estimator := range w.estimators {
		if err := estimator.estimate(t); err != nil {
			return err
		}
	}
	return nil
}

// observe settles who plays each agent's next move, and writes the network's inputs for it.
func (w *worker) observe(batch []*envSlot) {
	for _, env := range batch {
		for i, agent := range env.agents {
			if w.League != nil {
				agent.opponent = env.match.opponentAt(env.Length, w.policy.Spec.Sides[i])
			}
			agent.observe()
		}
	}
}

// act samples all of a batch's actions before it takes any, so that environments in
// another process get theirs in one message.
func (w *worker) act(batch []*envSlot, t int) error {
	if w.Interrupted.Load() {
		return ErrInterrupted
	}
	for _, env := range batch {
		if err := w.sampleActions(env); err != nil {
			return env.wrapError(w.policy, err)
		}
		env.Queue()
	}
	for _, env := range batch {
		if err := w.step(env, t); err != nil {
			return env.wrapError(w.policy, err)
		}
	}
	w.stepsTaken.Add(int64(len(batch)))
	return nil
}

func (w *worker) sampleActions(env *envSlot) (err error) {
	for i, agent := range env.agents {
		switch {
		case agent.learnsNext():
			err = agent.sample(w.samplers[w.policy.MemberOf(i)].actor, env.rng)
		case agent.ActsNext():
			err = w.opponents[agent.opponent].Move(env.Instance, i, true, env.rng)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// step takes the chosen actions. An episode that ends is reset at once.
func (w *worker) step(env *envSlot, t int) error {
	if err := env.Step(); err != nil {
		return err
	}
	isLast := t == w.steps-1
	for i, agent := range env.agents {
		bootstrap := w.samplers[w.policy.MemberOf(i)].bootstrapRows
		agent.recordStep(t, bootstrap)
		if isLast {
			agent.endRollout(bootstrap)
		}
		if agent.ending().endsEpisode() {
			agent.stats.Add(agent.Agent)
		}
		agent.stats.AddReported(env.Reported)
		if isLast && agent.ending() == continues && w.policy.OpenEnded() && w.Episodes.Ended() == 0 {
			if err := agent.unfinishedStats.AddUnfinished(env.Instance); err != nil {
				return err
			}
		}
	}
	if !env.Ended() {
		return nil
	}
	if w.League != nil {
		env.countResult()
		env.match = w.League.drawMatch(env.rng)
	}
	return env.NextEpisode(env.rng.Uint64())
}
