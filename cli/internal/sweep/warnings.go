package sweep

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/run"
	"github.com/ppotui/ppotui/train/rundir"
)

// Warnings returns what a reader of the results should know: what the trainers
// warned of most, and where the runs or the best commands have left the plan.
func (p *Progress) Warnings() []string {
	warned := p.commonest(func(r *Run) []string { return r.warnings })
	edited := p.commonest(func(r *Run) []string {
		if r.edited == nil {
			return nil
		}
		return []string{"not as planned in " + strings.Join(r.edited, ", ") + ", yet counted in the table"}
	})
	lines := slices.Concat(warned, edited, p.Plan.lengthWarnings(), p.changedCode(), p.staleCommands())
	if err := p.Plan.RankBy.absentFrom(p); err != nil {
		lines = append(lines, fmt.Sprintf("%v; `ppotui sweep %s --rank-by TAG` ranks the runs again",
			err, format.ShellPath(p.Dir)))
	}
	return lines
}

// changedCode tells of each Python file that is not the same on all the runs' records.
func (p *Progress) changedCode() (lines []string) {
	first := map[string]*Run{}
	told := map[string]bool{}
	for i := range p.Runs {
		r := &p.Runs[i]
		for _, place := range slices.Sorted(maps.Keys(r.code)) {
			first[place] = cmp.Or(first[place], r)
			if r.code[place] != first[place].code[place] && !told[place] {
				told[place] = true
				lines = append(lines, fmt.Sprintf("%s changed during the sweep, so %s and %s may not compare",
					place, first[place].Name, r.Name))
			}
		}
	}
	return lines
}

// commonest returns the few remarks that apply to the most runs, each with the first of them.
func (p *Progress) commonest(remarksOn func(*Run) []string) (lines []string) {
	const most = 3
	var remarks []string
	runs := map[string][]string{}
	for i := range p.Runs {
		for _, remark := range remarksOn(&p.Runs[i]) {
			if runs[remark] == nil {
				remarks = append(remarks, remark)
			}
			runs[remark] = append(runs[remark], p.Runs[i].Name)
		}
	}
	slices.SortStableFunc(remarks, func(a, b string) int { return len(runs[b]) - len(runs[a]) })
	for _, remark := range remarks[:min(len(remarks), most)] {
		who := runs[remark][0]
		if others := len(runs[remark]) - 1; others > 0 {
			who += " and " + format.Plural(others, "other run")
		}
		lines = append(lines, who+": "+remark)
	}
	if len(remarks) > most {
		lines = append(lines, fmt.Sprintf("and %d more, which the runs' journals have", len(remarks)-most))
	}
	return lines
}

// staleCommands tells of each best command that no longer gives the stored settings.
func (p *Progress) staleCommands() (lines []string) {
	for _, g := range p.groups() {
		best := &g.rows[0]
		if best.rank == 0 {
			continue
		}
		if cause := p.Plan.whyStale(best.Combination); cause != "" {
			stored := format.ShellPath(filepath.Join(best.runs[0].Dir, rundir.ConfigFile))
			lines = append(lines, fmt.Sprintf("%s, so the best command no longer repeats its runs; use `ppotui --config %s`",
				cause, stored))
		}
	}
	return lines
}

// whyStale says why a combination's command gives other settings today, or returns "".
func (p *Plan) whyStale(c *Combination) string {
	file, flags, err := c.layersOf(c.Flags)
	if c.hasConfigFile() {
		again, againErr := run.Reapply(c.config, file, flags)
		if cmp.Or(err, againErr) != nil || !file.HasKeys(p.ConfigKeys) || Differences(c.config, again) != nil {
			return c.Flags[0].Value + " has changed or moved since the sweep began"
		}
	}
	if gym.Runs(c.config.Env) || c.config.OneInstance { // Finding the preset takes an instance, which may be slow or busy.
		return ""
	}
	file, flags, err = c.layersOf(c.commandFlags())
	today, resolveErr := run.Resolve(file, flags)
	if cmp.Or(err, resolveErr) != nil {
		return "" // The command says what is wrong.
	}
	isLength := func(name string) bool { return name == settings.TotalTimesteps && len(c.Extensions) > 0 }
	names := slices.DeleteFunc(Differences(c.config, today), isLength)
	const mostNamed = 3
	switch {
	case len(names) == 0:
		return ""
	case len(names) > mostNamed:
		names = append(names[:mostNamed], "and more")
	}
	return fmt.Sprintf("the preset now gives other settings (%s)", strings.Join(names, ", "))
}

func (c *Combination) hasConfigFile() bool { return len(c.Flags) > 0 && c.Flags[0].Name == configFlag }

// layersOf reads the flags of one of the combination's commands, and the config file that they name.
func (c *Combination) layersOf(command []settings.Assignment) (file, flags settings.Layer, err error) {
	for _, flag := range command {
		switch flag.Name {
		case configFlag:
			file, err = run.ReadConfig(flag.Value)
		case envArgFlag:
			key, value, _ := strings.Cut(flag.Value, "=")
			flags.EnvArgs = append(flags.EnvArgs, envs.Arg{Key: key, Value: value})
		default:
			flags.Values = append(flags.Values, flag)
		}
	}
	flags.Local.Secrets = c.config.Secrets()
	file.Unschedule(flags)
	return file, flags, err
}

// Differences names the settings that two configs start with or schedule otherwise.
// The workers never change a result, and a plain cuda is the first GPU.
func Differences(a, b settings.Config) (names []string) {
	edits := func(c *settings.Config, s *settings.Setting) (own []settings.Edit) {
		for _, edit := range c.Schedule {
			if edit.Name == s.Name {
				edit.Origin = ""
				own = append(own, edit)
			}
		}
		return own
	}
	a.Device.AnyGPU, b.Device.AnyGPU = false, false
	for _, s := range a.Settings() {
		if s.Name != workersSetting && (s.Get(&a) != s.Get(&b) || !slices.Equal(edits(&a, s), edits(&b, s))) {
			names = append(names, s.Name)
		}
	}
	if a.EnvArgsText() != b.EnvArgsText() {
		names = append(names, "env-args")
	}
	return names
}
