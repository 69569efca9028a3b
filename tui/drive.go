package tui

import (
	"fmt"
	"math"

	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// notchesToLimit is how many presses of a key take a command from 0 to its limit.
const notchesToLimit = 5

// axis is a pair of keys that drives one of an environment's commands.
type axis struct {
	raise, lower []string
	// label names the keys, and positiveIsLeft says which way its gauge runs.
	label          string
	positiveIsLeft bool
}

var (
	forwardAxis  = axis{keys("up"), keys("down"), "↑ ↓", false}
	sidewaysAxis = axis{keys(",", "shift+left"), keys(".", "shift+right"), ", .", true}
	turnAxis     = axis{keys("left"), keys("right"), "← →", true}
)

// axes returns the axis of each command that has keys, as [envs.Driven] promises them.
func (m *model) axes() []*axis {
	if m.frame == nil {
		return nil
	}
	switch len(m.frame.Commands) {
	case 0:
		return nil
	case 1:
		return []*axis{&forwardAxis}
	case 2:
		return []*axis{&forwardAxis, &turnAxis}
	}
	return []*axis{&forwardAxis, &sidewaysAxis, &turnAxis}
}

// drivingKeys act on this viewer's own playback, and so never on the run.
func (m *model) drivingKeys() (bindings []binding) {
	for i, a := range m.axes() {
		name := m.frame.Commands[i].Name
		bindings = append(bindings,
			binding{a.raise, hint{a.label, name}, onPolicy, pushCommand(i, 1)},
			binding{a.lower, hint{}, onPolicy, pushCommand(i, -1)},
		)
	}
	if bindings == nil {
		return nil
	}
	return append(bindings,
		binding{keys("0"), hint{"0", "stand"}, onPolicy, command((*model).standStill)},
		binding{keys("esc"), hint{"esc", "hand back"}, isDriving, command((*model).handBack)},
	)
}

func onPolicy(m *model) bool  { return m.page == policyPage }
func isDriving(m *model) bool { return onPolicy(m) && m.notches != nil }

// pushCommand returns the action that moves a command by some notches. The first one starts from rest.
func pushCommand(index, by int) action {
	return func(m *model, _ string) tea.Cmd {
		if len(m.notches) != len(m.frame.Commands) {
			m.notches = make([]int, len(m.frame.Commands))
		}
		m.notches[index] = clamp(m.notches[index]+by, -notchesToLimit, notchesToLimit)
		return m.sendDrive()
	}
}

func (m *model) standStill() tea.Cmd {
	m.notches = make([]int, len(m.frame.Commands))
	return m.sendDrive()
}

func (m *model) handBack() tea.Cmd {
	m.notches = nil
	return m.sendDrive()
}

func (m *model) sendDrive() tea.Cmd {
	var asked []float64
	for i := range m.notches {
		asked = append(asked, m.asked(i))
	}
	return m.send(protocol.Command{Op: protocol.Drive, Asked: asked}, "")
}

// asked returns a command's value. The viewer's own shows at once, before a frame has it.
func (m *model) asked(index int) float64 {
	command := m.frame.Commands[index]
	if index >= len(m.notches) {
		return command.Asked
	}
	return command.Limit * float64(m.notches[index]) / notchesToLimit
}

// drawCommands draws what is asked of the policy against what it does, in the colours of the scene's arrows.
func (m *model) drawCommands(area screen.Area) {
	const linesEach = 4
	title := []screen.Span{plain.Text("Commands"), muted.Text(" of the task")}
	if isDriving(m) {
		title[1] = caution.Text(" from you")
	}
	inside := area.Box(border, title...).Pad(1)
	axes := m.axes()
	for i, command := range m.frame.Commands {
		command.Asked = m.asked(i)
		rows := inside.Sub(0, i*linesEach, inside.W, linesEach)
		name, positiveIsLeft := rows.Row(0), false
		if i < len(axes) {
			name, _ = name.SplitX(name.PrintRight(0, accent.Text(axes[i].label)) - 1)
			positiveIsLeft = axes[i].positiveIsLeft
		}
		name.Print(0, 0, strong.Text(command.Name), muted.Text(" "+command.Unit))
		rows.Print(0, 1, muted.Text("asked "), caution.Text(formatCommand(command.Asked)))
		rows.PrintRight(1, muted.Text("actual "), good.Text(formatCommand(command.Actual)))
		drawGauge(rows.Row(2), command, positiveIsLeft)
	}
}

// formatCommand writes a value in a fixed width, so that it does not jump about.
func formatCommand(value float64) string {
	const least = 0.005
	size := math.Abs(value)
	switch {
	case size < least:
		value = 0
	case size >= 10:
		return fmt.Sprintf("%5.0f", value)
	}
	return fmt.Sprintf("%5.2f", value)
}

// drawGauge draws a bar from the middle of a line to the actual value, and a mark at the asked one.
func drawGauge(line screen.Area, command envs.Command, positiveIsLeft bool) {
	const limitShare = 0.9 // of each half, which leaves room to overshoot
	middle := (line.W - 1) / 2
	column := func(value float64) int {
		share := limitShare * value / command.Limit
		switch {
		case math.IsNaN(share):
			return middle
		case positiveIsLeft:
			share = -share
		}
		return middle + int(math.Round(float64(middle)*min(max(share, -1), 1)))
	}
	line.Sub(0, 0, 2*middle+1, 1).Fill("─", border)
	actual := column(command.Actual)
	for x := min(middle, actual); x <= max(middle, actual); x++ {
		line.Set(x, 0, "━", good)
	}
	line.Set(middle, 0, "│", muted)
	line.Set(column(command.Asked), 0, "◆", caution)
}
