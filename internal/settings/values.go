package settings

import (
	"cmp"
	"errors"
	"fmt"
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

// count is a whole number from low to high.
func count[T int | int64](field func(*Config) *T, low, high int64) value {
	accepts := fmt.Sprintf("%d to %d", low, high)
	if high >= 1e9 {
		power := fmt.Sprintf("%.0e", float64(high))
		power = strings.NewReplacer("+0", "", "+", "").Replace(power) // 1e+09 becomes 1e9.
		accepts = fmt.Sprintf("%d to %s", low, power)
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
		nudge:  func(c *Config, up bool) string { return nextCount(int64(*field(c)), up) },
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
			problem = fmt.Sprintf("%s is ambiguous, since this counts %s and not minutes: write %s for millions",
				text, unit, strings.ToUpper(text))
		}
		return fmt.Errorf("%s; to save and stop after that much time, use --max-time %s", problem, text)
	}
	return v
}

// number is a real value. A nudge goes straight between 0 and least.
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
		nudge:  func(c *Config, up bool) string { return literal.FormatFloat(nextRoundOrZero(*field(c), least, up)) },
	}
}

// orZero gives 0 a name, "off" or "auto".
func (v value) orZero(word string) value {
	plain := v
	v.Accepts += ", or " + word
	v.Words = []string{word}
	v.set = func(c *Config, text string) error {
		text = strings.TrimSpace(text)
		isWord := strings.EqualFold(text, word) || word == "off" && literal.IsOff(text)
		if isWord || text == "" || isNull(text) {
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

// choice is one of some named options.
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

// text is a user's own words.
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

// The words that [keys] takes in place of any.
const (
	autoKeys = "auto"
	// NoKeys is what a stored run means if it lacks the critic-obs setting.
	NoKeys = "off"
)

// keys is a list of a dictionary's keys, or auto, or off.
func keys(field func(*Config) *string) value {
	v := text(field, "keys separated by commas, auto or off")
	plain := v.set
	v.Words = []string{autoKeys, NoKeys}
	v.set = func(c *Config, text string) error {
		text = strings.TrimSpace(text)
		switch {
		case canonical(text) == autoKeys:
			text = autoKeys
		case literal.IsOff(text) || text == "":
			text = NoKeys
		default:
			text = strings.Join(literal.List(text), ",")
		}
		return plain(c, text)
	}
	return v
}

// checkText refuses what a config file could not hold, or a screen show.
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

// widths is a list of the sizes of layers.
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
			var items []string
			for _, width := range *field(c) {
				items = append(items, strconv.Itoa(width))
			}
			return cmp.Or(strings.Join(items, ","), "none")
		},
	}
}

// widthsOrAuto is an [OwnWidths].
func widthsOrAuto(field func(*Config) *OwnWidths) value {
	plain := widths(func(c *Config) *[]int { return &field(c).Widths })
	return value{
		Accepts: strings.Replace(plain.Accepts, "or none", "none, or auto", 1), Words: []string{"auto"},
		set: func(c *Config, text string) error {
			if canonical(text) == "auto" {
				*field(c) = OwnWidths{}
				return nil
			}
			if err := plain.set(c, text); err != nil {
				return err
			}
			field(c).Given = true
			return nil
		},
		get: func(c *Config) string {
			if !field(c).Given {
				return "auto"
			}
			return plain.get(c)
		},
	}
}

// interval is an [Interval].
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
			n, err := literal.Int(text)
			switch {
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
			i := field(c)
			switch {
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
			i := field(c)
			switch {
			case i.Time > 0:
				return literal.FormatFloat(nextRound(i.Time.Seconds(), up)) + "s"
			case i.Updates > 0 || i.Off && up:
				return nextCount(i.Updates, up)
			case i.Off:
				return "auto"
			}
			return "10"
		},
	}
}
