package logging

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"syscall"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/traceback"
)

// console is what the sinks for standard output share. Warnings go to standard error.
type console struct {
	appender
	warnings io.Writer
	// readerGone is called when nobody reads the output any more, as after `| head`.
	readerGone func()
	gone       bool
}

// stream is an output that has nothing to sync or to close.
type stream struct{ io.Writer }

func (stream) Sync() error  { return nil }
func (stream) Close() error { return nil }

func newConsole(out, warnings io.Writer, readerGone func()) console {
	return console{appender: appender{file: stream{out}}, warnings: warnings, readerGone: readerGone}
}

// Name implements [Sink].
func (*console) Name() string { return "standard output" }

// Flush implements [Sink]. An output that is full holds lines back, as a log's disk does.
func (c *console) Flush(durable bool) (int, error) {
	dropped, err := c.appender.Flush(durable)
	if !errors.Is(err, syscall.EPIPE) {
		return dropped, err
	}
	c.backlog = nil
	if !c.gone {
		c.gone = true
		c.readerGone()
	}
	return 0, nil
}

func (c *console) printf(format string, args ...any) { c.append(fmt.Appendf(nil, format, args...)) }

func (c *console) warn(note *protocol.Note) {
	message, lines := traceback.Split(note.Text)
	fmt.Fprintln(c.warnings, "ppotui: warning:", format.ASCII(format.Printable(message)))
	for _, line := range lines {
		fmt.Fprintln(c.warnings, " ", format.Printable(line))
	}
}

// JSON is the [Sink] that prints one object a line, for scripts.
type JSON struct{ console }

// NewJSON returns a sink that calls readerGone if out is a pipe that has been closed.
func NewJSON(out, warnings io.Writer, readerGone func()) *JSON {
	return &JSON{newConsole(out, warnings, readerGone)}
}

type jsonLine struct {
	Event   string           `json:"event"`
	Step    int64            `json:"step"`
	Metrics protocol.Metrics `json:"metrics"`
	Path    string           `json:"path,omitempty"`
	Text    string           `json:"text,omitempty"`
	RunDir  string           `json:"run_dir,omitempty"`
	Rescued string           `json:"rescued,omitempty"`
	State   protocol.State   `json:"state,omitempty"`
	Error   string           `json:"error,omitempty"`
}

// Handle implements [Sink].
func (j *JSON) Handle(event protocol.Event) {
	var line jsonLine
	switch e := event.(type) {
	case *protocol.Update:
		line = jsonLine{Event: "update", Step: e.Step, Metrics: e.Metrics}
	case *protocol.Done:
		line = jsonLine{
			Event: "done", Step: e.Step, Metrics: e.Metrics,
			RunDir: e.RunDir, Rescued: e.Rescued, State: e.State, Error: e.Error,
		}
	case *protocol.Note:
		if e.Kind == protocol.NoteWarning {
			j.warn(e)
		}
		if e.Kind == protocol.NoteEnv {
			line = jsonLine{Event: string(e.Kind), Step: e.Step, Text: e.Text}
		}
		if e.Kind == protocol.NoteEval && e.Path == "" || e.Kind == protocol.NoteCheckpoint {
			line = jsonLine{Event: string(e.Kind), Step: e.Step, Metrics: e.Metrics, Path: e.Path}
		}
	}
	if line.Event == "" {
		return
	}
	if text, err := json.Marshal(line); err == nil {
		j.printf("%s\n", text)
	}
}

// Plain is the [Sink] that prints lines for people, where there is no terminal.
type Plain struct {
	console
	status *protocol.Status
	// These are of the last update that was printed.
	printedStep int64
	printedAt   time.Duration
	lastStep    int64
	// heardAt is when an update or some progress was last printed.
	heardAt time.Time
	// success is the latest success rate, since an update in which no episode ends has none.
	success float64
}

// NewPlain returns a sink that calls readerGone if out is a pipe that has been closed.
func NewPlain(out, warnings io.Writer, readerGone func()) *Plain {
	return &Plain{console: newConsole(out, warnings, readerGone), success: math.NaN()}
}

// Handle implements [Sink].
func (p *Plain) Handle(event protocol.Event) {
	switch e := event.(type) {
	case *protocol.Started:
		p.printedStep = -1
		p.lastStep = e.Settings.LastStep()
	case *protocol.Status:
		if p.status == nil {
			p.printf("writing to %s\n", format.Printable(e.RunDir))
		}
		if e.State == protocol.Paused && (p.status == nil || p.status.State != e.State) {
			p.printf("paused at step %s\n", format.Count(e.Step))
		}
		p.status = e
		p.lastStep = e.Timeline.Now.LastStep()
		p.progress(e)
	case *protocol.Update:
		p.update(e)
	case *protocol.Note:
		switch e.Kind {
		case protocol.NoteWarning:
			p.warn(e)
		case protocol.NoteNetwork:
			p.printf("step %-11s network: %s\n", format.Count(e.Step), format.ASCII(format.Printable(e.Text)))
		case protocol.NoteEnd: // The summary says it.
		default:
			p.printf("step %-11s %s\n", format.Count(e.Step), format.ASCII(format.Printable(e.Text)))
		}
	case *protocol.Done:
		p.printf("%s", format.ASCII(Summary(e)))
	}
}

// progress prints how far some slow work has come, if there has long been no sign of life.
func (p *Plain) progress(s *protocol.Status) {
	const longSilence = 10 * time.Second
	if s.Progress != nil && time.Since(p.heardAt) >= longSilence {
		p.heardAt = time.Now()
		p.printf("step %-11s %s\n", format.Count(s.Step), s.Progress)
	}
}

// update prints a line a second, but no more than one for each hundredth of the
// run or each half minute.
func (p *Plain) update(u *protocol.Update) {
	if success := u.Metrics.Get(protocol.TagSuccess); !math.IsNaN(success) {
		p.success = success
	}
	waited := u.Trained - p.printedAt
	due := waited >= time.Second && (u.Step-p.printedStep >= p.lastStep/100 || waited >= 30*time.Second)
	if !due && p.printedStep >= 0 && u.Step < p.lastStep {
		return
	}
	p.printedStep, p.printedAt = u.Step, u.Trained
	p.heardAt = time.Now()
	get := func(tag string) string { return format.Number(u.Metrics.Get(tag)) }
	sps := u.Metrics.Get(protocol.TagSPS)
	left := time.Duration(min(float64(p.lastStep-u.Step)/sps, 1e9) * float64(time.Second))
	progress := fmt.Sprintf("step %-11s %3.0f%%", format.Count(u.Step), format.Percent(u.Step, p.lastStep))
	learning := fmt.Sprintf("%s kl %-8s clipfrac %-7s explained-var %-7s",
		p.scores(u), get(protocol.TagKL), get(protocol.TagClipFraction), get(protocol.TagExplainedVariance))
	p.printf("%s  %s sps %-6s eta %s\n", progress, learning, format.Compact(sps), format.Clock(left))
}

// scores says how well the policy does. Until an episode has ended, the reward of a
// step stands in for the return. In self-play, the rating and the games' results do.
func (p *Plain) scores(u *protocol.Update) string {
	if rating := u.Metrics.Get(protocol.TagRating); !math.IsNaN(rating) {
		rates := u.Metrics.Rates(protocol.SelfPlayGroup)
		if !rates.AreKnown() && p.status != nil {
			rates = p.status.SelfPlay.Rates(protocol.SelfPlayGroup)
		}
		return fmt.Sprintf("rating %-5s won/drew/lost %-10s", format.Rating(rating), rates.Brief())
	}
	recent := u.Metrics.Get(protocol.TagReturn100)
	if math.IsNaN(recent) && p.status != nil {
		recent = p.status.Return
	}
	if perStep := u.Metrics.Get(protocol.TagStepReward); math.IsNaN(recent) && !math.IsNaN(perStep) {
		return fmt.Sprintf("reward/step %-7s", format.Number(perStep))
	}
	scores := fmt.Sprintf("return %-7s", format.Number(recent))
	if !math.IsNaN(p.success) {
		scores += fmt.Sprintf(" success %-6s", format.Number(p.success))
	}
	return scores
}

// Summary returns the lines that end a run: what came of it, and what to do next.
func Summary(d *protocol.Done) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s at step %s after %s of training", d.State, format.Count(d.Step), format.Clock(d.Trained))
	if sps := d.Metrics.Get(protocol.TagSPS); sps > 0 {
		fmt.Fprintf(&b, ", at %s steps/s", format.Compact(sps))
	}
	b.WriteByte('\n')
	if math.IsNaN(d.Metrics.Get(protocol.TagRating)) {
		writeReturns(&b, d.Metrics)
	} else {
		writeGames(&b, d.Metrics)
	}
	if success := d.Metrics.Get(protocol.TagEvalSuccess); !math.IsNaN(success) {
		fmt.Fprintf(&b, "  success rate       %s (in that evaluation)\n", format.Number(success))
	}
	dir := format.ShellPath(d.RunDir)
	longer := ""
	if d.State == protocol.Finished {
		longer = fmt.Sprintf(" --total-timesteps %s", format.Compact(2*float64(d.Step)))
	}
	b.WriteByte('\n')
	if d.Rescued == "" {
		fmt.Fprintf(&b, "  tensorboard --logdir %s\n", dir)
	} else {
		dir = format.ShellPath(d.Rescued)
	}
	fmt.Fprintf(&b, "  ppotui eval %s\n  ppotui resume %s%s\n", dir, dir, longer)
	return b.String()
}

func writeReturns(b *strings.Builder, m protocol.Metrics) {
	if recent := m.Get(protocol.TagReturn100); !math.IsNaN(recent) {
		fmt.Fprintf(b, "  training return    %s (last 100 episodes)\n", format.Number(recent))
	}
	if mean := m.Get(protocol.TagEvalReturn); !math.IsNaN(mean) {
		std := m.Get(protocol.TagEvalStd)
		fmt.Fprintf(b, "  evaluation return  %s ± %s", format.Number(mean), format.Number(std))
		if cut := m.Get(protocol.TagEvalCut); cut > 0 {
			fmt.Fprintf(b, " (%s cut short)", format.Plural(int(cut), "episode"))
		}
		b.WriteByte('\n')
	}
}

// writeGames writes what takes the place of the returns in self-play.
func writeGames(b *strings.Builder, m protocol.Metrics) {
	fmt.Fprintf(b, "  rating             %s (Elo; random moves have 0)\n", format.Rating(m.Get(protocol.TagRating)))
	if rates := m.Rates(protocol.SelfPlayGroup); rates.AreKnown() {
		fmt.Fprintf(b, "  recent games       %s against its past selves\n", rates)
	}
	if rates := m.Rates(protocol.EvalGroup); rates.AreKnown() {
		fmt.Fprintf(b, "  evaluation         %s against random moves\n", rates)
	}
}
