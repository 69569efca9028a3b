package cli

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/alexflint/go-arg"

	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
)

// parse fills a command's options from its arguments. If layer is not nil, the
// command takes settings too, and they go there.
func parse[Options any](a app, c command, args []string, dest *Options, layer *settings.Layer) error {
	n := normalizer{options: c.syntax.options, layer: layer, args: args}
	err := n.run()
	if errors.Is(err, errHelped) {
		writeHelp(a.stdout, c)
	}
	if err != nil {
		return err
	}
	parser, err := arg.NewParser(arg.Config{IgnoreEnv: true}, dest)
	if err != nil {
		return err
	}
	if err := parser.Parse(slices.Concat(n.flags, []string{"--"}, n.positionals)); err != nil {
		problem := strings.TrimPrefix(err.Error(), "error processing ")
		if strings.HasSuffix(problem, "?") { // It names the way out itself.
			return usage.Errorf("%s", problem)
		}
		return usage.Errorf("%s; the usage is: ppotui %s", problem, c.synopsis)
	}
	return nil
}

// normalizer reads flags as people type them. It takes out the settings, which
// are declared in a table, and respells the rest as --name=value for go-arg.
type normalizer struct {
	options []option
	layer   *settings.Layer
	args    []string

	flags, positionals []string
}

func (n *normalizer) run() error {
	for len(n.args) > 0 {
		word := n.take()
		switch {
		case word == "--":
			n.positionals = append(n.positionals, n.args...)
			return nil
		case word == "-h" || word == "--help":
			return errHelped
		case strings.HasPrefix(word, "-") && word != "-":
			if err := n.flag(word); err != nil {
				return err
			}
		default:
			n.positionals = append(n.positionals, word)
		}
	}
	return nil
}

func (n *normalizer) take() string {
	word := n.args[0]
	n.args = n.args[1:]
	return word
}

// knownFlag is a flag that a command takes.
type knownFlag struct {
	name string
	// isSetting is false for one of the command's own options.
	isSetting, isSwitch bool
}

// lookUp returns the flag of a name, if the command takes it.
func (n *normalizer) lookUp(name string) (knownFlag, bool) {
	for _, o := range n.options {
		if o.name == name {
			return knownFlag{name: name, isSwitch: o.isSwitch}, true
		}
	}
	if n.layer == nil || !slices.Contains(settings.Names(), name) && !settings.IsRewardWeight(name) {
		return knownFlag{}, false
	}
	setting := settings.Find(name) // It is nil for a shorthand.
	return knownFlag{name: name, isSetting: true, isSwitch: setting != nil && setting.Switch}, true
}

// lookUpNegated returns the switch that a name such as no-anneal-lr turns off.
func (n *normalizer) lookUpNegated(name string) (knownFlag, bool) {
	positive, negated := strings.CutPrefix(name, "no-")
	flag, known := n.lookUp(positive)
	return flag, negated && known && flag.isSwitch
}

// flagName folds the spellings of a flag into one.
func flagName(typed string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimLeft(typed, "-")), "_", "-")
}

// flag reads one flag, and takes its value from the next words if need be.
func (n *normalizer) flag(word string) error {
	typed, value, hasValue := strings.Cut(word, "=")
	name := flagName(typed)
	flag, known := n.lookUp(name)
	if !known {
		if negated, ok := n.lookUpNegated(name); ok && !hasValue {
			return n.record(negated, "false")
		}
		return n.unknown(typed, name)
	}

	switch {
	case hasValue:
		return n.record(flag, value)
	case flag.isSwitch && !n.nextIsValueOf(flag):
		return n.record(flag, "true")
	case len(n.args) == 0 || strings.HasPrefix(n.args[0], "--"):
		return usage.Errorf("--%s needs a value", name)
	}
	value = n.take()
	takesSizes := name == "hidden" || name == "channels" // as in --hidden 64 64
	for takesSizes && len(n.args) > 0 && isNumber(strings.TrimSuffix(n.args[0], ",")) {
		value += " " + n.take()
	}
	return n.record(flag, value)
}

// record keeps a flag's value: in the layer if it is a setting's, and otherwise for go-arg.
func (n *normalizer) record(flag knownFlag, value string) error {
	if flag.isSetting {
		n.layer.Values = append(n.layer.Values, settings.Assignment{Name: flag.name, Value: value})
		return nil
	}
	if flag.isSwitch {
		on, err := literal.Bool(value)
		if err != nil {
			return usage.Errorf("--%s: %w", flag.name, err)
		}
		value = strconv.FormatBool(on)
	}
	if value == "" {
		return usage.Errorf("--%s needs a value", flag.name)
	}
	n.flags = append(n.flags, "--"+flag.name+"="+value)
	return nil
}

// nextIsValueOf reports whether the next word is a switch's value, as in
// --anneal-lr False, and not an argument of its own.
func (n *normalizer) nextIsValueOf(flag knownFlag) bool {
	if len(n.args) == 0 {
		return false
	}
	next := n.args[0]
	if flag.isSetting {
		return settings.Find(flag.name).Set(new(settings.Config), next) == nil
	}
	_, err := literal.Bool(next)
	return err == nil && !isNumber(next)
}

func isNumber(text string) bool {
	_, err := literal.Int(text)
	return err == nil
}

func (n *normalizer) unknown(typed, name string) error {
	var names []string
	for _, o := range n.options {
		names = append(names, o.name)
	}
	if n.layer != nil {
		names = append(names, settings.Names()...)
	}
	hint := "add --help to list the flags"
	if nearest := usage.Nearest(name, names); nearest != "" {
		hint = "did you mean --" + nearest + "?"
	}
	if n.layer != nil {
		hint = cmp.Or(insteadOfCleanRL(strings.TrimPrefix(name, "no-")), hint)
	}
	return usage.Errorf("unknown flag %s; %s", literal.Quote(typed), hint)
}

// insteadOfCleanRL says what to do about a flag that only CleanRL has, or is "".
func insteadOfCleanRL(name string) string {
	switch name {
	case "cuda":
		return "use --device cuda or --device cpu"
	case "save-model":
		return "leave it out, since every run saves checkpoints"
	case "torch-deterministic":
		return "leave it out, since the seed alone repeats a run"
	}
	return ""
}
