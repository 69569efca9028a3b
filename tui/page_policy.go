package tui

import (
	"slices"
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
	const sideWidth = 28
	var side screen.Area
	switch {
	case m.board() != nil:
		body, side = body.SplitX(body.W - sideWidth)
		m.drawGame(side)
	case len(f.Commands) > 0:
		body, side = body.SplitX(body.W - sideWidth)
		m.drawCommands(side)
	}
	inside := body.Box(border, policyTitle(body, f)...)
	switch {
	case m.board() != nil:
		m.drawBoard(inside)
	case f.Picture != nil:
		chart.DrawPicture(inside, f.Picture)
	default:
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

// policyTitle says how the episode stands, in words that fit a box. A game has a result, and no return.
func policyTitle(box screen.Area, f *protocol.Frame) []screen.Span {
	title := []screen.Span{
		plain.Text("Policy"), muted.Text(" of step "), plain.Text(format.Compact(float64(f.Step))),
		muted.Text("   episode step "), plain.Text(format.Count(int64(f.Length))),
	}
	switch {
	case f.Game == nil:
		title = append(title, muted.Text("   return "), strong.Text(format.Number(f.Return)))
		if f.Ended {
			title = append(title, caution.Text("   ended"))
		}
	case f.Ended:
		title = slices.Concat(title, spans(plain, "   "), gameResult(box, f.Game))
	}
	hasBoard := f.Game != nil && f.Game.Board != nil
	if hasBoard {
		title[3].Text = "   move "
	}
	switch {
	case box.Width(title...)+titleMargins <= box.W:
	case hasBoard: // The pieces show how far the game is.
		title = slices.Delete(title, 3, 5)
	default:
		title[3].Text = "   step "
	}
	return title
}
