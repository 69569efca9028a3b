package cli

import (
	"reflect"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/settings"
)

// completeRequest is the hidden command by which a shell's script asks what may
// come next. Its arguments are the words up to the cursor; the last may be empty.
const completeRequest = "__complete"

// syntax is what a command takes.
type syntax struct {
	options  []option
	settings bool
	// argument completes a word that is not a flag, given the earlier ones.
	argument func(earlier []string, word string) offer
}

// syntaxOf reads the struct that a command parses its arguments into.
func syntaxOf[Options any]() syntax {
	dest := reflect.TypeFor[Options]()
	argument := func(earlier []string, word string) offer {
		left := len(earlier)
		for _, field := range reflect.VisibleFields(dest) {
			if !strings.HasPrefix(field.Tag.Get("arg"), "positional") {
				continue
			}
			if left == 0 || field.Type.Kind() == reflect.Slice {
				return optionOf("", field).values(word)
			}
			left--
		}
		return offer{}
	}
	return syntax{options: optionsOf(dest), argument: argument}
}

func (s syntax) withSettings() syntax {
	s.settings = true
	return s
}

func (s syntax) withArguments(argument func(earlier []string, word string) offer) syntax {
	s.argument = argument
	return s
}

// complete returns what the last of the words may become.
func complete(words []string) offer {
	if len(words) == 0 {
		return offer{}
	}
	all, before, word := commands(), words[:len(words)-1], words[len(words)-1]
	switch {
	case len(before) == 0 && strings.HasPrefix(word, "-"):
		o := all[0].syntax.complete(nil, word)
		o.add(word, versionFlag, versionAbout)
		return o
	case len(before) == 0 || slices.Equal(before, []string{"help"}):
		var o offer
		for _, c := range all {
			o.add(word, c.name, c.about)
		}
		return o
	case strings.HasPrefix(before[0], "-"):
		return all[0].syntax.complete(before, word)
	}
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == before[0] }); i >= 0 {
		return all[i].syntax.complete(before[1:], word)
	}
	return offer{}
}

func (s syntax) complete(before []string, word string) offer {
	if flag, value, hasValue := strings.Cut(word, "="); strings.HasPrefix(word, "-") {
		if !hasValue {
			return s.flags(word)
		}
		o, _ := s.values(flag, value)
		return o.after(flag + "=")
	}
	if last := len(before) - 1; last >= 0 && strings.HasPrefix(before[last], "-") {
		if o, needed := s.values(before[last], word); needed {
			return o
		}
	}
	n := normalizer{options: s.options, args: before}
	if s.settings {
		n.layer = new(settings.Layer)
	}
	_ = n.run() // The words before a mistake still tell where the cursor is.
	o := s.argument(n.positionals, word)
	if word == "" && o.isEmpty() {
		return s.flags(word)
	}
	return o
}

// flags offers an alias or a negation only if no flag's own name fits, so that
// the list has each flag once.
func (s syntax) flags(word string) offer {
	var own, others offer
	own.add(word, "--help", "Print the help")
	for _, o := range s.options {
		if o.help != "" {
			own.add(word, "--"+o.name, o.help)
		}
	}
	if !s.settings {
		return own
	}
	for _, name := range settings.Names() {
		switch setting := settings.Find(name); {
		case setting == nil: // a shorthand
			own.add(word, "--"+name, "")
		case setting.Name != name:
			others.add(word, "--"+name, setting.Help)
		default:
			if own.add(word, "--"+name, setting.Help); setting.Switch {
				others.add(word, "--no-"+name, "Turn off --"+name)
			}
		}
	}
	if own.isEmpty() {
		return others
	}
	return own
}

// values completes a flag's value, and reports whether one is expected as the next word.
func (s syntax) values(flag, word string) (o offer, needed bool) {
	name := flagName(flag)
	if i := slices.IndexFunc(s.options, func(o option) bool { return o.name == name }); i >= 0 {
		return s.options[i].values(word), !s.options[i].isSwitch
	}
	if setting := settings.Find(name); s.settings && setting != nil {
		return settingValues(setting, word), setting.Type != settings.Bool
	}
	return offer{}, s.settings && slices.Contains(settings.Names(), name)
}
