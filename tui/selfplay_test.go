package tui

import (
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
)

func withRates(m protocol.Metrics, group string, rates ...float64) protocol.Metrics {
	for i, tag := range protocol.RateTags(group) {
		m.Add(tag, rates[i])
	}
	return m
}

func TestSelfPlayShowsTheRatingAndTheRatesInPlaceOfTheReturn(t *testing.T) {
	d := newDriver(t, Options{})
	training := withRates(protocol.Metrics{{Tag: protocol.TagRating, Value: 412.3}}, protocol.SelfPlayGroup, 0.6, 0.1, 0.3)
	evaluation := withRates(nil, protocol.EvalGroup, 0.935, 0, 0.065)
	d.events(
		&protocol.Update{Step: 704, Metrics: training},
		&protocol.Note{Kind: protocol.NoteEval, Step: 512, Metrics: evaluation},
	)
	d.changeStatus(func(s *protocol.Status) {
		s.State, s.SelfPlay, s.Evaluation = protocol.Finished, training, evaluation
		s.Timeline.Now.SelfPlay = true
	})
	d.shows("Rating 412", "beats random moves 93.5%", "won 60% drew 10% lost 30%", "!Return", "!last 100")
	d.shows("finished: rating 412; won 93.5%, drew 0% and lost 6.5% against random moves")
	if tags := d.keys("2").tags(); !slices.Equal(tags[:len(gameTags)], gameTags) {
		t.Errorf("the Metrics page has %v", tags)
	}
	d.keys("4").shows("RATING", "94/0/6%", "highest rating", "!RETURN")
}
