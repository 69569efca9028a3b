package rollout

import (
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/policy"
)

// AgentGroup is the agents that one network controls in this rank's environments, and
// their experience. Without a team there is one group, with an agent for each environment.
type AgentGroup struct {
	*Buffer
	*policy.Member
	Global *GlobalBatch
	// recording is the buffer that the workers write. It is Buffer itself, unless they
	// collect ahead with a lagging policy.
	recording *Buffer
	lagging   *laggingPolicy // nil without the async setting
	// replica is the network on the device where it learns.
	replica    *model.Replica
	estimators []*valueEstimator // one for each worker

	// agents is in the order of the environments.
	agents       []*agentSlot
	agentsPerEnv int
	steps        int

	obsMoments   policy.Moments
	rewardScaler *rewardScaler    // nil without norm-reward
	valueNorm    *valueNormalizer // nil without norm-value
	pending      *pendingMoves    // nil for a lone agent, which never waits
	// frozen is nil unless the run fine-tunes. ObsNorm then learns nothing itself, and
	// only the adapter, if there is one, moves it.
	frozen  *frozenPolicy
	adapter *policy.Adapter

	// These have a row for each agent, at the current step. stepValues is nil unless the
	// critic shares the actor's trunk. A separate one is far cheaper in batches, after the rollout.
	stepInputs        device.Inputs
	stepDistributions device.Matrix
	stepValues        []float32
}

// newAgentGroup returns a group with no agents yet. padded says that some rows may stand for no step.
func newAgentGroup(
	p *policy.Policy, m *policy.Member, replica *model.Replica, peers *ranks.Group, padded bool,
) *AgentGroup {
	config, shape := &p.Config, m.Net.Spec
	agentsPerEnv := p.Spec.Agents / len(p.Members)
	firstEnv, endEnv := peers.ShardRange(config.NumEnvs)
	localAgents := (endEnv - firstEnv) * agentsPerEnv
	allAgents := config.NumEnvs * agentsPerEnv
	g := &AgentGroup{
		Member:            m,
		Global:            newGlobalBatch(allAgents * config.NumSteps),
		replica:           replica,
		agentsPerEnv:      agentsPerEnv,
		steps:             config.NumSteps,
		obsMoments:        policy.NewMoments(m.Observation.Size),
		stepInputs:        shape.NewInputs(localAgents),
		stepDistributions: device.NewMatrix(localAgents, shape.PolicySize()),
	}
	weighted := padded || config.Async
	g.Buffer = newBuffer(g.Global.localPart(peers, config.NumEnvs), config.ChunkLength(), shape, weighted)
	g.recording = g.Buffer
	if config.Async {
		g.recording = newBuffer(newGlobalBatch(g.Obs.Rows), config.ChunkLength(), shape, weighted)
		g.lagging = &laggingPolicy{net: m.Net.Clone()}
	} else if shape.HasTrunk() {
		g.stepValues = make([]float32, localAgents)
	}
	if p.Spec.Agents > 1 {
		g.pending = newPendingMoves(shape, allAgents, firstEnv*agentsPerEnv)
	}
	if config.NormReward {
		g.rewardScaler = newRewardScaler(allAgents)
	}
	if config.NormValue {
		g.valueNorm = new(valueNormalizer)
	}
	if config.InitFrom != "" {
		g.frozen = newFrozenPolicy(m.Net, firstEnv*agentsPerEnv, endEnv*agentsPerEnv, allAgents)
		g.Frozen = device.NewMatrix(g.Obs.Rows, shape.PolicySize()+shape.Continuous)
		g.startAdapting()
	}
	return g
}

func (g *AgentGroup) addAgent(p *policy.Policy) *agentSlot {
	agent := &agentSlot{
		group:           g,
		lastMove:        noRow,
		stateAtMove:     make([]float32, g.Net.StateSize()),
		opponent:        noOpponent,
		index:           len(g.agents),
		moments:         policy.NewMoments(g.Observation.Size),
		stats:           policy.NewStatSums(p.Spec),
		unfinishedStats: policy.NewStatSums(p.Spec),
	}
	g.agents = append(g.agents, agent)
	return agent
}

// obsStatistics returns the normaliser that counts the observations, or nil if none does.
func (g *AgentGroup) obsStatistics() *policy.Normalizer {
	switch {
	case g.adapter != nil:
		return g.adapter.Seen
	case g.frozen != nil:
		return nil
	}
	return g.ObsNorm
}

// updateObsNorm moves ObsNorm by what all ranks observed in a rollout.
func (g *AgentGroup) updateObsNorm(peers *ranks.Group) {
	statistics := g.obsStatistics()
	if statistics == nil {
		return
	}
	for _, agent := range g.agents {
		g.obsMoments.Absorb(&agent.moments)
	}
	g.obsMoments.SumOverRanks(peers)
	statistics.Merge(&g.obsMoments)
	if g.adapter != nil {
		g.adapt()
	}
}

// forward runs the network for the agents of the environments from firstEnv up to endEnv.
func (g *AgentGroup) forward(actor *model.Actor, firstEnv, endEnv int) error {
	end := endEnv * g.agentsPerEnv
	for first := firstEnv * g.agentsPerEnv; first < end; first += actor.MaxRows() {
		values := g.stepValues
		if values != nil {
			values = values[first:]
		}
		inputs := g.stepInputs.Slice(first, min(first+actor.MaxRows(), end))
		distributions, err := actor.Act(values, inputs)
		if err != nil {
			return err
		}
		copy(g.stepDistributions.Slice(first, end).Data, distributions.Data)
	}
	return nil
}
