package health

import (
	"fmt"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
)

// A collapse begins when the return has lost one share of its gain, and ends only when the loss
// is down to a much smaller one. A return that has crept up a little has not recovered.
const (
	collapsedLoss = 0.7
	recoveredLoss = 0.2
)

// collapse follows a fall of the return, from its start to the recovery.
type collapse struct {
	// updatesDown counts the latest updates in a row with a collapsed return.
	updatesDown int
	standing    bool
	// These are from when it was found.
	fall          string
	suggestedRate float64
}

// observe returns a finding if the collapse is new.
func (c *collapse) observe(run *runState) *protocol.Finding {
	const firstUpdate = 21
	loss := run.bestReturn - run.Return
	if c.standing {
		if loss <= recoveredLoss*run.gain() {
			*c = collapse{}
		}
		return nil
	}

	update := run.step / run.timeline.Now.BatchSize()
	if update >= firstUpdate && run.hasLearned() && loss > collapsedLoss*run.gain() {
		c.updatesDown++
	} else {
		c.updatesDown = 0
	}
	if c.updatesDown < leastUpdatesDown(run) {
		return nil
	}
	c.standing = true
	c.fall = fmt.Sprintf("the return fell from %s to %s", format.Number(run.bestReturn), format.Number(run.Return))
	c.suggestedRate = lowerRate(run)
	return &protocol.Finding{Problem: c.fall + "; consider rolling back", Fix: c.fix(run)}
}

// leastUpdatesDown returns for how long a fall must last. Environments that began together also
// reach the time limit together. If there are more than the return averages over, it is high just
// after that, and then has only the episodes that ended early. So the fall must outlast such a wave.
func leastUpdatesDown(run *runState) int {
	const least, averagedEpisodes = 3, 100
	config := &run.timeline.Now
	if config.NumEnvs <= averagedEpisodes {
		return least
	}
	return least + run.TimeLimit/config.NumSteps
}

// current returns the finding with the return as it is now.
func (c *collapse) current(run *runState) protocol.Finding {
	problem := fmt.Sprintf("%s, and is now %s; consider rolling back", c.fall, format.Number(run.Return))
	return protocol.Finding{Problem: problem, Fix: c.fix(run)}
}

// fix never raises the rate, which an edit or annealing may have taken below the suggestion.
func (c *collapse) fix(run *runState) settings.Assignment {
	rate := min(c.suggestedRate, run.rate())
	return settings.Assignment{Name: settings.LearningRate, Value: literal.FormatFloat(rate)}
}
