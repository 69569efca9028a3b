// Package secret recognises credentials among an environment's arguments, and
// keeps them where only their owner can read them.
package secret

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/literal"
)

// Hidden stands for a credential wherever settings are shown or stored.
const Hidden = "<hidden>"

// Values holds credentials by the names of their arguments.
type Values map[string]string

// Scrub returns a text with [Hidden] in place of each credential.
func (v Values) Scrub(text string) string {
	// Replacing anything shorter would garble the text, and reveal it by the gaps.
	const shortest = 4
	var credentials []string
	for value := range maps.Values(v) {
		credentials = append(credentials, value)
		credentials = append(credentials, embedded(value)...)
	}
	// One credential may be part of another, so the longest goes first.
	slices.SortFunc(credentials, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, credential := range credentials {
		if len(credential) >= shortest {
			text = strings.ReplaceAll(text, credential, Hidden)
		}
	}
	return text
}

// Is reports whether an argument is a credential or holds one, as a URL with a
// password does. In doubt it says yes, since hiding a value costs little.
func Is(name, value string) bool {
	return isCredential(name, value) || len(embedded(value)) > 0
}

// unnamed are the forms that show a credential without its name. Group 1 is the credential.
var unnamed = []*regexp.Regexp{
	regexp.MustCompile(`://[^/@:\s]*:([^/@\s]+)@`),
	regexp.MustCompile(`https?://([^/@:\s]+)@`),
	regexp.MustCompile(`\bBearer\s+([\w.+/=~-]+)`),
	// These are the tokens of GitHub, GitLab, Hugging Face, OpenAI, Slack and AWS, and JSON Web Tokens.
	regexp.MustCompile(`\b((?:gh[opsu]_|github_pat_|glpat-|hf_|sk-|xox[bp]-|AKIA|eyJ)[A-Za-z0-9][\w.-]{15,})`),
}

// named matches an entry of a URL's query, of JSON, of a Python dict or of a command line.
// Its first two groups may hold the name, and the others the value.
var named = regexp.MustCompile(`(?:([A-Za-z][\w-]*)["']?\s*[=:]|--([A-Za-z][\w-]*)\s)\s*` +
	`(?:"([^"]*)"|'([^']*)'|[\[(]([^\])]*)|([\w.+~%][\w.+~%-]*))`)

// embedded returns the credentials within a longer value.
func embedded(value string) (credentials []string) {
	for _, form := range unnamed {
		for _, match := range form.FindAllStringSubmatch(value, -1) {
			credentials = append(credentials, match[1])
		}
	}
	for _, match := range named.FindAllStringSubmatch(value, -1) {
		name, entry := cmp.Or(match[1:3]...), cmp.Or(match[3:]...)
		if isCredential(name, entry) {
			credentials = append(credentials, entry)
		}
	}
	return credentials
}

// These match a name in lower case, with an underscore between its words and no digits.
var (
	// passwordName is a name under which even a short number is a credential.
	passwordName   = regexp.MustCompile(`pass(word|wd|phrase|code)|(^|_)(pass|pwd|pw)$`)
	credentialName = regexp.MustCompile(`(token|secrets?|credentials?|authorization|` +
		`[a-z]_?key|(api|access|secret)_?keys)(_|$)|` +
		`(^|_)(key|tokens|auth|oauth|bearer|cookies?|creds|jwt|dsn|webhook|pat|sig|signature)` +
		`(_(url|header|string|value))?$`)
	// ordinaryName is one that only looks like a credential's: a part of an observation,
	// a thing in a game, a token of a language model, or a fact about a credential.
	ordinaryName = regexp.MustCompile(`(^|_)(obs|observation|action|reward|goal|state|` +
		`info|image|pixel|mask|sort)s?_key$|` +
		`(mon|don|tur|hoc|joc|hot|door_?)key|` +
		`(^|_)(pad|eos|bos|sep|unk|cls|mask|start|stop|end|num|n|max|min|new|special)_tokens?$|` +
		`_(type|name|file|path|dir|mode|colou?r|pos|position)$`)
	camelCase = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	separator = regexp.MustCompile(`[^a-z]+`)
)

func isCredential(name, value string) bool {
	name = strings.ToLower(camelCase.ReplaceAllString(name, "${1}_${2}"))
	name = strings.Trim(separator.ReplaceAllString(name, "_"), "_")
	_, err := literal.Bool(value)
	isBool := err == nil
	if value == "" || isBool || literal.IsOff(value) || ordinaryName.MatchString(name) {
		return false
	}
	return passwordName.MatchString(name) || credentialName.MatchString(name) && !isShortNumber(value)
}

func isShortNumber(value string) bool {
	const longest = 5
	_, err := literal.Float(value)
	return err == nil && len(value) <= longest
}
