package sweep

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

// A credential is held only in its combination's config, which gives it to a child
// through a pipe, and in the sweep's [secret.File]. Whatever else a plan holds may
// be shown and stored.

// hideValues returns the combinations' values with a numbered stand-in for each credential.
func hideValues(variables []Variable, points [][]string) [][]string {
	shown := make([][]string, len(points))
	for i, point := range points {
		shown[i] = slices.Clone(point)
	}
	for column, v := range variables {
		numbers := map[string]int{}
		for i, point := range points {
			value := point[column]
			if !v.isSecret(value) {
				continue
			}
			if numbers[value] == 0 {
				numbers[value] = len(numbers) + 1
			}
			shown[i][column] = fmt.Sprintf("<hidden-%d>", numbers[value])
		}
	}
	return shown
}

func (v Variable) isSecret(value string) bool { return v.EnvArg && secret.Is(v.Name, value) }

// hideFlags puts [secret.Hidden] in place of the credentials in a command.
func hideFlags(flags []settings.Assignment) {
	for i, flag := range flags {
		key, value, _ := strings.Cut(flag.Value, "=")
		if flag.Name == envArgFlag && secret.Is(key, value) {
			flags[i].Value = key + "=" + secret.Hidden
		}
	}
}

// hideStored takes the credentials out of a plan of format 1, which held them as
// they were typed. Its directories keep their names.
func (p *Plan) hideStored() {
	var points [][]string
	for _, c := range p.Combinations {
		points = append(points, c.Values)
	}
	for i, values := range hideValues(p.Variables, points) {
		c := &p.Combinations[i]
		c.Values = values
		hideFlags(c.Flags)
		if len(c.config.Secrets()) > 0 {
			c.Settings = StoredSettings(&c.config)
		}
	}
}

// ownKey is the key of a credential that only the combination with an index has.
func ownKey(combination int, name string) string { return fmt.Sprintf("%d/%s", combination+1, name) }

// Secrets returns the plan's credentials. The first to have a name is stored under
// that name, and any that differ from it under their combinations' own keys.
func (p *Plan) Secrets() secret.Values {
	all := secret.Values{}
	for i := range p.Combinations {
		for name, value := range p.Combinations[i].config.Secrets() {
			first, taken := all[name]
			switch {
			case !taken:
				all[name] = value
			case value != first:
				all[ownKey(i, name)] = value
			}
		}
	}
	return all
}

// adoptSecrets gives the combinations the credentials that [Plan.Secrets] returned.
func (p *Plan) adoptSecrets(all secret.Values) {
	for i := range p.Combinations {
		config := &p.Combinations[i].config
		own := secret.Values{}
		for _, arg := range config.EnvArgs {
			name := settings.ArgName(arg.Key)
			for _, key := range []string{name, ownKey(i, name)} {
				if value, stored := all[key]; stored {
					own[name] = value
				}
			}
		}
		config.Local = config.Local.With(settings.Local{Secrets: own})
	}
}

// variesOtherSecrets reports whether an equal plan has other credentials among the
// values that it varies. One that all combinations share may be renewed.
func (p *Plan) variesOtherSecrets(other *Plan) bool {
	for i := range p.Combinations {
		own, others := p.Combinations[i].config.Secrets(), other.Combinations[i].config.Secrets()
		for _, v := range p.Variables {
			name := settings.ArgName(v.Name)
			if v.EnvArg && own[name] != "" && own[name] != others[name] {
				return true
			}
		}
	}
	return false
}

// RenewSecrets replaces the sweep's credentials with those of an equal plan.
func (s *Sweep) RenewSecrets(secrets secret.Values) error {
	s.Plan.adoptSecrets(secrets)
	return s.keepSecrets()
}

// keepSecrets stores the plan's credentials. Where no file can be private, the
// sweep goes on without one.
func (s *Sweep) keepSecrets() error {
	err := secret.Write(s.Dir(), s.Plan.Secrets())
	if errors.Is(err, secret.ErrNotPrivate) {
		s.Warning = fmt.Sprintf("the sweep's credentials are not stored (%v); %s", err, s.repeatAdvice())
		return nil
	}
	return err
}

// CheckSecrets refuses a sweep that lacks a credential for a run that has yet to begin.
func (s *Sweep) CheckSecrets() error {
	for _, r := range s.runs {
		if _, err := r.Combination.config.ActualEnvArgs(); err != nil && !rundir.IsRun(r.Dir) {
			return usage.Errorf("%s needs a credential, and the sweep's %s is missing or is another user's; %s",
				r.Name, secret.File, s.repeatAdvice())
		}
	}
	return nil
}

func (s *Sweep) repeatAdvice() string {
	return "to go on, repeat the sweep's first command with --run-dir " + format.ShellPath(s.Dir())
}
