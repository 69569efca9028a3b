// Package format writes numbers, times, tables and users' text for people to read.
package format

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Number writes about three significant digits, and all the digits of a number
// in the thousands: 2,871, 12.3, 0.0114, 9.6e-5. NaN is a dash.
func Number(x float64) string {
	size := math.Abs(x)
	switch {
	case math.IsNaN(x):
		return "-"
	case math.IsInf(x, 0):
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(x), "+"))
	case size >= 1e6 && size < 1e15:
		return Compact(x)
	case size >= 99.95 && size < 1e6:
		return Count(int64(math.Round(x)))
	case size == 0:
		return "0"
	case size >= 1e-3 && size < 1e6:
		return strconv.FormatFloat(x, 'g', 3, 64)
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', 2, 64), "e")
	power, _ := strconv.Atoi(exponent)
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".") + "e" + strconv.Itoa(power)
}

// Compact is [Number] with suffixes from a thousand up: 64k, 2.05M.
func Compact(x float64) string {
	size := math.Abs(x)
	if math.IsNaN(x) || size < 999.5 || size >= 1e15 {
		return Number(x)
	}
	suffixes := "kMBT"
	x /= 1000
	for math.Abs(x) >= 999.5 && len(suffixes) > 1 {
		x /= 1000
		suffixes = suffixes[1:]
	}
	return Number(x) + suffixes[:1]
}

// Count writes a whole number with commas.
func Count(n int64) string {
	s := strconv.FormatInt(n, 10)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Plural writes a count before a noun whose plural ends in s: 1 episode, 2 episodes.
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(int64(n)) + " " + noun
}

// Clock writes a duration as 0:31, 1:02:03 or 2d 03:04.
func Clock(d time.Duration) string {
	s := int64(max(d, 0).Round(time.Second) / time.Second)
	switch {
	case s < 3600:
		return fmt.Sprintf("%d:%02d", s/60, s%60)
	case s < 48*3600:
		return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
	}
	return fmt.Sprintf("%dd %02d:%02d", s/86400, s/3600%24, s/60%60)
}

// Age writes how long ago something was, in its largest unit.
func Age(d time.Duration) string {
	s := int64(max(d, 0) / time.Second)
	switch {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm", s/60)
	case s < 48*3600:
		return fmt.Sprintf("%dh", s/3600)
	default:
		return fmt.Sprintf("%dd", s/86400)
	}
}

// Percent returns how far done is towards total, rounded down.
func Percent(done, total int64) float64 {
	return math.Floor(100 * float64(done) / float64(max(total, 1)))
}

// Share writes a fraction as a percentage, to a tenth if that is not 0, or NaN as a dash.
func Share(x float64) string {
	if math.IsNaN(x) {
		return "-"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*x), ".0") + "%"
}

// Rating writes an Elo rating as a whole number, or NaN as a dash.
func Rating(x float64) string {
	if math.IsNaN(x) {
		return "-"
	}
	return strconv.Itoa(int(math.Round(x)))
}

// Bytes writes a size in MiB or GiB.
func Bytes(n float64) string {
	if n < 1<<30 {
		return Number(n/(1<<20)) + " MiB"
	}
	return Number(n/(1<<30)) + " GiB"
}

// Printable replaces what would steer a terminal, or reorder a line, with spaces.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(text, "?"))
}

var shellSafe = regexp.MustCompile(`^[A-Za-z0-9_@%+=:,./-]+$`)

// ShellPath writes a path so that a shell reads it as one word, and a command
// does not take it for a flag.
func ShellPath(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if shellSafe.MatchString(path) {
		return path
	}
	if Printable(path) == path {
		return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	}
	var quoted strings.Builder
	for _, b := range []byte(path) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return "$'" + quoted.String() + "'"
}

var asciiSymbols = strings.NewReplacer("→", "->", "±", "+/-", "×", "x", "…", "...", "·", "-")

// ASCII spells out the few symbols that ppotui's own messages use.
func ASCII(text string) string { return asciiSymbols.Replace(text) }
