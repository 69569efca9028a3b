package session

import (
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
)

func TestFixPassesOverFindingsWithNoEditLeftToMake(t *testing.T) {
	status := protocol.Status{Timeline: *testenv.Timeline(t), Health: []protocol.Finding{
		{Problem: "check the bounds"},
		{Problem: "collapsed", Fix: settings.Assignment{Name: "gamma", Value: "0.99"}},
	}}
	if _, err := fixCommand(&status); !usage.Is(err) || !strings.Contains(err.Error(), "check the bounds") {
		t.Errorf("with no edit to make: %v", err)
	}
	fix := settings.Assignment{Name: "ent-coef", Value: "0.5"}
	status.Health = append(status.Health, protocol.Finding{Fix: fix})
	if command, err := fixCommand(&status); err != nil || command.Assignments[0] != fix {
		t.Errorf("got %+v, %v", command, err)
	}
}
