package cli

import (
	"reflect"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/settings"
)

// syntax is what a command takes, for its help and its completions.
type syntax struct {
	options []option
	// takesSettings says that settings are flags of the command too.
	takesSettings bool
	// continuesRun says that only those that can change within a run are worth listing.
	continuesRun bool
	// listed, unless it is nil, names the only ones that are.
	listed []string
	// argument completes a word that is not a flag, given the earlier ones.
	argument func(earlier []string, word string) offer
}

// syntaxOf reads the struct that a command parses its arguments into.
func syntaxOf[Options any]() syntax {
	dest := reflect.TypeFor[Options]()
	argument := func(earlier []string, word string) offer {
		toSkip := len(earlier)
		for _, field := range reflect.VisibleFields(dest) {
			if !strings.HasPrefix(field.Tag.Get("arg"), "positional") {
				continue
			}
			if toSkip == 0 || field.Type.Kind() == reflect.Slice {
				return optionOf(field).values(word)
			}
			toSkip--
		}
		return offer{}
	}
	return syntax{options: flagsOf(dest), argument: argument}
}

func (s syntax) withSettings() syntax {
	s.takesSettings = true
	return s
}

// withChangeableSettings is for a command that goes on with a run. It takes the fixed
// settings too, as long as they are only repeated.
func (s syntax) withChangeableSettings() syntax {
	s.continuesRun = true
	return s.withSettings()
}

// withListedSettings is for a command that takes settings, of which few are worth listing.
func (s syntax) withListedSettings(names []string) syntax {
	s.listed = names
	return s.withSettings()
}

func (s syntax) withArguments(argument func(earlier []string, word string) offer) syntax {
	s.argument = argument
	return s
}

// lists reports whether the help and the completions show a setting or a shorthand.
func (s syntax) lists(name string) bool {
	if s.listed != nil {
		return slices.Contains(s.listed, name)
	}
	if !s.continuesRun {
		return s.takesSettings
	}
	setting := settings.Find(name)
	if setting == nil {
		return name == settings.MinibatchSize // It sets num-minibatches, which is live.
	}
	return setting.Change != settings.Fixed
}

// settingHelp returns what the help and the completions say of a setting.
func (s syntax) settingHelp(setting *settings.Setting) string {
	if s.continuesRun && setting.Change == settings.OnFork {
		return "Only in a fork, with --run-dir. " + setting.Help
	}
	return setting.Help
}
