package literal

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestInt(t *testing.T) {
	for text, want := range map[string]int64{
		"1000000": 1e6, "1e6": 1e6, "1M": 1e6, "1_000_000": 1e6, "1000k": 1e6, "1.0E+06": 1e6,
		"2.5m": 2.5e6, "1.1k": 1100, "010": 10, "-3": -3, "  7\n": 7, "5B": 5e9, "64.0": 64,
		"9223372036854775807": math.MaxInt64,
	} {
		if got, err := Int(text); err != nil || got != want {
			t.Errorf("Int(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "ten", "1.5", "0x10", "1e30", "1e999999", "1,000", "1kk", "1/2", "inf"} {
		if got, err := Int(text); err == nil {
			t.Errorf("Int(%q) = %d, want an error", text, got)
		}
	}
}

func TestFloat(t *testing.T) {
	for text, want := range map[string]float64{
		"3e-4": 3e-4, ".5": 0.5, "5.": 5, "-1_0": -10, "2k": 2000, ".inf": math.Inf(1), "-Inf": math.Inf(-1),
	} {
		if got, err := Float(text); err != nil || got != want {
			t.Errorf("Float(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "nan", ".nan", "0,99", "1e999", "0x1p-2", "5%"} {
		if got, err := Float(text); err == nil {
			t.Errorf("Float(%q) = %v, want an error", text, got)
		}
	}
}

func TestList(t *testing.T) {
	for _, text := range []string{"64,32", "64 32", "[64, 32]", "(64,32,)"} {
		if got := List(text); !slices.Equal(got, []string{"64", "32"}) {
			t.Errorf("List(%q) = %q", text, got)
		}
	}
}

func TestFormatFloatReadsBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		want := math.Float64frombits(rng.Uint64())
		if math.IsNaN(want) {
			continue
		}
		if got, err := Float(FormatFloat(want)); err != nil || got != want {
			t.Fatalf("%v was written %q and read as %v, %v", want, FormatFloat(want), got, err)
		}
	}
}

func FuzzNumbers(f *testing.F) {
	for _, seed := range []string{"1e6", "1_0k", "-.5", "010", "inf"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, err := Int(text)
		if err != nil {
			return
		}
		if x, err := Float(text); err != nil || x != float64(n) {
			t.Errorf("Int gives %d but Float gives %v, %v", n, x, err)
		}
		if again, err := Int(strconv.FormatInt(n, 10)); err != nil || again != n {
			t.Errorf("%d reads back as %d, %v", n, again, err)
		}
	})
}
