package logging

import (
	"fmt"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/logging/tfevents/pb"
)

// hparams gives each key one type in every run, as TensorBoard requires.
func hparams(c *settings.Config) map[string]*pb.HParams_Setting {
	text := func(value string) *pb.HParams_Setting {
		return &pb.HParams_Setting{Kind: &pb.HParams_Setting_StringValue{StringValue: value}}
	}
	out := map[string]*pb.HParams_Setting{"env_args": text(c.EnvArgsText())}
	for _, s := range c.Settings() {
		switch s.Type {
		case settings.Number:
			out[s.Tag()] = &pb.HParams_Setting{Kind: &pb.HParams_Setting_NumberValue{NumberValue: s.Scalar(c)}}
		case settings.Bool:
			out[s.Tag()] = &pb.HParams_Setting{Kind: &pb.HParams_Setting_BoolValue{BoolValue: s.Scalar(c) != 0}}
		case settings.Text:
			out[s.Tag()] = text(s.Get(c))
		}
	}
	return out
}

// table returns the settings as Markdown.
func table(c *settings.Config) string {
	var b strings.Builder
	b.WriteString("|param|value|\n|-|-|\n")
	for _, s := range c.Settings() {
		fmt.Fprintf(&b, "|%s|%s|\n", s.Tag(), escape(s.Get(c)))
		if s.Name == settings.Env && len(c.EnvArgs) > 0 {
			fmt.Fprintf(&b, "|env_args|%s|\n", escape(c.EnvArgsText()))
		}
	}
	return b.String()
}

// escape keeps text from being read as Markdown or HTML in the middle of a line.
func escape(text string) string {
	var b strings.Builder
	for _, r := range format.Printable(text) {
		if strings.ContainsRune("\\`*_[]<>&|~", r) {
			fmt.Fprintf(&b, "&#%d;", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
