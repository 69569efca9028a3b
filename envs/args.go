package envs

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/usage"
)

// Arg is one keyword argument of an environment, as typed after --env-arg.
type Arg struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Args hands a [Factory] its keyword arguments. Each method returns the named
// argument, or the fallback if it was not given or is malformed. [Make] reports
// the malformed ones, and those that the factory never asked for. In a key,
// dashes and underscores are the same.
type Args struct {
	given []Arg
	asked []string
	err   error
}

// String returns an argument as it was typed.
func (a *Args) String(key, fallback string) string {
	return read(a, key, fallback, func(text string) (string, error) { return text, nil })
}

// Bool returns a true or false argument.
func (a *Args) Bool(key string, fallback bool) bool {
	return read(a, key, fallback, literal.Bool)
}

// Int returns a whole number that must lie between low and high.
func (a *Args) Int(key string, fallback, low, high int) int {
	return read(a, key, fallback, func(text string) (int, error) {
		n, err := literal.Int(text)
		if err == nil && (n < int64(low) || n > int64(high)) {
			err = fmt.Errorf("%d is not between %d and %d", n, low, high)
		}
		return int(n), err
	})
}

// Float returns a finite number that must lie between low and high, either of
// which may be infinite.
func (a *Args) Float(key string, fallback, low, high float64) float64 {
	return read(a, key, fallback, func(text string) (float64, error) {
		x, err := literal.Float(text)
		switch {
		case err != nil:
			return 0, err
		case math.IsInf(x, 0):
			return 0, fmt.Errorf("%s is not finite", literal.Quote(text))
		case x < low || x > high:
			return 0, fmt.Errorf("%v is not between %v and %v", x, low, high)
		}
		return x, nil
	})
}

// Range returns a pair typed as "LOW,HIGH", with or without brackets. Either
// end may be infinite.
func (a *Args) Range(key string, fallback [2]float64) [2]float64 {
	return read(a, key, fallback, parseRange)
}

func parseRange(text string) (ends [2]float64, err error) {
	items := literal.List(text)
	if len(items) != 2 {
		return ends, fmt.Errorf("%s is not a range such as 0.7,1.2", literal.Quote(text))
	}
	for i, item := range items {
		ends[i], err = literal.Float(item)
		if err != nil {
			return ends, err
		}
	}
	if ends[0] >= ends[1] {
		return ends, fmt.Errorf("%s must go from low to high", literal.Quote(text))
	}
	return ends, nil
}

// Span returns a number as a pair of equal ends, or else a pair as for [Args.Range]. It
// must lie between low and high.
func (a *Args) Span(key string, fallback, low, high float64) [2]float64 {
	return read(a, key, [2]float64{fallback, fallback}, func(text string) (ends [2]float64, err error) {
		if len(literal.List(text)) > 1 {
			ends, err = parseRange(text)
		} else {
			ends[0], err = literal.Float(text)
			ends[1] = ends[0]
		}
		if err == nil && (ends[0] < low || ends[1] > high) {
			err = fmt.Errorf("%s is not between %v and %v", literal.Quote(text), low, high)
		}
		return ends, err
	})
}

// read notes that a key is known, and returns its last well-formed value, or else
// the value that it is given. It keeps the first error for [Make].
func read[T any](a *Args, key string, value T, parse func(string) (T, error)) T {
	a.asked = append(a.asked, key)
	for _, arg := range a.given {
		if !sameKey(arg.Key, key) {
			continue
		}
		if parsed, err := parse(arg.Value); err == nil {
			value = parsed
		} else if a.err == nil {
			a.err = fmt.Errorf("env-arg %s: %w", key, err)
		}
	}
	return value
}

func sameKey(a, b string) bool {
	return strings.ReplaceAll(a, "-", "_") == strings.ReplaceAll(b, "-", "_")
}

// checkAllKnown returns an error for the first argument that the factory ignored.
func (a *Args) checkAllKnown() error {
	for _, arg := range a.given {
		if slices.ContainsFunc(a.asked, func(key string) bool { return sameKey(arg.Key, key) }) {
			continue
		}
		list := "it takes none"
		if len(a.asked) > 0 {
			list = "it takes " + strings.Join(a.asked, ", ")
		}
		return fmt.Errorf("unknown env-arg %s; %s", literal.Quote(arg.Key), usage.Hint(arg.Key, a.asked, list))
	}
	return nil
}
