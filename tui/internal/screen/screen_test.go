package screen

import (
	"strings"
	"testing"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

func TestTextIsClippedAndCleaned(t *testing.T) {
	for _, tt := range []struct {
		text  string
		ascii bool
		want  string
	}{
		{"fits", false, "fits"},
		{"exactly 10", false, "exactly 10"},
		{"one too long", false, "one too l…"},
		{"one too long", true, "one too..."},
		{"\x1b[2J\a\u202ex", false, " [2J  x"},
		{"試験試験試験", false, "試験試験…"},
		{"a → 試 ✓", true, "a -> ? +"},
	} {
		s := New(10, 1, tt.ascii)
		s.Area().Print(0, 0, Default.Normal.Text(tt.text))
		if s.String() != tt.want {
			t.Errorf("%q is drawn %q, want %q", tt.text, s.String(), tt.want)
		}
	}
}

func TestATableIsAlignedCleanedAndClipped(t *testing.T) {
	text := Red.Normal.Text
	s := New(20, 3, false)
	s.Area().Table([]Column{{Gap: 1}, {Width: 4, Align: lipgloss.Right, Gap: 2}, {}}, [][]Span{
		{text("試験"), text("1"), text("short")},
		{text("a\nb"), text("234"), text("much too long to fit")},
		{text(""), text("5"), text("\x1b[2J")},
		{text("below the area"), text(""), text("")},
	})
	want := []string{"試験    1  short", "a b   234  much too…", "        5   [2J"}
	for i, line := range strings.Split(ansi.Strip(s.String()), "\n") {
		if strings.TrimRight(line, " ") != want[i] {
			t.Errorf("line %d is %q, want %q", i, line, want[i])
		}
	}
}

func FuzzNothingOverflows(f *testing.F) {
	f.Add("試験 é 👩‍🔬 \x1b]0;title\a", uint8(3), true)
	f.Fuzz(func(t *testing.T, text string, x uint8, ascii bool) {
		s := New(12, 3, ascii)
		span := Red.Normal.Text(text)
		s.Area().Box(Default.Normal, span).Wrap(0, span)
		s.Area().Print(int(x%16)-2, 1, span) // over half of a wide character, perhaps
		s.Area().PrintRight(2, Default.Normal.Text(s.Area().Tail(text, int(x%16))))
		s.Area().Row(0).Table([]Column{{Width: int(x % 4)}, {}}, [][]Span{{span, span}})
		lines := strings.Split(s.String(), "\n")
		for _, line := range lines {
			width := 0
			for _, r := range ansi.Strip(line) {
				width += ansi.StringWidth(string(r))
				if r < ' ' || ascii && r > '~' {
					t.Errorf("%q holds %q", line, r)
				}
			}
			if width > 12 || len(lines) != 3 {
				t.Errorf("%q overflows", line)
			}
		}
	})
}
