package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"text/tabwriter"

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
