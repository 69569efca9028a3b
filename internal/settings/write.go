package settings

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
)

// YAML returns a file that holds every setting.
func (c *Config) YAML() []byte {
	var b bytes.Buffer
	for i, group := range groups {
		if i > 0 {
			b.WriteByte('\n')
		}
		fmt.Fprintf(&b, "# %s\n", group.Name)
		for _, s := range group.Settings {
			switch {
			case s.Name == Wrapper && len(c.Wrappers) > 0:
				fmt.Fprintf(&b, "%s:\n", s.Name)
				for _, wrapper := range c.Wrappers {
					fmt.Fprintf(&b, "  - %s\n", scalar(wrapper))
				}
			case s.Free:
				fmt.Fprintf(&b, "%s: %s\n", s.Name, scalar(s.Get(c)))
			default:
				fmt.Fprintf(&b, "%s: %s\n", s.Name, s.Get(c))
			}
			if s.Name == Env && len(c.EnvArgs) > 0 {
				fmt.Fprintf(&b, "%s:\n", envArgsKey)
				for _, arg := range c.EnvArgs {
					fmt.Fprintf(&b, "  %s: %s\n", scalar(arg.Key), scalar(arg.Value))
				}
			}
		}
	}
	if len(c.RewardWeights) > 0 {
		b.WriteString("\n# Reward weights\n")
		for _, s := range c.RewardSettings() {
			fmt.Fprintf(&b, "%s: %s\n", s.Name, s.Get(c))
		}
	}
	if c.Contract != "" {
		fmt.Fprintf(&b, "\n# What the policy's actions mean. A new run works this out afresh\n%s: %s\n",
			contractKey, scalar(c.Contract))
	}
	if len(c.Schedule) > 0 {
		fmt.Fprintf(&b, "\n# Edits, each made at its step\n%s:\n", scheduleKey)
		for _, edit := range c.Schedule {
			fmt.Fprintf(&b, "  - {%s: %d, %s: %s}\n", stepKey, edit.Step, edit.Name, edit.Value)
		}
	}
	return b.Bytes()
}

// CopiesYAML returns the lines that lead a config to its run's copies of files.
func CopiesYAML(copies map[string]string) []byte {
	if len(copies) == 0 {
		return nil
	}
	var b bytes.Buffer
	fmt.Fprintf(&b, "\n# The run's own copies, which are read in place of these files\n%s:\n", copiesKey)
	for _, original := range slices.Sorted(maps.Keys(copies)) {
		fmt.Fprintf(&b, "  %s: %s\n", scalar(original), scalar(copies[original]))
	}
	return b.Bytes()
}

// MarshalJSON returns an object with every setting, which is also a config file.
func (c Config) MarshalJSON() ([]byte, error) {
	object := map[string]json.RawMessage{}
	for _, s := range c.Settings() {
		value := []byte(s.Get(&c))
		if s.Type == Text || !json.Valid(value) {
			value, _ = json.Marshal(string(value)) // A string cannot fail.
		}
		object[s.Name] = value
	}
	object[Wrapper], _ = json.Marshal(append([]string{}, c.Wrappers...)) // None is [], not null.
	args := map[string]string{}
	for _, arg := range c.EnvArgs {
		args[arg.Key] = arg.Value
	}
	object[envArgsKey], _ = json.Marshal(args)
	return json.Marshal(object)
}

var plainScalar = regexp.MustCompile(`^-?[A-Za-z0-9_][A-Za-z0-9_./-]*$`)

// scalar quotes a user's text unless YAML reads it as it stands. Go's escapes
// are a subset of YAML's.
func scalar(text string) string {
	if plainScalar.MatchString(text) && !isNull(text) {
		return text
	}
	return strconv.Quote(text)
}
