package settings

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/usage"
)

// Mutability says when a setting may change.
type Mutability int

const (
	// Fixed settings hold for the whole run.
	Fixed Mutability = iota
	// OnFork settings may change when a run goes on in a new directory.
	OnFork
	// OnResume settings may change when a run is resumed.
	OnResume
	// Live settings may also change while it trains.
	Live
)

// Type is how a setting's value is typed in tables of hyperparameters.
type Type int

// The types.
const (
	Text Type = iota
	Number
	Bool
)

// Setting is the declaration of one setting.
type Setting struct {
	Name    string
	Aliases []string
	Change  Mutability
	Help    string
	value
}

// Group is some related settings.
type Group struct {
	Name     string
	Settings []*Setting
}

// Groups returns every setting, in the order that people read them.
func Groups() []Group { return groups }

// All returns the settings of every group.
func All() []*Setting {
	var all []*Setting
	for _, group := range groups {
		all = append(all, group.Settings...)
	}
	return all
}

// Settings returns all that a config has: those of the table, and then its reward weights.
func (c *Config) Settings() []*Setting { return append(All(), c.RewardSettings()...) }

// LiveSettings returns those of [Config.Settings] that may change while the run trains.
func (c *Config) LiveSettings() []*Setting {
	return slices.DeleteFunc(c.Settings(), func(s *Setting) bool { return s.Change != Live })
}

// canonical folds the spellings of a name into one.
func canonical(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
}

// Find returns the setting with a name or an alias, in either spelling, or nil. It finds a
// reward weight for any name that is spelled like one, so compare settings by their names.
func Find(name string) *Setting {
	name = canonical(name)
	for _, group := range groups {
		for _, s := range group.Settings {
			if s.Name == name || slices.Contains(s.Aliases, name) {
				return s
			}
		}
	}
	return weightSetting(name)
}

// Names returns every name and alias that a flag or a file may use.
func Names() []string {
	var names, aliases []string
	for _, s := range All() {
		names = append(names, s.Name)
		aliases = append(aliases, s.Aliases...)
	}
	return slices.Concat(names, []string{BatchSize, MinibatchSize}, aliases)
}

// unknown returns the error for a name that is none of the config's settings.
func (c *Config) unknown(name string) error {
	known := Names()
	for _, weight := range c.RewardSettings() {
		known = append(known, weight.Name)
	}
	hint := usage.Hint(name, known, "ppotui --help lists them")
	if c.hasRewardWeight(weightName(name)) {
		hint = "did you mean " + weightName(name) + "?"
	}
	return usage.Errorf("unknown setting %s; %s", literal.Quote(name), hint)
}

// Set gives the setting the value that text spells.
func (s *Setting) Set(c *Config, text string) error {
	if err := s.set(c, text); err != nil {
		return usage.Errorf("%s: %w", s.Name, err)
	}
	return nil
}

// Get returns the setting's value as text that [Setting.Set] reads back exactly.
func (s *Setting) Get(c *Config) string { return s.get(c) }

// Scalar returns a number that stands for the value on a chart: 0 for off,
// auto or false, a place in the list for a choice, and seconds for a time.
func (s *Setting) Scalar(c *Config) float64 {
	if s.scalar == nil {
		return 0
	}
	return s.scalar(c)
}

// Brief shortens a value that is a number for the screen. Only a long run of
// digits, such as an annealed rate's, is rounded.
func Brief(value string) string {
	const mostDigits = 5
	x, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return value
	}
	short := format.Number(x)
	if x >= 1e5 {
		short = format.Compact(x)
	}
	digits := strings.Trim(strings.NewReplacer(".", "", "-", "").Replace(value), "0")
	readBack, _ := literal.Float(short)
	isLongFraction := len(digits) > mostDigits && x != math.Trunc(x)
	if readBack == x || isLongFraction {
		return short
	}
	return value
}

// Tag returns the name as metric tags spell it.
func (s *Setting) Tag() string { return strings.ReplaceAll(s.Name, "-", "_") }

// Assignment gives a setting a value, both as the user typed them.
type Assignment struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Origin, if not empty, is the place in a file that errors should name.
	Origin string `json:"-"`
}

// ParseAssignment splits "KEY=VALUE".
func ParseAssignment(text string) (Assignment, error) {
	name, value, ok := strings.Cut(text, "=")
	name = strings.TrimSpace(name)
	if !ok || name == "" {
		return Assignment{}, usage.Errorf("%s is not of the form KEY=VALUE", literal.Quote(text))
	}
	return Assignment{Name: name, Value: value}, nil
}

// withOrigin adds the assignment's origin to an error.
func (a Assignment) withOrigin(err error) error {
	if err == nil || a.Origin == "" {
		return err
	}
	return fmt.Errorf("%s: %w", a.Origin, err)
}
