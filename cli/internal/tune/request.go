package tune

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/run"
)

// Request is what the user has asked for.
type Request struct {
	// File is the settings read from --config, if any, and Flags override them.
	File, Flags settings.Layer
	// Vary has axes as NAME=VALUES. They join the default space, or with OnlyVaried replace it.
	Vary       []string
	OnlyVaried bool
	Sampler    Sampler
	Prune      bool
	RankBy     sweep.Measure
	Budget     time.Duration
}

// Plan works out the baseline and the space, and checks that they can train. It writes nothing.
// The plan has yet to be fitted to its budget, by [Plan.Fit].
func (r *Request) Plan() (*Plan, error) {
	varied, err := r.parseAxes()
	if err != nil {
		return nil, err
	}
	baseline, err := run.Resolve(r.File, r.Flags)
	if err != nil {
		return nil, err
	}
	if err := run.Check(baseline); err != nil {
		return nil, baseline.Scrub(err)
	}
	if err := r.RankBy.Check(baseline); err != nil {
		return nil, err
	}
	defaults, err := applicableDefaults(&baseline)
	if err != nil {
		return nil, err
	}

	given := r.fixed(defaults)
	p := &Plan{
		Asked: r.asked(), Sampler: r.Sampler, Prune: r.Prune, RankBy: r.RankBy, Seed: baseline.Seed, Budget: r.Budget,
	}
	p.FixedLength = slices.Contains(given, settings.TotalTimesteps)
	taken := slices.Concat(given, varied)
	for _, axis := range defaults {
		if !r.OnlyVaried && !slices.ContainsFunc(taken, func(name string) bool { return overlaps(name, axis.name) }) {
			p.Space = append(p.Space, axis.name+"="+axis.values)
		}
	}
	p.Space = append(p.Space, r.Vary...)
	if len(p.Space) == 0 {
		return nil, usage.Errorf("there is nothing to search; leave out some of the settings that you gave, " +
			"or add an axis such as --vary lr=log:1e-5:1e-2")
	}
	for _, size := range []string{settings.BatchSize, settings.MinibatchSize} {
		if slices.Contains(given, size) && !slices.ContainsFunc(varied, func(name string) bool { return sets(size, name) }) {
			p.Held = append(p.Held, settings.Assignment{Name: size, Value: sweep.Variable{Name: size}.ValueIn(&baseline)})
		}
	}

	if err := p.adopt(baseline); err != nil {
		return nil, err
	}
	return p, p.checkAxes(len(p.axes) - len(r.Vary))
}

// unsearchable are settings that say what is trained, and not how.
var unsearchable = []string{settings.Env, settings.Preset, settings.TotalTimesteps, settings.InitFrom}

// parseAxes checks the user's axes, and returns their settings' names.
func (r *Request) parseAxes() (names []string, err error) {
	for _, text := range r.Vary {
		axis, err := sweep.ParseAxis(text, false)
		if err != nil {
			return nil, err
		}
		name := literal.Quote(axis.Name)
		setting := settings.Find(axis.Name)
		switch {
		case slices.Contains(unsearchable, axis.Key()) || axis.Key() == settings.Wrapper || setting != nil && setting.Free:
			return nil, usage.Errorf("tune cannot vary %s; compare its values with ppotui sweep", name)
		case axis.ChangesReturn() && r.RankBy.IsZero():
			return nil, usage.Errorf("returns do not compare across %s; add --rank-by with a figure that does", name)
		case slices.Contains(names, axis.Key()):
			return nil, usage.Errorf("%s is varied twice; list all of its values at once", name)
		case slices.Contains(namesIn(r.Flags), axis.Key()):
			return nil, usage.Errorf("%s is both set and varied; leave one out", name)
		}
		names = append(names, axis.Key())
	}
	return names, nil
}

func applicableDefaults(baseline *settings.Config) ([]defaultAxis, error) {
	env, err := baseline.MakeEnv()
	if err != nil {
		return nil, err
	}
	axes := defaultSpace(task{baseline, env.Spec()})
	if closer, ok := env.(io.Closer); ok {
		_ = closer.Close() // It was only asked for its spaces.
	}
	return slices.DeleteFunc(axes, func(axis defaultAxis) bool { return !axis.applies }), nil
}

// fixed returns the names of the settings that the user has chosen. A file that gives every default
// axis, as a run's config.yaml does, chooses none of them and is only the place to start from.
func (r *Request) fixed(defaults []defaultAxis) []string {
	inFile := namesIn(r.File)
	for _, axis := range defaults {
		if !slices.ContainsFunc(inFile, func(name string) bool { return overlaps(name, axis.name) }) {
			return slices.Concat(inFile, namesIn(r.Flags))
		}
	}
	return namesIn(r.Flags)
}

func namesIn(layer settings.Layer) (names []string) {
	for _, a := range layer.Values {
		names = append(names, sweep.Variable{Name: a.Name}.Key())
	}
	for _, arg := range layer.EnvArgs {
		if settings.IsRewardWeight(arg.Key) {
			names = append(names, sweep.Variable{Name: arg.Key}.Key())
		}
	}
	return names
}

// sets reports whether a name is a shorthand for a size, or the setting that the shorthand sets.
func sets(shorthand, name string) bool {
	behind := map[string]string{settings.BatchSize: "num-envs", settings.MinibatchSize: "num-minibatches"}
	return name == shorthand || name == behind[shorthand]
}

// overlaps reports whether a setting that the user has chosen leaves no freedom to a default axis.
// In Stable-Baselines3's names, batch-size is the minibatch's.
func overlaps(chosen, axis string) bool {
	return sets(axis, chosen) || chosen == settings.BatchSize && (axis == numSteps || axis == settings.MinibatchSize)
}

// checkAxes refuses a listed value or a range that no trial could have, in the axes from an index on.
func (p *Plan) checkAxes(from int) error {
	rng := rand.New(rand.NewPCG(0, 0))
	for i := from; i < len(p.axes); i++ {
		for level := range max(p.axes[i].Levels(), 1) {
			if err := p.checkLevel(rng, i, level); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkLevel looks for a point that can train, with an axis at one of its levels if it has any.
func (p *Plan) checkLevel(rng *rand.Rand, axis, level int) (err error) {
	var values []string
	for range mostDraws {
		point := p.space.Uniform(rng)
		if levels := p.axes[axis].Levels(); levels > 0 {
			point[axis] = (float64(level) + 0.5) / float64(levels)
		}
		values, err = p.valuesAt(point)
		if err == nil || values == nil { // Without values, a range has given a number of the wrong kind.
			return err
		}
	}
	return fmt.Errorf("with %s=%s: %w", p.axes[axis].Name, values[axis], err)
}

// preview lists the space, in the form of --vary.
func (p *Plan) preview() string {
	var text strings.Builder
	for i, axis := range p.Space {
		fmt.Fprintf(&text, "%s    # the baseline has %s\n", axis, p.axes[i].ValueIn(&p.baseline))
	}
	return text.String()
}
