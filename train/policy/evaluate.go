package policy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
)

// EvalOptions say how to evaluate.
type EvalOptions struct {
	Episodes   int
	Seed       int64
	Stochastic bool
	// Opponent, unless it is nil, plays all sides but one. A policy that was trained by self-play
	// otherwise meets random moves.
	Opponent *Opponent
	// Limit, unless it is 0, cuts the episodes of a task that may not end at that step.
	// MostCut, unless it is 0, ends the evaluation when so many have been cut.
	Limit, MostCut int
	// Step, if not nil, is called in place of [Player.Act], and must call it.
	Step func(episode int, player *Player) error
	// Progress, if not nil, is told how many episodes have ended.
	Progress func(ended int)
}

// Evaluation is the raw return and the length of each episode. A team's return is
// its agents' mean, and against an opponent only the policy's own agents count.
type Evaluation struct {
	Returns []float64
	Lengths []int
	// Cut counts the episodes that the evaluation cut short of the task's own end, at step CutAt.
	Cut, CutAt int
	// Stats holds the means of the environment's own statistics, by name.
	Stats protocol.Metrics
	// Agents holds each agent's mean return and statistics by tag, if there are several.
	Agents protocol.Metrics
	// Games counts the results against an opponent, if there was one.
	Games Tally
}

// newPlayerFor returns a player that acts as some options say.
func (p *Policy) newPlayerFor(o EvalOptions) (*Player, error) {
	player, err := p.NewPlayer()
	if err != nil {
		return nil, err
	}
	player.Stochastic = o.Stochastic
	switch {
	case o.Opponent != nil:
		player.opponent = NewMover(o.Opponent.Policy)
	case p.Config.SelfPlay:
		player.opponent = NewMover(nil)
	}
	if p.MayNotEnd() && o.Limit > 0 {
		player.timeLimit = min(cmp.Or(p.Spec.TimeLimit, o.Limit), o.Limit)
	}
	return player, nil
}

// newPlayersFor returns one player, or several if their environments can step in one batch
// and nothing needs the episodes one by one. The caller must close them, even after an error.
func (p *Policy) newPlayersFor(o EvalOptions) (players []*Player, err error) {
	const mostPlayers = 16
	for len(players) < min(o.Episodes, mostPlayers) {
		player, err := p.newPlayerFor(o)
		if err != nil {
			return players, err
		}
		players = append(players, player)
		member, canJoin := player.Env.(joiner)
		if !canJoin || o.Step != nil || o.MostCut > 0 || p.Borrowed != nil {
			break
		}
		if first := players[0]; player != first {
			member.Join(first.Env)
			player.own, player.opponent = first.own, first.opponent
		}
	}
	return players, nil
}

func closeAll(players []*Player) {
	for _, player := range players {
		player.Close()
	}
}

// Evaluate plays a fixed number of episodes, each to its end.
func (p *Policy) Evaluate(ctx context.Context, o EvalOptions) (e Evaluation, err error) {
	defer Recover(&err)
	players, err := p.newPlayersFor(o)
	defer closeAll(players)
	if err != nil {
		return e, err
	}

	totals := make([]agentTotals, p.Spec.Agents)
	for i := range totals {
		totals[i].stats = NewStatSums(p.Spec)
	}
	for len(e.Returns) < o.Episodes && (o.MostCut == 0 || e.Cut < o.MostCut) {
		first := len(e.Returns)
		round := players[:min(len(players), o.Episodes-first)]
		if err := o.play(ctx, round, first); err != nil {
			return e, err
		}
		for _, player := range round {
			e.add(player, totals)
		}
		if o.Progress != nil {
			o.Progress(len(e.Returns))
		}
	}

	team := NewStatSums(p.Spec)
	for i := range totals {
		team.Merge(&totals[i].stats)
		if len(totals) > 1 && totals[i].episodes > 0 {
			prefix := protocol.AgentTag(i, "eval/")
			e.Agents.Add(prefix+"avg_return", totals[i].rewards/totals[i].episodes)
			totals[i].games.Report(&e.Agents, prefix)
			totals[i].stats.Report(&e.Agents, prefix+"env/")
		}
	}
	team.Report(&e.Stats, "")
	return e, nil
}

// agentTotals adds up the episodes in which the policy played an agent.
type agentTotals struct {
	episodes, rewards float64
	games             Tally
	stats             StatSums
}

// add counts the episode that a player has ended, and adds it to each agent's totals.
func (e *Evaluation) add(player *Player, totals []agentTotals) {
	e.Returns = append(e.Returns, player.Return)
	e.Lengths = append(e.Lengths, player.Length)
	if player.TimedOut && player.Length != player.policy.Spec.TimeLimit {
		e.Cut++
		e.CutAt = player.Length
	}
	var game Tally
	if player.opponent != nil {
		game[player.ResultOf(player.Side)]++
	}
	e.Games.Add(&game)
	for i := range totals {
		if !player.plays(i) {
			continue
		}
		totals[i].episodes++
		totals[i].rewards += player.Agents[i].Return
		totals[i].games.Add(&game)
		totals[i].stats.Merge(&player.agentStats[i])
	}
}

// play has each player play an episode to its end, from the first episode on.
func (o *EvalOptions) play(ctx context.Context, players []*Player, first int) error {
	for i, player := range players {
		if err := player.Begin(o.Seed, first+i); err != nil {
			return fmt.Errorf("evaluating episode %d: %w", first+i, err)
		}
	}
	// All choose before any steps, so that their environments can step as a batch.
	phases := []func(episode int, player *Player) error{
		func(_ int, player *Player) error { return player.chooseActions() },
		func(_ int, player *Player) error { return player.takeActions() },
	}
	if o.Step != nil {
		phases = []func(int, *Player) error{o.Step}
	}
	isInPlay := func(player *Player) bool { return !player.Ended() }
	for slices.ContainsFunc(players, isInPlay) {
		for _, phase := range phases {
			for i, player := range players {
				if player.Ended() {
					continue
				}
				if err := cmp.Or(phase(first+i, player), ctx.Err()); err != nil {
					return fmt.Errorf("evaluating episode %d: %w", first+i, err)
				}
			}
		}
	}
	return nil
}

// MeanStd returns the mean and the population standard deviation of the returns.
func (e *Evaluation) MeanStd() (mean, std float64) {
	if len(e.Returns) == 1 {
		return e.Returns[0], 0
	}
	return stat.PopMeanStdDev(e.Returns, nil)
}

// String describes the returns, or the results of games, in a few words.
func (e *Evaluation) String() string {
	mean, std := e.MeanStd()
	episodes := format.Plural(len(e.Returns), "episode")
	text := fmt.Sprintf("return %s ± %s over %s", format.Number(mean), format.Number(std), episodes)
	if e.Games.Games() > 0 {
		text = e.Games.String()
	}
	if e.Cut > 0 {
		text += fmt.Sprintf(", %d cut at step %s", e.Cut, format.Count(int64(e.CutAt)))
	}
	return text
}

// Metrics returns the evaluation under its eval/ tags.
func (e *Evaluation) Metrics() (m protocol.Metrics) {
	mean, std := e.MeanStd()
	steps := 0
	for _, length := range e.Lengths {
		steps += length
	}
	m.Add(protocol.TagEvalReturn, mean)
	m.Add(protocol.TagEvalStd, std)
	m.Add(protocol.TagEvalLength, float64(steps)/float64(len(e.Lengths)))
	if e.Cut > 0 {
		m.Add(protocol.TagEvalCut, float64(e.Cut))
	}
	e.Games.Report(&m, protocol.EvalGroup)
	for _, s := range e.Stats {
		m.Add("eval/env/"+s.Tag, s.Value)
	}
	return append(m, e.Agents...)
}
