package tui

import (
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/tui/chart"
	"github.com/ppotui/ppotui/internal/tui/screen"
)

func (m *model) drawPolicy(body screen.Area) {
	f := m.frame
	if f == nil || f.Problem != "" {
		text := "waiting for the policy…"
		if f != nil {
			text = f.Problem
		}
		body.Box(border, plain.Text("Policy")).PrintCenter(body.H/2-1, muted.Text(text))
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
	chart.DrawScene(body.Box(border, title...), &f.Scene)
}
