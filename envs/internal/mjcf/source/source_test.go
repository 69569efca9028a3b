package source

import (
	"errors"
	"strings"
	"testing"
)

func TestBadSyntaxHasItsLine(t *testing.T) {
	for _, c := range []struct {
		text, want string
		line       int
	}{
		{"<a>\n<b>\n</b>", "<a> is never closed", 1},
		{"\n</a>", "closes nothing", 2},
		{"<a>\r\n<!-- \r\n</a>", "<!-- has no -->", 2},
		{"<a\nb='1'\nc=\"2/>", "has no closing \"", 3},
		{"<a b/>", `name="value"`, 1},
		{"<a>\n1 < </a>", "starts no element", 2},
		{strings.Repeat("<a>", MaxDepth+1), "nested more than", 1},
		{strings.Repeat("<a/>", MaxElements+1), "at most 100000 elements", 1},
	} {
		_, err := Parse([]byte(c.text))
		var syntax *SyntaxError
		if !errors.As(err, &syntax) || syntax.Line != c.line || !strings.Contains(syntax.Problem, c.want) {
			t.Errorf("%.40q: got %v, want %q on line %d", c.text, err, c.want, c.line)
		}
	}
}

func FuzzChangedAttributesReadBack(f *testing.F) {
	f.Add(`<a b="c"d = 'e&amp;'><!-- <f g="h"> --><![CDATA[<i>]]><j k=""/>`, `'"<&>`)
	f.Fuzz(func(t *testing.T, text, value string) {
		d, _ := Parse([]byte(text))
		if got := string(d.Render()); got != text {
			t.Fatalf("with no change, %q became %q", text, got)
		}
		if d.Root == nil || len(d.Root.Attributes) == 0 {
			return
		}
		d.Root.Attributes[0].Value = value
		again, _ := Parse(d.Render())
		if got := again.Root.Attributes[0].Value; got != value {
			t.Errorf("wrote %q and read %q", value, got)
		}
	})
}
