package protocol

import (
	"fmt"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/settings"
)

// The tags of the share of episodes that succeed, which only some tasks have.
const (
	TagSuccess     = "env/success_rate"
	TagEvalSuccess = EvalGroup + TagSuccess
)

// The tags of a task in which a robot follows commands: how far it is off their velocity, and the
// share of episodes in which it falls.
const (
	TagTrackingError = "env/tracking_error"
	TagFalls         = "env/fall_rate"
)

// String says what is under way, and how far it has come.
func (p *Progress) String() string {
	unit := "steps"
	if p.Activity == Evaluating {
		unit = "episodes"
	}
	return fmt.Sprintf("%s: %s of %s %s", p.Activity, format.Count(p.Done), format.Count(p.Total), unit)
}

// SuggestedFix returns the first of Health's edits that would change anything. A collapse still
// stands once its edit is made, and some findings have none.
func (s *Status) SuggestedFix() (settings.Assignment, bool) {
	config := s.Settings()
	for _, f := range s.Health {
		setting := settings.Find(f.Fix.Name)
		if setting != nil && settings.Brief(setting.Get(&config)) != settings.Brief(f.Fix.Value) {
			return f.Fix, true
		}
	}
	return settings.Assignment{}, false
}
