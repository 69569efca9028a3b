package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/usage"
)

const noWrappers = "none"

// wrapperList is the wrappers of a Python environment: one, a list in brackets, or none.
func wrapperList(field func(*Config) *[]string) value {
	return value{
		Accepts: "MODULE:NAME or FILE.py:NAME, with any (ARGUMENTS), or none",
		set: func(c *Config, text string) error {
			wrappers := splitWrappers(text)
			for _, wrapper := range wrappers {
				if err := checkWrapper(wrapper); err != nil {
					return err
				}
			}
			*field(c) = wrappers
			return nil
		},
		get: func(c *Config) string { return joinWrappers(*field(c)) },
	}
}

// joinWrappers returns text that [splitWrappers] reads back exactly.
func joinWrappers(wrappers []string) string {
	switch {
	case len(wrappers) == 0:
		return noWrappers
	case len(wrappers) == 1:
		return wrappers[0]
	}
	plain := "[" + strings.Join(wrappers, ", ") + "]"
	if slices.Equal(splitWrappers(plain), wrappers) {
		return plain
	}
	quoted, _ := json.Marshal(wrappers) // Strings cannot fail.
	return string(quoted)
}

// splitWrappers returns the wrappers that a value of the setting names. A list's items
// are either as they would be typed alone, or all strings of JSON.
func splitWrappers(text string) (wrappers []string) {
	text = strings.TrimSpace(text)
	if text == "" || literal.IsOff(text) {
		return nil
	}
	if !strings.HasPrefix(text, "[") || !strings.HasSuffix(text, "]") {
		return []string{text}
	}
	var items []string
	if err := json.Unmarshal([]byte(text), &items); err != nil {
		items = SplitList(text[1 : len(text)-1])
	}
	for _, item := range items {
		wrappers = append(wrappers, strings.TrimSpace(item))
	}
	return wrappers
}

// listPart matches a string of Python's, or else a character.
var listPart = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|.`)

// SplitList splits text at the commas that are outside all brackets and quotes.
func SplitList(text string) (items []string) {
	depth, start := 0, 0
	for _, part := range listPart.FindAllStringIndex(text, -1) {
		switch text[part[0]] {
		case '[', '(', '{':
			depth++
		case ']', ')', '}':
			depth--
		case ',':
			if depth == 0 {
				items = append(items, strings.TrimSpace(text[start:part[0]]))
				start = part[1]
			}
		}
	}
	return append(items, strings.TrimSpace(text[start:]))
}

// checkWrapper refuses a wrapper that is malformed, or that a config must not hold.
func checkWrapper(wrapper string) error {
	if holdsCredential(wrapper) {
		return errors.New("its arguments hold a credential, which the run would store and show; " +
			"have the wrapper read it from an environment variable")
	}
	if err := checkText(wrapper); err != nil {
		return err
	}
	if _, wellFormed := gym.ReferenceOfWrapper(wrapper); !wellFormed {
		return fmt.Errorf("%s is not MODULE:NAME or FILE.py:NAME; arguments follow as in Python, "+
			"such as 'gymnasium.wrappers:TimeLimit(max_episode_steps=200)'", literal.Quote(wrapper))
	}
	return nil
}

// keyArgument matches an argument such as key="position". Its group is the argument's name.
var keyArgument = regexp.MustCompile(`(\w*key)["']?\s*[=:]\s*["'][A-Za-z_./]{1,24}\d?["']`)

// credentialKey matches the name of a key that is no dictionary's.
var credentialKey = regexp.MustCompile(`(?i)api|access|auth|licen[cs]e|pass|private|secret|token`)

// holdsCredential reports whether a wrapper's arguments do. Wrappers often take a key
// of an observation or of info, so a key that is a plain word is not one.
func holdsCredential(wrapper string) bool {
	_, arguments, _ := strings.Cut(wrapper, "(")
	arguments = keyArgument.ReplaceAllStringFunc(arguments, func(argument string) string {
		name := keyArgument.FindStringSubmatch(argument)[1]
		if credentialKey.MatchString(name) {
			return argument
		}
		return ""
	})
	return secret.Is("", arguments)
}

// withAbsoluteFiles returns a value of the setting with the paths of its files made absolute.
func withAbsoluteFiles(text string) string {
	wrappers := splitWrappers(text)
	for i, wrapper := range wrappers {
		reference, _ := gym.ReferenceOfWrapper(wrapper) // One that is malformed has no file.
		if reference.File != "" {
			wrappers[i] = reference.InFile(absolute(ExpandHome(reference.File)))
		}
	}
	return joinWrappers(wrappers)
}

// pinWrappersDir is [Config.pinWorkingDir] for the wrappers. A run has one such directory.
func (c *Config) pinWrappersDir() error {
	for _, wrapper := range c.Wrappers {
		reference, _ := gym.ReferenceOfWrapper(wrapper) // It has been checked.
		pinned := c.EnvArg(gym.ModuleDirArg)
		switch {
		case !reference.UsesWorkingDir(pinned):
		case pinned == "":
			c.SetEnvArg(envs.Arg{Key: gym.ModuleDirArg, Value: absolute(".")})
		case !reference.IsModuleIn(pinned):
			return usage.Errorf("%s: %s is in the working directory, but the run looks for modules in %s; "+
				"name its file, as FILE.py:%s", Wrapper, reference.Module, pinned, reference.Name)
		}
	}
	return nil
}

// checkWrappersFit refuses wrappers round an environment that is not in Python.
func (c *Config) checkWrappersFit() error {
	if len(c.Wrappers) == 0 || gym.Runs(c.Env) {
		return nil
	}
	wayOut := "leave it out"
	if gym.Knows(c.Env) {
		wayOut = "use --env " + gym.Prefix + c.Env
	}
	return usage.Errorf("a wrapper is Python code, which cannot go round %s; %s", literal.Quote(c.Env), wayOut)
}
