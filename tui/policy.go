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
	detail := tracebackLines(area, text, area.H-area.Lines(first))
	if len(detail) == 0 {
		area = area.Center(area.Width(first), area.H)
	}
	drawTraceback(area, area.Wrap(max(area.H-area.Lines(first)-len(detail), 0)/2, first), detail)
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
	if inside := body.Box(border, title...); f.Picture != nil {
		chart.DrawPicture(inside, f.Picture)
	} else {
		chart.DrawScene(inside, &f.Scene)
	}
	if edge, network := body.Row(body.H-1).Pad(1), m.run.Network(); network != "" {
		layers, _, _ := strings.Cut(network, ";")
		if edge.Width(muted.Text(network))+2 > edge.W {
			network = edge.Shorten(layers, edge.W-2)
		}
		edge.Print(0, 0, muted.Text(" "+network+" "))
	}
}
