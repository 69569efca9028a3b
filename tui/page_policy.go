package tui

import (
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/tui/internal/chart"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// drawProblem says in the middle of an area why there is nothing to see.
func drawProblem(area screen.Area, text string) {
	first := plain.Text(headline(text))
	detail := tracebackLines(area, text, area.H-area.Lines(first.Text))
	if len(detail) == 0 {
		area = area.Center(area.Width(first), area.H)
	}
	top := max(area.H-area.Lines(first.Text)-len(detail), 0) / 2
	y := area.Wrap(top, first)
	drawTraceback(area, y, detail)
}

func (m *model) drawPolicy(body screen.Area) {
	f := m.frame
	if f == nil {
		f = &protocol.Frame{Problem: "waiting for the policy…"}
	}
	if f.Problem != "" {
		drawProblem(body.Box(border, plain.Text("Policy")).Pad(1), f.Problem)
		return
	}
	title := []screen.Span{
		plain.Text("Policy"), muted.Text(" of step "), plain.Text(format.Compact(float64(f.Step))),
		muted.Text("   episode step "), plain.Text(format.Count(int64(f.Length))),
		muted.Text("   return "), strong.Text(format.Number(f.Return)),
	}
	if f.Ended {
		title = append(title, caution.Text("   ended"))
	}
	if len(f.Commands) > 0 {
		var side screen.Area
		body, side = body.SplitX(body.W - commandsWidth)
		m.drawCommands(side)
	}
	if body.Width(title...)+titleMargins > body.W {
		title[3].Text = "   step "
	}
	inside := body.Box(border, title...)
	if f.Picture != nil {
		chart.DrawPicture(inside, f.Picture)
	} else {
		chart.DrawScene(inside, &f.Scene)
	}
	if network := m.run.Network(); network != "" {
		edge := body.Row(body.H - 1).Pad(1)
		layers, _, _ := strings.Cut(network, ";")
		if edge.TextWidth(network)+2 > edge.W {
			network = edge.Shorten(layers, edge.W-2)
		}
		edge.Print(0, 0, muted.Text(" "+network+" "))
	}
}
