package tui

import (
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
)

func TestSlowWorkShowsItsProgress(t *testing.T) {
	d := newDriver(t, Options{})
	for progress, want := range map[protocol.Progress][]string{
		{Activity: protocol.WarmingUp, Done: 120, Total: 5000}: {"● warming up", "warming up: 120 of 5,000 steps"},
		{Activity: protocol.Evaluating, Done: 3, Total: 10}:    {"● training", "evaluating: 3 of 10 episodes"},
	} {
		d.changeStatus(func(s *protocol.Status) { s.Progress = &progress })
		d.shows(want...)
		d.shows("saved evil")
	}
}

func TestTheRewardOfAStepStandsInUntilAnEpisodeEnds(t *testing.T) {
	d := newDriver(t, Options{})
	d.run.Curves = nil
	d.run.Add(protocol.TagStepReward, 64, 0.25)
	d.run.Add(protocol.TagSuccess, 64, 0.5)
	d.shows("Reward per step 0.25", "Success rate 0.5", "!Return")
	d.run.Add(protocol.TagReturn, 128, 7)
	d.shows("Return 7", "!Reward per step")
}

func TestAFindingWithNoEditIsShownAndPassedOver(t *testing.T) {
	d := newDriver(t, Options{})
	d.resize(140, 42)
	bound := protocol.Finding{Problem: "action 2 sits on a bound in 95% of the steps; check it"}
	d.events(protocol.Warning(640, bound.Problem))
	d.changeStatus(func(s *protocol.Status) { s.Health = []protocol.Finding{bound} })
	d.shows("│ ! action 2 sits on a bound", "!│  f ", "!pick a checkpoint", "!no longer")
	d.keys("f").sent()

	kl := protocol.Finding{Problem: "KL reached 9", Fix: settings.Assignment{Name: "learning-rate", Value: "0.0001"}}
	d.changeStatus(func(s *protocol.Status) { s.Health = []protocol.Finding{bound, kl} })
	d.keys("f").sent(set("learning-rate=0.0001"))
}
