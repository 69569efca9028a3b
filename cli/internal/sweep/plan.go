package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/cli/internal/devices"
	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

const (
	planFile = rundir.SweepFile
	// planFormat rises with any change that an older ppotui would misread.
	planFormat = 3
)

// Plan is the runs of a sweep: each combination with each seed.
type Plan struct {
	Format       int           `json:"format"`
	Seeds        []int64       `json:"seeds"`
	Variables    []Variable    `json:"variables"`
	Combinations []Combination `json:"combinations"`
	RankBy       Measure       `json:"rank_by,omitzero"`
	// AddedSeeds is how many of the last seeds came from [Sweep.Extend].
	AddedSeeds int `json:"added_seeds,omitempty"`
	// Device is what the runs train on, unless their settings name a device.
	Device devices.Kind `json:"device,omitempty"`
	// ConfigKeys names what the --config file gave, so that a line that it has lost is noticed.
	ConfigKeys []string `json:"config_keys,omitempty"`

	// unlike names the conditions that give some environment more than one variant.
	unlike []string
}

// Combination is one choice of a value for each variable.
type Combination struct {
	// Name is the directory of its runs.
	Name string `json:"name"`
	// Label, if not empty, stands for its values in a legend.
	Label string `json:"label,omitempty"`
	// Values has a numbered stand-in for any credential.
	Values []string `json:"values"`
	// Flags train it outside the sweep.
	Flags []settings.Assignment `json:"flags"`
	// Settings is a whole config file, so that a changed preset or --config
	// cannot change a sweep that is under way.
	Settings string `json:"settings"`
	// Extensions are the totals of steps that [Sweep.Extend] has given it. Every run trains to
	// the end of its settings and then to each of these in turn, so that all have the same rates.
	Extensions []int64 `json:"extensions,omitempty"`
	config     settings.Config
	// variant is the conditions that keep its return from comparing with those
	// of its environment's other combinations, as NAME=VALUE. It is "" if all compare.
	variant string
}

// NewPlan returns a plan that has no combinations yet.
func NewPlan(variables []Variable, seeds []int64, rankBy Measure) *Plan {
	return &Plan{Format: planFormat, Variables: variables, Seeds: seeds, RankBy: rankBy}
}

// Add appends a combination whose settings have been chosen elsewhere.
func (p *Plan) Add(c Combination, config settings.Config) {
	c.Settings = StoredSettings(&config)
	c.config = config
	p.Combinations = append(p.Combinations, c)
	p.findVariants()
}

// StoredSettings returns a config as a plan holds it, with no credential.
func StoredSettings(c *settings.Config) string {
	return string(c.YAML()) + string(settings.CopiesYAML(c.Local.Copies))
}

// RestoreSettings reads what [StoredSettings] returned. Errors call it by name.
func RestoreSettings(name, stored string) (settings.Config, error) {
	layer, err := settings.ParseYAML(name, []byte(stored))
	if err != nil {
		return settings.Config{}, err
	}
	return settings.Restore(layer)
}

// Runs returns how many there are.
func (p *Plan) Runs() int { return len(p.Combinations) * len(p.Seeds) }

func (p *Plan) all() []*Combination {
	all := make([]*Combination, len(p.Combinations))
	for i := range all {
		all[i] = &p.Combinations[i]
	}
	return all
}

// String says how large the plan is.
func (p *Plan) String() string {
	combinations, seeds := format.Plural(len(p.Combinations), "combination"), format.Plural(len(p.Seeds), "seed")
	return fmt.Sprintf("%s (%s x %s)", format.Plural(p.Runs(), "run"), combinations, seeds)
}

func (p *Plan) label(values []string) string {
	pairs := make([]string, len(values))
	for i, value := range values {
		pairs[i] = p.Variables[i].Name + "=" + value
	}
	return strings.Join(pairs, " ")
}

// caption is a label for a legend, which has no room for the names of many variables.
func (p *Plan) caption(c *Combination) string {
	const mostNamed = 2
	switch {
	case c.Label != "":
		return c.Label
	case len(c.Values) > mostNamed:
		return strings.Join(c.Values, " ")
	}
	return p.label(c.Values)
}

// commandFlags train the combination to its full length in one go.
func (c *Combination) commandFlags() []settings.Assignment {
	if len(c.Extensions) == 0 {
		return c.Flags
	}
	isTotal := func(flag settings.Assignment) bool { return Variable{Name: flag.Name}.Key() == settings.TotalTimesteps }
	flags := slices.DeleteFunc(slices.Clone(c.Flags), isTotal)
	return append(flags, settings.Assignment{Name: settings.TotalTimesteps, Value: fmt.Sprint(c.TotalTimesteps())})
}

// Command returns the shell command that trains the combination, to its full length in one go.
func (c *Combination) Command() string {
	command := "ppotui"
	for _, flag := range c.commandFlags() {
		if strings.HasPrefix(flag.Value, "-") {
			command += " --" + format.ShellPath(flag.Name+"="+flag.Value)
		} else {
			command += " --" + format.ShellPath(flag.Name) + " " + format.ShellPath(flag.Value)
		}
	}
	return command
}

// directoryName sorts by number, and tells the combinations apart in TensorBoard.
func directoryName(number, of int, label string) string {
	const longestLabel = 120
	name := fmt.Sprintf("%0*d", len(strconv.Itoa(of)), number)
	if label == "" {
		return name
	}
	return name + "_" + supervisor.SafeName(label, longestLabel)
}

func (p *Plan) encode() []byte {
	data, _ := json.MarshalIndent(p, "", "  ") // It is all strings and integers.
	return append(data, '\n')
}

// write stores the plan in a sweep's directory, in today's format.
func (p *Plan) write(dir string) error {
	p.Format = planFormat
	return rundir.WriteFile(filepath.Join(dir, planFile), p.encode())
}

// ReadPlan returns the plan of the sweep in a directory, which may be training.
func ReadPlan(dir string) (*Plan, error) {
	path := filepath.Join(dir, planFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, usage.Errorf("reading the sweep: %w", err)
	}
	p, err := decodePlan(data)
	if err != nil {
		return nil, usage.Errorf("%s: %w", path, err)
	}
	p.adoptSecrets(secret.Read(dir))
	return p, nil
}

func decodePlan(data []byte) (*Plan, error) {
	p := new(Plan)
	// A field of another type does not stop the decoder, so the format is still read.
	err := json.Unmarshal(data, p)
	if p.Format > planFormat {
		return nil, fmt.Errorf("it has format %d, and this ppotui reads up to %d; use a newer one", p.Format, planFormat)
	}
	if err == nil {
		err = p.restore()
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged (%w); restore it, or start a new sweep", err)
	}
	return p, nil
}

// restore checks a plan that has been read, and parses its settings.
func (p *Plan) restore() error {
	seeds := slices.Compact(slices.Sorted(slices.Values(p.Seeds)))
	if p.Format < 1 || p.Runs() == 0 || p.Runs() > MostRuns || len(seeds) < len(p.Seeds) || seeds[0] < 0 {
		return errors.New("its format, seeds or combinations are missing or out of range")
	}
	if p.AddedSeeds < 0 || p.AddedSeeds >= len(p.Seeds) {
		return errors.New("its count of added seeds is out of range")
	}
	taken := map[string]bool{}
	for i := range p.Combinations {
		c := &p.Combinations[i]
		goodName := !taken[c.Name] && filepath.IsLocal(c.Name) && c.Name == supervisor.SafeName(c.Name, len(c.Name))
		if !goodName || len(c.Values) != len(p.Variables) {
			return fmt.Errorf("combination %d has a bad name, or the wrong number of values", i+1)
		}
		taken[c.Name] = true
		var err error
		c.config, err = RestoreSettings(c.Name, c.Settings)
		if err != nil {
			return err
		}
		if c.config.Env == "" {
			return fmt.Errorf("combination %d has no environment", i+1)
		}
		if !slices.IsSorted(c.totals()) {
			return fmt.Errorf("combination %d has extensions that shorten it", i+1)
		}
	}
	if p.Format == 1 {
		p.hideStored()
	}
	p.findVariants()
	return nil
}
