package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/ppotui/ppotui/cli/internal/verify"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/policy"
	"github.com/ppotui/ppotui/train/rundir"
)

// verifyOptions are the options of envs that only verify takes.
type verifyOptions struct {
	envArgOption
	Policy string   `arg:"--policy" placeholder:"RUN|CHECKPOINT" help:"Play a trained policy, instead of acting at random"`
	Steps  *integer `arg:"--steps" placeholder:"N" help:"Steps to compare; by default 10,000"`
	Seed   *integer `arg:"--seed" placeholder:"N" help:"The source of the episodes' starts and of random actions"`
	Python string   `arg:"--python" placeholder:"PATH" help:"The Python that has Gymnasium; by default PPOTUI_PYTHON, or else python3"`
}

// firstGiven returns the flag of one that was given, or "".
func (o *verifyOptions) firstGiven() string {
	switch {
	case o.EnvArgs != nil:
		return "--env-arg"
	case o.Policy != "":
		return "--policy"
	case o.Steps != nil:
		return "--steps"
	case o.Seed != nil:
		return "--seed"
	case o.Python != "":
		return "--python"
	}
	return ""
}

func (o *verifyOptions) replay() (verify.Options, error) {
	const usualSteps, mostSteps = 10_000, 10_000_000
	steps, seed := *cmp.Or(o.Steps, new(integer(usualSteps))), *cmp.Or(o.Seed, new(integer))
	switch {
	case steps < 1 || steps > mostSteps:
		return verify.Options{}, usage.Errorf("--steps: %d is out of range (1 to %d)", steps, mostSteps)
	case seed < 0:
		return verify.Options{}, usage.Errorf("--seed: %d is out of range (0 or more)", seed)
	}
	return verify.Options{Steps: int(steps), Seed: int64(seed), Stochastic: o.Policy == ""}, nil
}

func (a app) verifyEnv(o *envsOptions) error {
	options, err := o.replay()
	if err != nil {
		return err
	}
	p, err := o.policy()
	if err != nil {
		return err
	}
	ctx, stop := stopOnSignals()
	defer stop()
	report, err := verify.Replay(ctx, p, options)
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
	if gym.Runs(o.ID) {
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
	trained.Env, trained.EnvArgs, trained.Local = c.Env, c.EnvArgs, c.Local
	trained.Python, trained.TimeLimit = c.Python, 0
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
