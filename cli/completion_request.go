package cli

import (
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/settings"
)

// completeRequest is the hidden command by which a shell's script asks what may
// come next. Its arguments are the words up to the cursor; the last may be empty.
const completeRequest = "__complete"

// complete returns what the last of the words may become.
func complete(words []string) offer {
	if len(words) == 0 {
		return offer{}
	}
	all := commands()
	before, word := words[:len(words)-1], words[len(words)-1]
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
	if strings.HasPrefix(word, "-") {
		flag, value, hasValue := strings.Cut(word, "=")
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
	if s.takesSettings {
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
		own.add(word, "--"+o.name, o.help)
	}
	for _, name := range settings.Names() {
		setting := settings.Find(name)
		switch {
		case !s.lists(name):
		case setting == nil: // a shorthand
			own.add(word, "--"+name, "")
		case setting.Name != name:
			others.add(word, "--"+name, s.settingHelp(setting))
		default:
			own.add(word, "--"+name, s.settingHelp(setting))
			if setting.Switch {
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
	if setting := settings.Find(name); s.takesSettings && setting != nil {
		return settingValues(setting, word), setting.Type != settings.Bool
	}
	return offer{}, s.takesSettings && slices.Contains(settings.Names(), name)
}
