package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/ppotui/ppotui/cli/internal/verify"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/python"
)

// verifyOptions are the options of envs that only verify takes.
type verifyOptions struct {
	envArgOption
	Policy string   `arg:"--policy" placeholder:"RUN|CHECKPOINT"`
	Steps  *integer `arg:"--steps" placeholder:"N"`
	Seed   *integer `arg:"--seed" placeholder:"N"`
	Python string   `arg:"--python" placeholder:"PATH"`
}

func (verifyOptions) help() flagHelp {
	return flagHelp{
		"policy": "Play a trained policy, instead of acting at random",
		"steps":  "Steps to compare; by default 10,000",
		"seed":   "The source of the episodes' starts and of random actions",
		"python": "The Python that has Gymnasium; by default " + python.DefaultHelp,
	}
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

func (a app) verifyEnv(o *envsOptions) error {
	const usualSteps, mostSteps = 10_000, 10_000_000
	if err := o.Steps.checkCount("--steps", mostSteps); err != nil {
		return err
	}
	if err := o.Seed.checkSeed(); err != nil {
		return err
	}
	options := verify.Options{Steps: int(o.Steps.or(usualSteps)), Seed: o.Seed.or(0), Stochastic: o.Policy == ""}
	task := verify.Task{ID: o.ID, EnvArgs: o.EnvArgs.list(), Python: o.Python}
	p, err := task.Policy(o.Policy, a.warn)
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
		err = a.printJSON(report)
	} else {
		err = a.printReport(o.ID, report)
	}
	if err == nil && !report.Agrees() {
		err = fmt.Errorf("fewer than %g%% of the steps agree; the built-in tasks follow Gymnasium 1.2 on MuJoCo 3.12, "+
			"and --env gym:%s trains on yours", 100*verify.RequiredShare, o.ID)
	}
	return err
}

func (a app) printReport(id string, r *verify.Report) error {
	fmt.Fprintf(a.stdout, "%s against Gymnasium %s", id, format.Printable(r.Gymnasium))
	if r.MuJoCo != "" {
		fmt.Fprintf(a.stdout, " on MuJoCo %s", format.Printable(r.MuJoCo))
	}
	fmt.Fprint(a.stdout, "\n\n")
	table := format.Table{Columns: []format.Column{
		{Title: "CASE", Overflow: format.Wrap},
		{Title: "STEPS", Priority: 3},
		{Title: "AGREE", Priority: 4},
		{Title: "LARGEST ERROR", Priority: 2},
		{Title: "ENDINGS THAT DIFFER", Priority: 1},
	}}
	for _, c := range r.Comparisons {
		if !c.Judged {
			c.Case += " (not judged)"
		}
		steps, agreeing := format.Count(int64(c.Steps)), format.Count(int64(c.Agreeing))
		table.Add(c.Case, steps, agreeing, fmt.Sprintf("%.0e", c.Worst), strconv.Itoa(c.Endings))
	}
	if err := table.Print(a.stdout); err != nil {
		return err
	}
	const rule = "\nA step agrees if its observation and reward are within %.0e x (1 + |value|).\n"
	_, err := fmt.Fprintf(a.stdout, rule, verify.Tolerance)
	return err
}
