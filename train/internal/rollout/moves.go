package rollout

// moveCounts has how many of an agent's moves have been learnt from, and how many were [unanswered].
type moveCounts struct{ learnt, unanswered int64 }

// rowsOf returns the group of an environment's agent, and the first of its rows in the global batch.
func (c *Collector) rowsOf(env, agent int) (group *AgentGroup, first int) {
	if len(c.Groups) > 1 {
		return c.Groups[agent], env * c.steps
	}
	return c.Groups[0], (env*c.policy.Spec.Agents + agent) * c.steps
}

// countMoves adds a rollout's moves to each agent's counts.
func (c *Collector) countMoves() {
	for agent := range c.moves {
		for env := range c.policy.Config.NumEnvs {
			group, first := c.rowsOf(env, agent)
			for _, end := range group.Global.endings[first : first+c.steps] {
				if end == unanswered {
					c.moves[agent].unanswered++
				} else if !end.isPadding() {
					c.moves[agent].learnt++
				}
			}
		}
	}
}

// StarvedAgent returns an agent that waits so long for its turns that most of its moves are not learnt from.
func (c *Collector) StarvedAgent() (agent int, found bool) {
	const convincing = 50
	for agent, moves := range c.moves {
		if moves.unanswered > moves.learnt+convincing {
			return agent, true
		}
	}
	return 0, false
}
