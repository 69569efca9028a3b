package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/device/cpu"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/gym"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/policy"
	"github.com/ppotui/ppotui/internal/rundir"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/internal/verify"
)

const envsHelp = `
verify plays a task, takes each step again in your own Gymnasium, and compares
the two. The options other than --json are for it.
`

type envsOptions struct {
	Action string `arg:"positional"`
	ID     string `arg:"positional"`
	envArgOption
	Policy string  `arg:"--policy" placeholder:"RUN|CHECKPOINT" help:"Play a trained policy, instead of acting at random"`
	Steps  integer `arg:"--steps" placeholder:"N" default:"10000" help:"Steps to compare; by default 10,000"`
	Seed   integer `arg:"--seed" placeholder:"N" help:"The source of the episodes' starts and of random actions"`
	Python string  `arg:"--python" placeholder:"PATH" help:"The Python that has Gymnasium; by default PPOTUI_PYTHON, or else python3"`
	JSON   bool    `arg:"--json" help:"Print JSON: an object for each environment, or one for the comparison"`
}

func (a app) envs(c command, args []string) error {
	var o envsOptions
	switch err := parse(a, c, args, &o, nil); {
	case err != nil:
		return err
	case o.Action == "":
		return a.listEnvs(o.JSON)
	case o.Action != "verify":
		return usage.Errorf("unknown action %s; the usage is: ppotui %s", literal.Quote(o.Action), c.synopsis)
	case o.ID == "":
		return usage.Errorf("verify needs a task's id, such as Hopper-v5; ppotui envs lists them")
	}
	return a.verifyEnv(&o)
}

// envEntry describes an environment as it is without arguments.
type envEntry struct {
	ID           string `json:"id"`
	Observations int    `json:"observations"`
	Continuous   int    `json:"continuous_actions"`
	Choices      []int  `json:"discrete_actions"`
	TimeLimit    int    `json:"time_limit"`
	// Agents is left out if there is one, and Image, its height, width and channels, if there is none.
	Agents int   `json:"agents,omitempty"`
	Image  []int `json:"image,omitempty"`
	// Pixels is the image that the argument obs=pixels gives instead, if the task takes it.
	Pixels []int `json:"pixels,omitempty"`
	// Problem says why it cannot be made so, if it cannot.
	Problem string `json:"problem,omitempty"`
}

func envEntries() (all []envEntry) {
	for _, id := range envs.IDs() {
		spec, err := policy.Describe(&settings.Config{Env: id})
		e := envEntry{
			ID: id, Observations: spec.Observation.Size, Image: imageOf(spec),
			Continuous: len(spec.Action.Low), Choices: append([]int{}, spec.Action.Choices...), TimeLimit: spec.TimeLimit,
		}
		if spec.Agents > 1 {
			e.Agents = spec.Agents
		}
		if pixels, err := policy.Describe(&settings.Config{Env: id, EnvArgs: []envs.Arg{{Key: "obs", Value: "pixels"}}}); err == nil {
			e.Pixels = imageOf(pixels)
		}
		if err != nil {
			e.Problem = err.Error()
		}
		all = append(all, e)
	}
	return all
}

func imageOf(spec envs.Spec) []int {
	if image := spec.Observation.Image; image.Channels > 0 {
		return []int{image.Height, image.Width, image.Channels}
	}
	return nil
}

// observations describes them as "11", "84x84x1 + 3" or "20 or 64x64x3".
func (e *envEntry) observations() string {
	spell := func(image []int) string { return fmt.Sprintf("%dx%dx%d", image[0], image[1], image[2]) }
	text := strconv.Itoa(e.Observations)
	switch {
	case e.Image != nil && e.Observations > 0:
		return spell(e.Image) + " + " + text
	case e.Image != nil:
		return spell(e.Image)
	case e.Pixels != nil:
		return text + " or " + spell(e.Pixels)
	}
	return text
}

func (e *envEntry) actions() string {
	var parts []string
	if e.Continuous > 0 {
		parts = append(parts, fmt.Sprintf("%d continuous", e.Continuous))
	}
	for _, options := range e.Choices {
		parts = append(parts, fmt.Sprintf("1 of %d", options))
	}
	return strings.Join(parts, ", ")
}

func (a app) listEnvs(asJSON bool) error {
	if asJSON {
		for _, e := range envEntries() {
			if err := json.NewEncoder(a.stdout).Encode(e); err != nil {
				return err
			}
		}
		return nil
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tAGENTS\tOBSERVATIONS\tACTIONS\tTIME LIMIT")
	for _, e := range envEntries() {
		switch id := format.Printable(e.ID); {
		case e.Problem != "":
			fmt.Fprintf(table, "%s\t\t\t\t%s\n", id, format.Printable(e.Problem))
		case e.TimeLimit == 0:
			fmt.Fprintf(table, "%s\t%d\t%s\t%s\tnone\n", id, max(e.Agents, 1), e.observations(), e.actions())
		default:
			fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\n", id, max(e.Agents, 1), e.observations(), e.actions(), format.Count(int64(e.TimeLimit)))
		}
	}
	fmt.Fprintln(table, "\nA task with a vector or an image gives the image with --env-arg obs=pixels.\nAny other Gymnasium environment runs in Python, as --env gym:ID.")
	return table.Flush()
}

func (a app) verifyEnv(o *envsOptions) error {
	p, err := o.policy()
	if err != nil {
		return err
	}
	ctx, stop := stopOnSignals()
	defer stop()
	report, err := verify.Replay(ctx, p, verify.Options{Steps: int(o.Steps), Seed: int64(o.Seed), Stochastic: o.Policy == ""})
	if ctx.Err() != nil {
		return errors.New("the comparison was interrupted")
	}
	if err != nil {
		return fmt.Errorf("replaying %s in Gymnasium: %w", o.ID, err)
	}

	if o.JSON {
		err = json.NewEncoder(a.stdout).Encode(report)
	} else {
		err = a.printReport(o.ID, report)
	}
	if err == nil && !report.Agrees() {
		err = fmt.Errorf("fewer than %g%% of the steps agree; the built-in tasks follow Gymnasium 1.2 on MuJoCo 3.12, and --env gym:%s trains on yours", 100*verify.Quorum, o.ID)
	}
	return err
}

// policy returns the policy to play. One whose weights are zero acts at random.
func (o *envsOptions) policy() (*policy.Policy, error) {
	const mostSteps = 10_000_000
	switch {
	case o.Steps < 1 || o.Steps > mostSteps:
		return nil, usage.Errorf("--steps: %d is out of range (1 to %d)", o.Steps, mostSteps)
	case o.Seed < 0:
		return nil, usage.Errorf("--seed: %d is out of range (0 or more)", o.Seed)
	case gym.Runs(o.ID):
		return nil, usage.Errorf("%s runs in Gymnasium itself; verify takes a built-in task's id", literal.Quote(o.ID))
	}
	c, err := settings.Resolve(settings.Layer{Values: []settings.Assignment{{Name: settings.Env, Value: o.ID}}, EnvArgs: o.list()})
	if err != nil {
		return nil, err
	}
	if !gym.Knows(c.Env) {
		return nil, usage.Errorf("%s is not one of Gymnasium's tasks, so there is nothing to compare it with", literal.Quote(c.Env))
	}
	if c.Python = o.Python; o.Policy == "" {
		spec, err := policy.Describe(&c)
		if err != nil {
			return nil, err
		}
		return policy.New(c, spec, cpu.New()), nil
	}
	found, err := rundir.Load(o.Policy)
	if err != nil {
		return nil, err
	}
	trained := found.Timeline.Now
	trained.Env, trained.EnvArgs, trained.Python, trained.TimeLimit = c.Env, c.EnvArgs, c.Python, 0
	return policy.Load(found.Checkpoint, trained, cpu.New())
}

func (a app) printReport(id string, r *verify.Report) error {
	fmt.Fprintf(a.stdout, "%s against Gymnasium %s", id, format.Printable(r.Gymnasium))
	if r.MuJoCo != "" {
		fmt.Fprintf(a.stdout, " on MuJoCo %s", format.Printable(r.MuJoCo))
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\n\nCASE\tSTEPS\tAGREE\tLARGEST ERROR\tENDINGS THAT DIFFER")
	for _, c := range r.Comparisons {
		if !c.Judged {
			c.Case += " (not judged)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%.0e\t%d\n", c.Case, format.Count(int64(c.Steps)), format.Count(int64(c.Agreeing)), c.Worst, c.Endings)
	}
	fmt.Fprintf(table, "\nA step agrees if its observation and reward are within %.0e x (1 + |value|).\n", verify.Tolerance)
	return table.Flush()
}
