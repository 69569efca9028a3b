package format

import (
	"math"
	"os/exec"
	"testing"
	"time"
)

func TestFormats(t *testing.T) {
	for _, tt := range [][2]string{
		{Number(2871.4), "2,871"}, {Number(-123456), "-123,456"}, {Number(99.97), "100"},
		{Number(12.34), "12.3"}, {Number(0.0114), "0.0114"},
		{Number(9.6e-5), "9.6e-5"}, {Number(1e-7), "1e-7"}, {Number(3e20), "3e20"},
		{Number(math.NaN()), "-"}, {Number(math.Inf(-1)), "-inf"},
		{Compact(64_000), "64k"}, {Compact(999_999), "1M"}, {Compact(2_048_000), "2.05M"},
		{Compact(-1500), "-1.5k"}, {Count(-100), "-100"},
		{Share(0.935), "93.5%"}, {Share(1), "100%"}, {Share(math.NaN()), "-"}, {Rating(-0.3), "0"}, {Rating(1411.6), "1412"},
		{Plural(0, "run"), "0 runs"}, {Plural(1, "run"), "1 run"}, {Plural(2, "run"), "2 runs"},
		{Clock(31 * time.Second), "0:31"}, {Clock(3723 * time.Second), "1:02:03"}, {Clock(51 * time.Hour), "2d 03:00"},
		{Age(90 * time.Second), "1m"}, {Bytes(3 << 30), "3 GiB"}, {Printable("a\x1b[0m\n\u009b\u202e\xff"), "a [0m   ?"},
	} {
		if tt[0] != tt[1] {
			t.Errorf("got %q, want %q", tt[0], tt[1])
		}
	}
}

func TestAShellReadsAPathBack(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("there is no bash to ask")
	}
	for _, path := range []string{"runs/a", "my run", "it's $(here) `now`; *", "a\nb\x1b'\\é", "~"} {
		word := ShellPath(path)
		out, err := exec.Command("bash", "-c", "printf %s "+word).Output()
		if err != nil || string(out) != path || Printable(word) != word {
			t.Errorf("%s reads as %q, %v", word, out, err)
		}
	}
}
