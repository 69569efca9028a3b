package screen

import (
	"strings"
	"testing"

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
		if s.Area().Print(0, 0, Span{Text: tt.text}); s.String() != tt.want {
			t.Errorf("%q is drawn %q, want %q", tt.text, s.String(), tt.want)
		}
	}
}

func FuzzNothingOverflows(f *testing.F) {
	f.Add("試験 é 👩‍🔬 \x1b]0;title\a", uint8(3), true)
	f.Fuzz(func(t *testing.T, text string, x uint8, ascii bool) {
		s := New(12, 3, ascii)
		span := Style{Color: Red}.Text(text)
		s.Area().Box(Style{}, span).Wrap(0, span)
		s.Area().Print(int(x%16)-2, 1, span) // over half of a wide character, perhaps
		s.Area().PrintRight(2, Span{Text: s.Area().Tail(text, int(x%16))})
		lines := strings.Split(s.String(), "\n")
		for _, line := range lines {
			width := 0
			for _, r := range ansi.Strip(line) {
				if width += ansi.StringWidth(string(r)); r < ' ' || ascii && r > '~' {
					t.Errorf("%q holds %q", line, r)
				}
			}
			if width > 12 || len(lines) != 3 {
				t.Errorf("%q overflows", line)
			}
		}
	})
}
