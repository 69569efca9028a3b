package tui

import (
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
)

const longTag = "eval/env/stage_1_success_rate_single"

// teamDriver shows a run in which agent k's every curve ends at 100(k + 1) + 9.
func teamDriver(t *testing.T, agents int, o Options) *driver {
	t.Helper()
	d := newDriver(t, o)
	for i := range int64(10) {
		for _, tag := range []string{protocol.TagReturn, protocol.TagSuccess, longTag} {
			if tag != protocol.TagReturn {
				d.run.Add(tag, 64*(i+1), 0.25)
			}
			for agent := range agents {
				d.run.Add(protocol.AgentTag(agent, tag), 64*(i+1), float64(100*(agent+1))+float64(i))
			}
		}
	}
	d.events(&protocol.Note{Kind: protocol.NoteNetwork, Text: "4 inputs → LSTM 8; 500 parameters"})
	return d
}

func TestEachAgentHasItsOwnCurveOnTheOverview(t *testing.T) {
	d := teamDriver(t, 2, Options{})
	d.shows("Return 90", "Success rate 0.25", "━ agent 0: 109  ━ agent 1: 209", "KL 1,090", "Clipfrac", "Expl. var", "SPS")
	for agent := range 2 {
		drawn := false
		for _, after := range strings.Split(d.draw(), sequenceOf(agentColors[agent]))[1:] {
			first := []rune(after)[0]
			drawn = drawn || first > '⠀' && first <= '⣿'
		}
		if !drawn {
			t.Errorf("no dots have agent %d's colour", agent)
		}
	}
	d.keys("left shift+left shift+left shift+left").shows("agent 0: 104", "agent 1: 204")

	teamDriver(t, 8, Options{}).shows("━#0  ━#1", "━#7")
	teamDriver(t, 9, Options{}).shows("!#0", "!agent 0")
	teamDriver(t, 2, Options{Compared: []*history.Run{sampleRun(t)}}).shows("!agent 0")
}

func TestAgentsShareTheirTeamsChartsUntilTheFilterAsksForThem(t *testing.T) {
	d := teamDriver(t, 2, Options{}).keys("2")
	d.shows("━ agent 0  ━ agent 1", "charts/episodic_return 90 109 209", "of 9")
	d.keys("/ single enter").shows(longTag, "!agent_0")
	d.keys("esc / success enter").shows("stage_1_success_rate_single 0.25", "╰ eval/env/ ─")
	d.keys("esc / agent_1 enter").shows("agent_1/env/success_rate 209", "!agent_0")
}

func TestTheNetworkIsShown(t *testing.T) {
	d := teamDriver(t, 2, Options{}).keys("3")
	d.events(&protocol.Frame{})
	d.shows("4 inputs → LSTM 8")
	d.keys("5").shows("network: 4 inputs")
	d.resize(120, 40)
	d.keys("1").shows("Network", "4 inputs → LSTM 8")
}
