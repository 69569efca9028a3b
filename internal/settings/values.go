package settings

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/usage"
)

// value is what a setting's type contributes to its declaration.
type value struct {
	Type Type
	// Accepts describes the values in a few words.
	Accepts string
	// Switch says that a flag alone means true, and --no-NAME false.
	Switch bool
	// Free says that the value is the user's own text.
	Free bool
	// Words are the values that have names, for a shell to complete.
	Words []string

	set    func(c *Config, text string) error
	get    func(c *Config) string
	scalar func(c *Config) float64
	nudge  func(c *Config, up bool) string
}

func outOfRange(text, accepts string) error {
	return fmt.Errorf("%s is out of range (%s)", strings.TrimSpace(text), accepts)
}

// notch returns the next of 1, 1.5, 2, 3, 5 and 7 times a power of ten above or
// below x, which is positive.
func notch(x float64, up bool) float64 {
	var ladder []float64
	for exponent := -1; exponent <= 1; exponent++ {
		for _, digits := range []string{"1", "1.5", "2", "3", "5", "7"} {
			rung, _ := strconv.ParseFloat(fmt.Sprintf("%se%d", digits, int(math.Floor(math.Log10(x)))+exponent), 64)
			ladder = append(ladder, rung)
		}
	}
	i, onRung := slices.BinarySearch(ladder, x)
	switch {
	case !up:
		i--
	case onRung:
		i++
	}
	return ladder[i]
}

// notchCount is notch for a count, which goes by ones while it is small.
func notchCount(n int64, up bool) string {
	switch {
	case up && n < 20:
		n++
	case !up && n <= 20:
		n--
	default:
		n = int64(notch(float64(n), up))
	}
	return strconv.FormatInt(n, 10)
}

func count[T int | int64](field func(*Config) *T, low, high int64) value {
	accepts := fmt.Sprintf("%d to %d", low, high)
	if high >= 1e9 {
		accepts = fmt.Sprintf("%d to %s", low, strings.NewReplacer("+0", "", "+", "").Replace(fmt.Sprintf("%.0e", float64(high))))
	}
	return value{
		Type: Number, Accepts: accepts,
		set: func(c *Config, text string) error {
			n, err := literal.Int(text)
			if err != nil {
				return err
			}
			if n < low || n > high {
				return outOfRange(text, accepts)
			}
			*field(c) = T(n)
			return nil
		},
		get:    func(c *Config) string { return strconv.FormatInt(int64(*field(c)), 10) },
		scalar: func(c *Config) float64 { return float64(*field(c)) },
		nudge:  func(c *Config, up bool) string { return notchCount(int64(*field(c)), up) },
	}
}

// counting makes a count refuse a time, for a setting whose name suggests one.
// Otherwise 3m, meant as three minutes, would be three million.
func (v value) counting(unit string) value {
	plain := v.set
	v.set = func(c *Config, text string) error {
		text = strings.TrimSpace(text)
		span, err := time.ParseDuration(text)
		if err != nil || span == 0 {
			return plain(c, text)
		}
		problem := fmt.Sprintf("%s is a time, but this counts %s", text, unit)
		if _, err := literal.Int(text); err == nil {
			problem = fmt.Sprintf("%s is ambiguous, since this counts %s and not minutes: write %s for millions", text, unit, strings.ToUpper(text))
		}
		return fmt.Errorf("%s; to save and stop after that much time, use --max-time %s", problem, text)
	}
	return v
}

// halving makes a count nudge by factors of two.
func (v value) halving() value {
	v.nudge = func(c *Config, up bool) string {
		if up {
			return literal.FormatFloat(2 * v.scalar(c))
		}
		return literal.FormatFloat(math.Ceil(v.scalar(c) / 2))
	}
	return v
}

// number is a real value. Nudging goes between 0 and least in one notch.
func number(field func(*Config) *float64, low, high, least float64) value {
	accepts := fmt.Sprintf("%v to %v", low, high)
	return value{
		Type: Number, Accepts: accepts,
		set: func(c *Config, text string) error {
			x, err := literal.Float(text)
			if err != nil {
				return err
			}
			if x < low || x > high {
				return outOfRange(text, accepts)
			}
			*field(c) = x
			return nil
		},
		get:    func(c *Config) string { return literal.FormatFloat(*field(c)) },
		scalar: func(c *Config) float64 { return *field(c) },
		nudge:  func(c *Config, up bool) string { return literal.FormatFloat(notchFromZero(*field(c), least, up)) },
	}
}

func notchFromZero(x, least float64, up bool) float64 {
	switch {
	case up && x < least:
		return least
	case x <= 0 || !up && x <= least:
		return 0
	}
	return notch(x, up)
}

// discount is a value from 0 to 1, whose distance from 1 is what a nudge scales.
func discount(field func(*Config) *float64) value {
	v := number(field, 0, 1, 0)
	v.nudge = func(c *Config, up bool) string {
		const digits = 1e9
		gap := notchFromZero(math.Round((1-*field(c))*digits)/digits, 1e-4, !up)
		return literal.FormatFloat(math.Round((1-gap)*digits) / digits)
	}
	return v
}

// orZero gives 0 a name, "off" or "auto".
func (v value) orZero(word string) value {
	plain := v
	v.Accepts, v.Words = v.Accepts+", or "+word, []string{word}
	v.set = func(c *Config, text string) error {
		if text = strings.TrimSpace(text); text == "" || strings.EqualFold(text, word) || isNull(text) || word == "off" && literal.IsOff(text) {
			text = "0"
		}
		return plain.set(c, text)
	}
	v.get = func(c *Config) string {
		if plain.scalar(c) == 0 {
			return word
		}
		return plain.get(c)
	}
	return v
}

func isNull(text string) bool {
	return text == "~" || strings.EqualFold(text, "null") || strings.EqualFold(text, "none")
}

func boolean(field func(*Config) *bool) value {
	return value{
		Type: Bool, Accepts: "true or false", Switch: true, Words: []string{"true", "false"},
		set: func(c *Config, text string) error {
			on, err := literal.Bool(text)
			if err == nil {
				*field(c) = on
			}
			return err
		},
		get: func(c *Config) string { return strconv.FormatBool(*field(c)) },
		scalar: func(c *Config) float64 {
			if *field(c) {
				return 1
			}
			return 0
		},
		nudge: func(c *Config, _ bool) string { return strconv.FormatBool(!*field(c)) },
	}
}

func choice[T ~string](field func(*Config) *T, options ...T) value {
	names := make([]string, len(options))
	for i, option := range options {
		names[i] = string(option)
	}
	accepts := strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
	return value{
		Accepts: accepts, Words: names,
		set: func(c *Config, text string) error {
			i := slices.Index(names, canonical(text))
			if i < 0 {
				return fmt.Errorf("%s is not known; %s", literal.Quote(text), usage.Hint(text, names, "choose "+accepts))
			}
			*field(c) = options[i]
			return nil
		},
		get:    func(c *Config) string { return string(*field(c)) },
		scalar: func(c *Config) float64 { return float64(slices.Index(options, *field(c))) },
		nudge: func(c *Config, up bool) string {
			step := len(options) - 1
			if up {
				step = 1
			}
			return names[(slices.Index(options, *field(c))+step)%len(options)]
		},
	}
}

// asSwitch lets false and true stand for two of a choice's options.
func (v value) asSwitch(off, on AdvantageScope) value {
	plain := v.set
	v.Switch = true
	v.set = func(c *Config, text string) error {
		if isOn, _ := literal.Bool(text); isOn {
			text = string(on)
		} else if literal.IsOff(text) || text == "0" {
			text = string(off)
		}
		return plain(c, text)
	}
	return v
}

func text(field func(*Config) *string, accepts string) value {
	return value{
		Accepts: accepts, Free: true,
		set: func(c *Config, text string) error {
			if err := checkText(text); err != nil {
				return err
			}
			*field(c) = strings.TrimSpace(text)
			return nil
		},
		get: func(c *Config) string { return *field(c) },
	}
}

func checkText(text string) error {
	const longest = 1000
	switch {
	case len(text) > longest:
		return fmt.Errorf("%s is longer than %d bytes", literal.Quote(text), longest)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return fmt.Errorf("%s holds control characters or is not UTF-8", literal.Quote(text))
	}
	return nil
}

func processor(field func(*Config) *Device) value {
	const accepts, mostDevices = "auto, cpu, cuda or cuda:N", 1024
	return value{
		Accepts: accepts, Words: []string{"auto", "cpu", "cuda"},
		set: func(c *Config, text string) error {
			kind, number, numbered := strings.Cut(canonical(text), ":")
			ordinal, err := strconv.Atoi(number)
			switch {
			case kind == "cuda" && (!numbered || err == nil && ordinal >= 0 && ordinal < mostDevices):
				*field(c) = Device{CUDA: true, Ordinal: ordinal}
			case (kind == "auto" || kind == "cpu") && !numbered:
				*field(c) = Device{CPU: kind == "cpu"}
			default:
				return fmt.Errorf("%s is not known; choose %s", literal.Quote(text), accepts)
			}
			return nil
		},
		get: func(c *Config) string {
			switch d := field(c); {
			case d.CUDA:
				return fmt.Sprint("cuda:", d.Ordinal)
			case d.CPU:
				return "cpu"
			}
			return "auto"
		},
	}
}

func widths(field func(*Config) *[]int) value {
	const mostLayers, widest = 16, 8192
	accepts := fmt.Sprintf("up to %d widths of 1 to %d, or none", mostLayers, widest)
	return value{
		Accepts: accepts,
		set: func(c *Config, text string) error {
			items := literal.List(text)
			switch {
			case literal.IsOff(text):
				items = nil
			case strings.TrimSpace(text) == "":
				return errors.New("it needs widths such as 64,64, or none")
			case len(items) > mostLayers:
				return outOfRange(literal.Quote(text), accepts)
			}
			var layers []int
			for _, item := range items {
				n, err := literal.Int(item)
				if err != nil {
					return err
				}
				if n < 1 || n > widest {
					return outOfRange(item, accepts)
				}
				layers = append(layers, int(n))
			}
			*field(c) = layers
			return nil
		},
		get: func(c *Config) string {
			return cmp.Or(strings.ReplaceAll(strings.Trim(fmt.Sprint(*field(c)), "[]"), " ", ","), "none")
		},
	}
}

func interval(field func(*Config) *Interval) value {
	const accepts = "a number of updates, a time such as 30s, auto or off"
	return value{
		Accepts: accepts, Words: []string{"auto", "off"},
		set: func(c *Config, text string) error {
			// A time is tried first, so 5m is five minutes and 5M five million updates.
			if every, err := time.ParseDuration(strings.TrimSpace(text)); err == nil && every > 0 {
				*field(c) = Interval{Time: every}
				return nil
			}
			switch n, err := literal.Int(text); {
			case canonical(text) == "auto":
				*field(c) = Interval{}
			case literal.IsOff(text) || err == nil && n == 0:
				*field(c) = Interval{Off: true}
			case err == nil && n > 0:
				*field(c) = Interval{Updates: n}
			default:
				return fmt.Errorf("%s is not %s", literal.Quote(text), accepts)
			}
			return nil
		},
		get: func(c *Config) string {
			switch i := field(c); {
			case i.Off:
				return "off"
			case i.Time > 0:
				return i.Time.String()
			case i.Updates > 0:
				return strconv.FormatInt(i.Updates, 10)
			}
			return "auto"
		},
		scalar: func(c *Config) float64 { return float64(field(c).Updates) + field(c).Time.Seconds() },
		nudge: func(c *Config, up bool) string {
			switch i := field(c); {
			case i.Time > 0:
				return literal.FormatFloat(notch(i.Time.Seconds(), up)) + "s"
			case i.Updates > 0 || i.Off && up:
				return notchCount(i.Updates, up)
			case i.Off:
				return "auto"
			}
			return "10"
		},
	}
}
