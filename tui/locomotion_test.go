package tui

import (
	"fmt"
	"math"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
)

var roverCommands = []envs.Command{
	{Name: "forward", Unit: "m/s", Limit: 1, Asked: 0.25, Actual: 0.31},
	{Name: "sideways", Unit: "m/s", Limit: 0.5, Asked: 0.25},
	{Name: "turn", Unit: "rad/s", Limit: 2.5, Asked: 0.25, Actual: -2.5},
}

// onPolicyPage returns a driver that has been shown a frame with some commands.
func onPolicyPage(t *testing.T, o Options, commands []envs.Command) *driver {
	t.Helper()
	d := newDriver(t, o).keys("3")
	d.sent(protocol.Command{Op: protocol.Play})
	d.events(&protocol.Frame{Commands: commands})
	return d
}

func TestTheKeysDrive(t *testing.T) {
	for _, test := range []struct {
		commands int
		keys     string
		want     []float64
	}{
		{3, "up", []float64{0.2, 0, 0}},
		{3, "up up up left , down", []float64{0.4, 0.1, 0.5}},
		{3, "down down down down down down right . .", []float64{-1, -0.2, -0.5}},
		{3, "shift+left", []float64{0, 0.1, 0}},
		{3, "up left 0", []float64{0, 0, 0}},
		{3, "up esc", nil},
		{3, "up up esc up", []float64{0.2, 0, 0}},
		{2, "up right ,", []float64{0.2, -0.1}},
		{1, "up left", []float64{0.2}},
	} {
		d := onPolicyPage(t, Options{ReadOnly: true}, roverCommands[:test.commands]).keys(test.keys)
		d.commands = d.commands[len(d.commands)-1:]
		d.sent(protocol.Command{Op: protocol.Drive, Asked: test.want})
	}
	onPolicyPage(t, Options{}, nil).keys("up left 0 esc").sent()
}

func TestThePolicyPageShowsWhatIsAskedAgainstWhatIsDone(t *testing.T) {
	d := onPolicyPage(t, Options{}, roverCommands)
	d.shows("Commands of the task", "forward m/s", "asked  0.25 actual  0.31", "↑ ↓ forward", "!hand back")
	d.keys("up up left left left left left").shows("Commands from you", "asked  0.40 actual  0.31", "esc hand back")
	d.shows(" ─◆─────────│━━━━━━━━━━─ ") // It is asked to turn left, and turns right.
	d.keys("?").shows("drive: sideways", "drive: hand back", "off the scale")

	d.keys("esc 1 3").events(&protocol.Frame{Commands: roverCommands})
	d.shows("Commands of the task")
}

func TestOnlyDrivingRaisesTheTrafficBudget(t *testing.T) {
	d := onPolicyPage(t, Options{}, roverCommands)
	for _, step := range []struct {
		keys string
		want float64
	}{{"up", 48_000}, {"esc", 16_000}, {"0", 48_000}, {"1", 16_000}} {
		if got := d.keys(step.keys).pacer.rate; math.Round(got) != step.want {
			t.Errorf("after %s the budget is %v bytes a second, want %v", step.keys, got, step.want)
		}
	}
}

func TestEditingRewardWeights(t *testing.T) {
	d := newDriver(t, Options{}).keys("w")
	d.shows("!weights")
	var weights []envs.RewardTerm
	for i := range 15 {
		weights = append(weights, envs.RewardTerm{Name: fmt.Sprint("term_", i), Weight: -0.1})
	}
	d.changeStatus(func(s *protocol.Status) { s.Timeline.Now.RewardWeights = weights })
	d.run.Add("env/reward_term_14", 64, -7)
	d.shows("w weights", "d detach", "!reward-term")

	d.keys("w").shows("reward-term-0", "↓ more", "!learning-rate")
	d.keys("left pgdown pgdown").shows("reward-term-14", "env/reward_term_14 -7")
	d.keys("-2 enter").sent(set("reward-term-0=-0.15 reward-term-14=-2"))
	d.keys("esc h pgdown pgdown pgdown pgdown pgdown pgdown 0 enter").sent(set("reward-term-14=0"))

	d.changeStatus(func(s *protocol.Status) { s.Edited = []string{"reward-term-14"} })
	d.keys("esc").shows("learning-rate", "reward-term-14*")
}

func TestTheOverviewShowsTheTrackingErrorAndTheFalls(t *testing.T) {
	d := newDriver(t, Options{})
	d.run.Add(protocol.TagTrackingError, 64, 0.125)
	d.run.Add(protocol.TagFalls, 64, 0.5)
	d.shows("Return 90", "Tracking error 0.125", "Fall rate 0.5", "Clipfrac")
	d.run.Add(protocol.TagSuccess, 64, 1)
	d.run.Add(protocol.TagDivergence, 64, 2)
	d.shows("Tracking error 0.125", "Fall rate 0.5", "Success rate 1", "KL to the", "!Clipfrac")
}
