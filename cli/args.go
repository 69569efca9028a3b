package cli

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alexflint/go-arg"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
)

// option is a field of a command's options, as its go-arg tags declare it.
type option struct {
	name, placeholder, help string
	isSwitch                bool
	// choices are its values, if they are few.
	choices []string
}

// enumerated is the type of an option that has few values.
type enumerated interface{ choices() []string }

func optionOf(name string, field reflect.StructField) option {
	o := option{name: name, placeholder: field.Tag.Get("placeholder"), help: field.Tag.Get("help"), isSwitch: field.Type.Kind() == reflect.Bool}
	if values, ok := reflect.TypeAssert[enumerated](reflect.New(field.Type)); ok {
		o.choices = values.choices()
	}
	return o
}

func optionsOf(dest reflect.Type) (options []option) {
	for _, field := range reflect.VisibleFields(dest) {
		name, _, _ := strings.Cut(field.Tag.Get("arg"), ",")
		if name, isFlag := strings.CutPrefix(name, "--"); isFlag {
			options = append(options, optionOf(name, field))
		}
	}
	return options
}

// parse fills a command's options from its arguments. If layer is not nil, the
// command takes settings too, and they go there.
func parse[Options any](a app, c command, args []string, dest *Options, layer *settings.Layer) error {
	n := normalizer{options: optionsOf(reflect.TypeFor[Options]()), layer: layer, args: args}
	err := n.run()
	if errors.Is(err, errHelped) {
		writeHelp(a.stdout, c, n.options, layer != nil)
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
		switch word := n.take(); {
		case word == "--":
			n.positionals, n.args = append(n.positionals, n.args...), nil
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

// lookUp reports whether a flag exists, and whether it is a switch.
func (n *normalizer) lookUp(name string) (own, known, isSwitch bool) {
	if i := slices.IndexFunc(n.options, func(o option) bool { return o.name == name }); i >= 0 {
		return true, true, n.options[i].isSwitch
	}
	if n.layer == nil {
		return false, false, false
	}
	setting := settings.Find(name)
	return false, slices.Contains(settings.Names(), name), setting != nil && setting.Switch
}

// flagName folds the spellings of a flag into one.
func flagName(typed string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimLeft(typed, "-")), "_", "-")
}

func (n *normalizer) flag(word string) error {
	typed, value, hasValue := strings.Cut(word, "=")
	name := flagName(typed)
	own, known, isSwitch := n.lookUp(name)
	if positive, negated := strings.CutPrefix(name, "no-"); !known && negated && !hasValue {
		if own, _, known = n.lookUp(positive); known {
			name, value, hasValue, isSwitch = positive, "false", true, true
		}
	}

	switch {
	case !known:
		return n.unknown(typed, name)
	case hasValue:
	case isSwitch && !n.nextIsValueOf(name, own):
		value = "true"
	case len(n.args) == 0 || strings.HasPrefix(n.args[0], "--"):
		return usage.Errorf("--%s needs a value", name)
	default:
		value = n.take()
		for (name == "hidden" || name == "channels") && len(n.args) > 0 && isNumber(strings.TrimSuffix(n.args[0], ",")) {
			value += " " + n.take()
		}
	}

	if !own {
		n.layer.Values = append(n.layer.Values, settings.Assignment{Name: name, Value: value})
		return nil
	}
	if isSwitch {
		on, err := literal.Bool(value)
		if err != nil {
			return usage.Errorf("--%s: %w", name, err)
		}
		value = strconv.FormatBool(on)
	}
	if value == "" {
		return usage.Errorf("--%s needs a value", name)
	}
	n.flags = append(n.flags, "--"+name+"="+value)
	return nil
}

// nextIsValueOf reports whether the next word is a switch's value, as in
// --anneal-lr False, and not an argument of its own.
func (n *normalizer) nextIsValueOf(name string, own bool) bool {
	if len(n.args) == 0 {
		return false
	}
	if own {
		_, err := literal.Bool(n.args[0])
		return err == nil && !isNumber(n.args[0])
	}
	return settings.Find(name).Set(new(settings.Config), n.args[0]) == nil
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

// choose sets an enumerated option.
func choose[T interface {
	~string
	enumerated
}](dest *T, text string) error {
	known := (*dest).choices()
	if last := len(known) - 1; !slices.Contains(known, text) {
		otherwise := "choose " + strings.Join(known[:last], ", ") + " or " + known[last]
		return fmt.Errorf("%s is not known; %s", literal.Quote(text), usage.Hint(text, known, otherwise))
	}
	*dest = T(text)
	return nil
}

// integer is a flag's whole number, which may be typed 1e3 or 1k.
type integer int64

func (i *integer) UnmarshalText(text []byte) error {
	n, err := literal.Int(string(text))
	*i = integer(n)
	return err
}

// duration is a flag's length of time, which needs a unit.
type duration time.Duration

func (d *duration) UnmarshalText(text []byte) error {
	length, err := time.ParseDuration(string(text))
	if err != nil || length <= 0 {
		return fmt.Errorf("%s is not a length of time such as 45s, 3m or 36h", literal.Quote(string(text)))
	}
	*d = duration(length)
	return nil
}

// envArg is the value of --env-arg.
type envArg envs.Arg

func (e *envArg) UnmarshalText(text []byte) error {
	a, err := settings.ParseAssignment(string(text))
	*e = envArg{Key: a.Name, Value: a.Value}
	return err
}

const envArgFlag = "env-arg"

// envArgOption is the flag that training and evaluation share.
type envArgOption struct {
	EnvArgs []envArg `arg:"--env-arg,separate" placeholder:"KEY=VALUE" help:"A keyword argument of the environment; repeat it for more"`
}

func (o envArgOption) list() (args []envs.Arg) {
	for _, a := range o.EnvArgs {
		args = append(args, envs.Arg(a))
	}
	return args
}
