package cli

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
)

// A command's options are a struct with go-arg's tags. A placeholder such as RUN, FILE
// or ID also says what the option's value completes to.

// flagHelp holds a line of help for each flag of one struct, by the flag's name.
type flagHelp map[string]string

// documented is a struct of options that declares flags of its own.
type documented interface{ help() flagHelp }

// option is one flag or positional argument of a command.
type option struct {
	name, placeholder, help string
	isSwitch                bool
	// choices are its values, if they are few.
	choices []string
}

// enumerated is the type of an option that has few values.
type enumerated interface{ choices() []string }

func optionOf(field reflect.StructField) option {
	o := option{placeholder: field.Tag.Get("placeholder"), isSwitch: field.Type.Kind() == reflect.Bool}
	if values, ok := reflect.TypeAssert[enumerated](reflect.New(field.Type)); ok {
		o.choices = values.choices()
	}
	return o
}

// flagsOf returns the flags of a struct of options, with those of the structs that it embeds.
func flagsOf(options reflect.Type) (flags []option) {
	var help flagHelp
	if own, ok := reflect.TypeAssert[documented](reflect.New(options)); ok {
		help = own.help()
	}
	for field := range options.Fields() {
		if field.Anonymous {
			flags = append(flags, flagsOf(field.Type)...)
			continue
		}
		spelling, _, _ := strings.Cut(field.Tag.Get("arg"), ",")
		if name, isFlag := strings.CutPrefix(spelling, "--"); isFlag {
			flag := optionOf(field)
			flag.name = name
			flag.help = help[name]
			flags = append(flags, flag)
		}
	}
	return flags
}

// choose sets an enumerated option.
func choose[T interface {
	~string
	enumerated
}](dest *T, text string) error {
	known := (*dest).choices()
	if !slices.Contains(known, text) {
		last := len(known) - 1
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

// or returns the flag's value, or otherwise if it was not given.
func (i *integer) or(otherwise int64) int64 {
	if i == nil {
		return otherwise
	}
	return int64(*i)
}

// checkCount refuses a count outside 1 to most. A flag that was not given passes.
func (i *integer) checkCount(flag string, most int64) error {
	if count := i.or(1); count < 1 || count > most {
		return usage.Errorf("%s: %d is out of range (1 to %d)", flag, count, most)
	}
	return nil
}

// checkSeed refuses a negative value of --seed.
func (i *integer) checkSeed() error {
	if seed := i.or(0); seed < 0 {
		return usage.Errorf("--seed: %d is out of range (0 or more)", seed)
	}
	return nil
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
	EnvArgs envArgs `arg:"--env-arg,separate" placeholder:"KEY=VALUE"`
}

func (envArgOption) help() flagHelp {
	return flagHelp{envArgFlag: "A keyword argument of the environment; repeat it for more"}
}

// envArgs is every value of --env-arg.
type envArgs []envArg

func (e envArgs) list() (args []envs.Arg) {
	for _, a := range e {
		args = append(args, envs.Arg(a))
	}
	return args
}
