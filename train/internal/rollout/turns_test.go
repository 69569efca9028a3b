package rollout

import (
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

// forcedNim has no choices: the first player moves at steps 0, 2 and 4, and wins. Step t pays both 100·(t + 1).
const forcedNim = "env=" + testenv.Nim + " .most=1 .wage=100 self-play=false share-policy=false "

func TestAMoveGetsTheRewardsUntilItsPlayersNextTurn(t *testing.T) {
	c := collect(t, forcedNim+"num-steps=5", 1)
	first, second := c.Groups[0], c.Groups[1]
	expectClose(t, "the first player's rewards", first.rawRewards, 100+200, 300+400, 500+1, 0, 0)
	expectClose(t, "its sample weights", first.SampleWeights, 1, 1, 1, 0, 0)
	expectClose(t, "the second player's rewards", second.rawRewards, 200+300, 400+500-1, 0, 0, 0)
	expectClose(t, "its sample weights", second.SampleWeights, 1, 1, 0, 0, 0)

	// The second player's return has the reward from before its first move too.
	returns := []float64{c.AgentEpisodes[0].Returns.Mean(), c.AgentEpisodes[1].Returns.Mean()}
	expectClose(t, "the returns", returns, 1501, 1499)
	expectClose(t, "the game's length", []float64{c.Episodes.Lengths.Mean()}, 5)
}

func TestARolloutsEndCutsOffMovesByTheirValues(t *testing.T) {
	for _, test := range []struct {
		name, words      string
		weights, returns []float64
	}{
		// The critic values step t at 10·t.
		{"it is the player's turn", "num-steps=4", []float64{1, 1, 0, 0}, []float64{300 + 700 + 40, 700 + 40, 0, 0}},
		{"its move is unanswered", "num-steps=3", []float64{1, 0, 0}, []float64{300 + 20, 0, 0}},
		{"the time is up at its turn", "num-steps=2 .limit=2", []float64{1, 0}, []float64{300 + 20, 0}},
	} {
		c := collect(t, forcedNim+test.words, 1)
		c.EstimateAdvantages(1, 1)
		expectClose(t, test.name+": weights", c.Groups[0].SampleWeights, test.weights...)
		expectClose(t, test.name+": returns", c.Groups[0].Returns, test.returns...)
	}
}

func TestAGameThatSpansRolloutsIsCountedWhole(t *testing.T) {
	c := collect(t, forcedNim+"num-steps=4", 1)
	testenv.Must(t, c.Collect(1, 1))
	returns := []float64{c.AgentEpisodes[0].Returns.Mean(), c.AgentEpisodes[1].Returns.Mean()}
	expectClose(t, "the returns", returns, 1501, 1499)
	// Its move of step 3 was unanswered, and comes first.
	second := c.Groups[1]
	expectClose(t, "the second player's rewards", second.rawRewards, 400+500-1, 200+300, 0, 0)
	expectClose(t, "its sample weights", second.SampleWeights, 1, 1, 0, 0)
	expectClose(t, "the steps that it saw", []float32{second.Obs.Row(0)[0], second.Obs.Row(1)[0]}, 3, 1)
}

func TestAMoveIsLearntFromOnceHoweverLongItWaits(t *testing.T) {
	// The first of 10 players moves at steps 0, 10 and 20, and the rollouts have 4 steps.
	words := "env=" + testenv.Nim + " .players=10 .pile=30 .most=1 .wage=1 self-play=false share-policy=false num-steps=4"
	c := collectRelay(t, words+withLSTM, false)
	first := c.Groups[0]
	valueWhenMade := float64(first.Values[0])
	var rewards, values []float64
	for update := int64(1); update < 6; update++ {
		testenv.Must(t, c.Collect(update, 1))
		for row, weight := range first.SampleWeights {
			if weight > 0 {
				rewards = append(rewards, first.rawRewards[row])
				values = append(values, float64(first.Values[row]))
			}
		}
	}
	expectClose(t, "the rewards", rewards, 55, 155)
	expectClose(t, "the first move's value", values[:1], valueWhenMade)
}

func TestMemoryRunsOverAPlayersOwnMoves(t *testing.T) {
	c := collectRelay(t, "env="+testenv.Nim+" .pile=9 .wage=0.1 .players=3 num-steps=24 self-play=false"+withLSTM, false)
	group := c.Groups[0]
	testenv.Must(t, c.Collect(1, 1)) // It opens with pending moves.
	acted := append([]float32{}, group.Values...)
	testenv.Must(t, c.RecomputeValues()) // It replays each chunk from its stored state, as learning does.
	moves := 0
	for row, value := range acted {
		if !group.Global.IsPadding(row) {
			moves++
			expectClose(t, "a replayed value", group.Values[row:row+1], float64(value))
		}
	}
	if moves < 20 {
		t.Errorf("the rollout has %d moves", moves)
	}
}

func TestACentralCriticSeesItsTeammates(t *testing.T) {
	c := collectRelay(t, "central-critic=true .agents=3 .secret=7 num-steps=7", false)
	last := c.Groups[2] // Its teammates end after 3 and 5 steps, and are then shown NaN.
	cue := float64(last.Obs.Row(0)[1])
	if last.Obs.Cols != 2 {
		t.Errorf("the actor has %d inputs, want its own 2", last.Obs.Cols)
	}
	expectClose(t, "step 0", last.CriticObs.Row(0), 7, 7*cue, 0, cue, 0, cue)
	expectClose(t, "step 2", last.CriticObs.Row(2), 7, 7*cue, 2, 0, 2, 0)
	expectClose(t, "step 4", last.CriticObs.Row(4), 7, 7*cue, 0, 0, 4, 0)
	expectClose(t, "step 6", last.CriticObs.Row(6), 7, 7*cue, 0, 0, 0, 0)

	inGame := collectRelay(t, "central-critic=true .agents=3 sides=0,1,0", false)
	if own, alone := inGame.Groups[0].CriticObs.Cols, inGame.Groups[1].CriticObs.Cols; own != 2 || alone != 0 {
		t.Errorf("with sides, the critics have %d and %d more inputs, want 2 and 0", own, alone)
	}
}
