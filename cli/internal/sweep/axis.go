package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
)

// Variable is something that a sweep varies: a setting, or an environment's argument.
type Variable struct {
	Name   string `json:"name"`
	EnvArg bool   `json:"env_arg,omitempty"`
}

func fold(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// Key is the same for all spellings and aliases of a variable, and differs from any other's.
func (v Variable) Key() string {
	if v.EnvArg {
		return "env-arg:" + strings.ReplaceAll(v.Name, "-", "_")
	}
	if s := settings.Find(v.Name); s != nil {
		return s.Name
	}
	return fold(v.Name)
}

// set gives the variable a value in a layer.
func (v Variable) set(layer *settings.Layer, value string) {
	if v.EnvArg {
		layer.EnvArgs = append(slices.Clip(layer.EnvArgs), envs.Arg{Key: v.Name, Value: value})
	} else {
		layer.Values = append(slices.Clip(layer.Values), settings.Assignment{Name: v.Name, Value: value})
	}
}

// ValueIn returns the value that a setting has in a config, as an axis spells it.
func (v Variable) ValueIn(c *settings.Config) string {
	switch v.Key() {
	case settings.BatchSize:
		return strconv.FormatInt(c.BatchSize(), 10)
	case settings.MinibatchSize:
		return strconv.FormatInt(c.BatchSize()/int64(c.NumMinibatches), 10)
	}
	value := settings.Find(v.Name).Get(c)
	if v.takesList() && !literal.IsOff(value) {
		return "[" + value + "]"
	}
	return value
}

// spell checks a value, and returns the one spelling that its equals share. A
// list is in brackets, so that no spreadsheet takes 256,256 for a number.
func (v Variable) spell(value string) (string, error) {
	s := settings.Find(v.Name)
	switch {
	case v.EnvArg:
		return value, nil // Only the environment knows.
	case s == nil: // a shorthand for a size
		n, err := literal.Int(value)
		if err != nil {
			return "", fmt.Errorf("%s: %w", v.Name, err)
		}
		return strconv.FormatInt(n, 10), nil
	}
	var c settings.Config
	if err := s.Set(&c, value); err != nil {
		return "", err
	}
	return v.ValueIn(&c), nil
}

func (v Variable) takesList() bool {
	s := settings.Find(v.Name)
	return !v.EnvArg && s != nil && !s.Free && s.Set(new(settings.Config), "[1,2]") == nil
}

// Axis is a variable with the values to try, or a range to draw them from.
type Axis struct {
	Variable
	values []string
	span   *span // nil if the values are listed
}

// ParseAxis reads NAME=A,B,C or NAME=KIND:LOW:HIGH.
func ParseAxis(text string, envArg bool) (Axis, error) {
	name, values, ok := strings.Cut(text, "=")
	a := Axis{Variable: Variable{strings.TrimLeft(strings.TrimSpace(name), "-"), envArg}}
	known := settings.Names()
	switch {
	case !ok || a.Name == "":
		return a, usage.Errorf("%s is not of the form NAME=VALUES, such as lr=1e-4,3e-4", literal.Quote(text))
	case envArg || settings.IsRewardWeight(a.Name):
	case !slices.Contains(known, fold(a.Name)):
		hint := usage.Hint(a.Name, known, "for an environment's argument, use --vary-arg")
		return a, usage.Errorf("unknown setting %s; %s", literal.Quote(a.Name), hint)
	case a.Key() == seedSetting:
		return a, usage.Errorf("seed is not an axis, since the table averages over it; use --seeds")
	}
	err := a.read(strings.TrimSpace(values))
	if err == nil {
		return a, nil
	}
	if a.isSecret(values) || a.Key() == settings.Wrapper && secret.Is("", values) {
		text = a.Name + "=" + secret.Hidden
	}
	return a, usage.Errorf("varying %s: %w", literal.Quote(text), err)
}

func (a *Axis) read(text string) (err error) {
	a.span, err = parseSpan(text)
	if err != nil {
		return err
	}
	if a.span != nil {
		_, lowErr := a.spell(literal.FormatFloat(a.span.low))
		_, highErr := a.spell(literal.FormatFloat(a.span.high))
		return cmp.Or(lowErr, highErr)
	}

	items, err := a.split(text)
	if err != nil {
		return err
	}
	for _, item := range items {
		if a.takesList() && !literal.IsOff(item) && !strings.ContainsAny(item, "[(") {
			return fmt.Errorf("each value is a list, so put it in brackets, as in '%s=[64,64],[256]'", a.Name)
		}
		value, err := a.spell(item)
		if err != nil {
			return err
		}
		if slices.Contains(a.values, value) {
			if a.isSecret(item) {
				item = secret.Hidden
			}
			return fmt.Errorf("%s comes twice; a value that is itself a list goes in brackets", literal.Quote(item))
		}
		a.values = append(a.values, value)
	}
	return nil
}

// split returns the listed values. A wrapper's arguments may have strings, whose brackets do not count.
func (a *Axis) split(text string) ([]string, error) {
	if a.Key() != settings.Wrapper {
		return splitValues(text)
	}
	items := settings.SplitList(text)
	if slices.Contains(items, "") {
		return nil, errMissingValue
	}
	return items, nil
}

var errMissingValue = errors.New("a value is missing; list them with commas between")

// splitValues splits at the commas that are outside all brackets.
func splitValues(text string) (items []string, err error) {
	depth, start := 0, 0
	for i, r := range text + "," {
		switch {
		case strings.ContainsRune("[({", r):
			depth++
		case strings.ContainsRune("])}", r):
			depth--
		case r == ',' && depth == 0:
			items = append(items, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
		if depth < 0 {
			break
		}
	}
	switch {
	case depth != 0:
		return nil, errors.New("its brackets do not match")
	case slices.Contains(items, ""):
		return nil, errMissingValue
	case len(items) > MostRuns:
		return nil, errTooMany
	}
	return items, nil
}

// draw returns one of the axis's values at random.
func (a *Axis) draw(rng *rand.Rand) (string, error) {
	if a.span == nil {
		return a.values[rng.IntN(len(a.values))], nil
	}
	return a.At(rng.Float64())
}

// Levels returns how many values the axis lists, or 0 for a range.
func (a *Axis) Levels() int { return len(a.values) }

// IsOrdered reports whether neighbouring values are alike: whether it is a range, or its numbers only rise or fall.
func (a *Axis) IsOrdered() bool {
	var numbers []float64
	for _, value := range a.values {
		number, err := literal.Float(value)
		if err != nil {
			return false
		}
		numbers = append(numbers, number)
	}
	if slices.IsSorted(numbers) {
		return true
	}
	slices.Reverse(numbers)
	return slices.IsSorted(numbers)
}

// At returns the value that lies a share of the way along the axis, from 0 to 1.
func (a *Axis) At(share float64) (string, error) {
	if a.span == nil {
		return a.values[min(int(share*float64(len(a.values))), len(a.values)-1)], nil
	}
	value, err := a.spell(a.span.at(share))
	if err != nil { // Both ends are allowed, so a fraction is what is not.
		return "", usage.Errorf("%w; draw whole numbers with int:LOW:HIGH or log-int:LOW:HIGH", err)
	}
	return value, nil
}

// ShareOf is the inverse of [Axis.At]. For a value that the axis lacks it reports false, and returns
// the nearer end of a range or the middle of a list.
func (a *Axis) ShareOf(value string) (share float64, found bool) {
	if a.span == nil {
		at := slices.Index(a.values, value)
		if at < 0 {
			return 0.5, false
		}
		return (float64(at) + 0.5) / float64(len(a.values)), true
	}
	number, err := literal.Float(value)
	if err != nil { // It is a word for zero, such as off.
		return 0, false
	}
	inside := min(max(number, a.span.low), a.span.high)
	return a.span.shareOf(inside), inside == number
}

// span is a range of numbers, with both of its ends.
type span struct {
	low, high  float64
	log, whole bool
}

var spanKinds = map[string]span{
	"uniform": {}, "log": {log: true}, "log-uniform": {log: true}, "loguniform": {log: true},
	"int": {whole: true}, "log-int": {log: true, whole: true},
}

// parseSpan returns nil for text that is not meant as a range.
func parseSpan(text string) (*span, error) {
	const largest = 1e15
	const forms = "a range is uniform:LOW:HIGH, log:LOW:HIGH, int:LOW:HIGH or log-int:LOW:HIGH"
	parts := strings.Split(text, ":")
	s, known := spanKinds[fold(parts[0])]
	known = known && len(parts) > 1
	wellFormed := len(parts) == 3
	if wellFormed {
		var lowErr, highErr error
		s.low, lowErr = literal.Float(parts[1])
		s.high, highErr = literal.Float(parts[2])
		wellFormed = lowErr == nil && highErr == nil
	}
	switch {
	case !known && !wellFormed:
		return nil, nil
	case !known || !wellFormed:
		return nil, errors.New(forms)
	case s.low >= s.high:
		return nil, errors.New("a range's low end must be below its high end")
	case s.low < -largest || s.high > largest:
		return nil, errors.New("a range must lie within -1e15 and 1e15")
	case s.log && s.low <= 0:
		return nil, errors.New("a logarithmic range must start above 0")
	case s.whole && (s.low != math.Trunc(s.low) || s.high != math.Trunc(s.high)):
		return nil, errors.New("a range of whole numbers needs whole ends")
	}
	return &s, nil
}

// shareOf is the inverse of at.
func (s *span) shareOf(x float64) float64 {
	high := s.high
	if s.whole {
		x += 0.5
		high++
	}
	if s.log {
		return math.Log(x/s.low) / math.Log(high/s.low)
	}
	return (x - s.low) / (high - s.low)
}

// at returns the value a share of the way along the range. A fraction keeps
// about three digits of what tells it from the others, so that it can be typed.
func (s *span) at(share float64) string {
	high := s.high
	if s.whole {
		high++ // The last number gets as wide a stretch as the rest.
	}
	x := s.low + share*(high-s.low)
	scale := s.high - s.low
	if s.log {
		x = math.Exp(math.Log(s.low) + share*(math.Log(high)-math.Log(s.low)))
		scale = min(scale, x)
	}
	if s.whole {
		x = math.Floor(x)
	} else {
		decimals := max(2-int(math.Floor(math.Log10(scale))), 0)
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'f', decimals, 64), 64) // It was a number.
	}
	return literal.FormatFloat(min(max(x, s.low), s.high) + 0) // Adding 0 drops the sign of -0.
}
