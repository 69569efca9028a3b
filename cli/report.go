package cli

import (
	"fmt"
	"regexp"

	"github.com/ppotui/ppotui/cli/internal/figure"
	"github.com/ppotui/ppotui/cli/internal/report"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/usage"
)

const reportHelp = `
A DIR is a run, a sweep, a tuning, or any folder with TensorBoard logs below it.
Runs are grouped by task, and into variants: ppotui's by their settings, and
others' by their folders' names without the seed and the time. NAME=DIR makes
all the runs in DIR one variant of that name.
`

type reportOptions struct {
	Dirs       []string           `arg:"positional,required" placeholder:"DIR"`
	Out        string             `arg:"--out" placeholder:"FOLDER"`
	Metrics    []report.Metric    `arg:"--metric,separate" placeholder:"TAG"`
	Score      scoreKind          `arg:"--score" placeholder:"KIND"`
	Task       string             `arg:"--task" placeholder:"REGEXP"`
	References []report.Reference `arg:"--reference,separate" placeholder:"NAME@TASK=VALUE"`
}

func (reportOptions) help() flagHelp {
	return flagHelp{
		"out": "Where the figures and tables go. Only an earlier report's unchanged files are replaced",
		"metric": "What to plot and score; by default return. Join one metric's tags with commas, " +
			"put min: first if less is better, and repeat the flag for more",
		"score": "evaluation for the final evaluation, or training for the last tenth of the curve; " +
			"by default evaluation, if the runs have one",
		"task":      "The part of a folder's name or an environment's id that names the task, such as 'maze|cliff'",
		"reference": "A figure from elsewhere, to draw as a line; without @TASK, on every task. Repeat it for more",
	}
}

// scoreKind is the value of --score.
type scoreKind string

func (scoreKind) choices() []string {
	return []string{string(report.Evaluation), string(report.Training)}
}

func (s *scoreKind) UnmarshalText(text []byte) error { return choose(s, string(text)) }

func (a app) report(c command, args []string) error {
	var o reportOptions
	if err := parse(a, c, args, &o, nil); err != nil {
		return err
	}
	if o.Out == "" {
		return usage.Errorf("--out is required; the usage is: ppotui %s", c.synopsis)
	}
	options := report.Options{Sources: o.Dirs, Metrics: o.Metrics, Score: report.Score(o.Score), References: o.References}
	if o.Task != "" {
		pattern, err := regexp.Compile(o.Task)
		if err != nil {
			return usage.Errorf("--task: %w", err)
		}
		options.Task = pattern
	}

	r, err := report.New(options)
	if err != nil {
		return err
	}
	files, err := r.Write(o.Out, figure.NewFonts(figure.FontDirs()))
	if err != nil {
		return err
	}
	text := r.Text(format.TerminalWidth(a.stdout))
	_, err = fmt.Fprintf(a.stdout, "%s\nwrote %s in %s\n", text, format.Plural(files, "file"), format.ShellPath(o.Out))
	for _, note := range r.Notes() {
		a.warn(note)
	}
	return err
}
