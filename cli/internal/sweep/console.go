package sweep

import (
	"fmt"
	"math"
	"time"

	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
)

// Console prints a sweep's course, as lines for people or as JSON lines. Each
// method returns the writer's error.
type Console struct {
	supervisor.Printer

	// last is the sweep as of the last call, and printedAt when the last line of progress was printed.
	last      *Progress
	printedAt time.Duration
}

// Preview lists a plan's combinations.
func (c *Console) Preview(p *Plan) error {
	for i := range p.Combinations {
		combination := &p.Combinations[i]
		if err := c.Print(combination.Command()+"\n", p.object(combination)); err != nil {
			return err
		}
	}
	if c.JSON {
		return nil
	}
	_, err := fmt.Fprintf(c.Out, "# %s%s\n", p, someSeeds("seeds", p.Seeds))
	return err
}

// Start tells what is about to be trained.
func (c *Console) Start(p *Progress, jobs int) error {
	c.last = p
	text := fmt.Sprintf("writing to %s\n%s, %d at a time", format.Printable(p.Dir), p.Plan, jobs)
	if finished := p.Count(Finished); finished > 0 {
		text += fmt.Sprintf("; %d already finished", finished)
	}
	return c.Print(text+"\n", p.object("start"))
}

// Update tells of the runs that have ended since the last call, and now and then of the progress.
func (c *Console) Update(p *Progress) error {
	ended := c.last.Ended()
	for i := range p.Runs {
		if r := &p.Runs[i]; r.State.Ended() && !c.last.Runs[i].State.Ended() {
			ended++
			text := fmt.Sprintf("[%d/%d] %s\n", ended, len(p.Runs), p.outcome(r))
			if err := c.Print(text, p.runObject(r)); err != nil {
				return err
			}
		}
	}
	c.last = p

	// A long sweep's log gets about a line for each hundredth.
	period := min(max(10*time.Second, (p.Elapsed+p.Left)/100), 10*time.Minute)
	if p.Elapsed-c.printedAt < period {
		return nil
	}
	c.printedAt = p.Elapsed
	text := fmt.Sprintf("%.0f%% after %s", math.Floor(100*p.Share), format.Clock(p.Elapsed))
	text += fmt.Sprintf("; %d running, %d waiting", p.Count(Running), p.Count(Waiting))
	if p.Left > 0 {
		text += "; eta " + format.Clock(p.Left)
	}
	return c.Print(text+"\n", p.object("progress"))
}

// outcome says what has become of a run, with its score if that is not its return.
func (p *Progress) outcome(r *Run) string {
	if r.State != Finished || p.Plan.RankBy.Tag() == protocol.TagEvalReturn {
		return r.String()
	}
	return fmt.Sprintf("%s, and %s %s", r, format.Printable(p.Plan.RankBy.name), format.Number(p.score(r)))
}

// Done tells the results.
func (c *Console) Done(p *Progress) error {
	text := p.Report(format.TerminalWidth(c.Out))
	if c.last != nil {
		text = "\n" + text
	}
	return c.Print(text, p.doneObject("done"))
}
