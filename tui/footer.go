package tui

import (
	"slices"
	"strings"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

func (m *model) drawFooter(footer screen.Area) {
	line := footer.Row(0)
	if progress := m.progress(); progress != nil {
		progressAt := line.PrintRight(0, good.Text(progress.String()))
		line, _ = line.SplitX(progressAt - 2)
	}
	line.Print(0, 0, m.message()...)
	drawHints(footer.Row(1), m.hints())
}

// progress returns how far the trainer has come with some slow work, or nil.
func (m *model) progress() *protocol.Progress {
	if m.run == nil || !m.run.Status.State.Live() {
		return nil
	}
	return m.run.Status.Progress
}

// notice is a message that stands in for the journal's latest entry for a while.
type notice struct {
	screen.Span
	until time.Time
	// warning is the journal's note that the notice repeats, or nil.
	warning *protocol.Note
}

const shortNotice, longNotice = 3 * time.Second, 10 * time.Second

func (m *model) say(text string) {
	m.notice = notice{Span: plain.Text(text), until: m.now().Add(shortNotice)}
}

func (m *model) sayError(text string) {
	m.notice = notice{Span: bad.Text("✗ " + headline(text)), until: m.now().Add(longNotice)}
}

func (m *model) warn(note *protocol.Note) {
	m.notice = notice{Span: caution.Text("! " + headline(note.Text)), until: m.now().Add(longNotice), warning: note}
}

func (m *model) showsNotice() bool {
	_, editing := m.dialog.(*editor) // The editor shows replies itself.
	cleared := m.notice.warning != nil && m.healthHasCleared(m.notice.warning)
	return m.now().Before(m.notice.until) && !editing && !cleared
}

// message returns the line above the keys.
func (m *model) message() []screen.Span {
	if prompt, ok := m.dialog.(*filterPrompt); ok {
		return prompt.line()
	}
	switch {
	case len(m.pending) > 0:
		return spans(caution, m.pending[len(m.pending)-1].doing)
	case m.showsNotice():
		return []screen.Span{m.notice.Span}
	case len(m.problems) > 0:
		return spans(caution, "! "+strings.Join(m.problems, "; "))
	case m.run == nil:
		return nil
	}

	status := m.run.Status
	switch {
	case status.State == protocol.Crashed:
		return []screen.Span{
			bad.Text("the trainer crashed or was killed; "),
			plain.Text("it can go on from step " + format.Count(status.Step)),
		}
	case status.State == protocol.Finished && status.Evaluation != nil:
		return finalResult(status)
	case len(m.run.Journal) == 0:
		return nil
	}

	latest := &m.run.Journal[len(m.run.Journal)-1]
	if latest.Kind == protocol.NoteInfo && latest.Step == 0 {
		if line := m.environmentLine(); line != nil {
			return line
		}
	}
	when := muted.Text(format.Clock(latest.Trained) + "  ")
	if m.healthHasCleared(&latest.Note) {
		return []screen.Span{when, good.Text("no longer a problem: "), muted.Text(problemOf(latest.Text))}
	}
	return []screen.Span{when, noteStyle(latest).Text(headline(latest.Text))}
}

// environmentLine is the message of a run that has just begun, if its environment has notes.
func (m *model) environmentLine() []screen.Span {
	var notes []string
	for _, entry := range m.run.Journal {
		if entry.Kind == protocol.NoteEnv {
			notes = append(notes, entry.Text)
		}
	}
	if len(notes) == 0 {
		return nil
	}
	line := spans(plain, headline(notes[0]))
	if len(notes) > 1 {
		line = append(line, muted.Text(" ("+format.Plural(len(notes)-1, "more note")+" in the journal)"))
	}
	return line
}

// finalResult is the message of a run that has finished.
func finalResult(status *protocol.Status) []screen.Span {
	evaluation := status.Evaluation
	if rates := evaluation.Rates(protocol.EvalGroup); rates.AreKnown() {
		return []screen.Span{
			good.Text("finished: "), plain.Text("rating "), strong.Text(format.Rating(status.SelfPlay.Get(protocol.TagRating))),
			plain.Text("; " + rates.String() + " against random moves"),
		}
	}
	line := []screen.Span{
		good.Text("finished: "), plain.Text("the final evaluation's return is "),
		strong.Text(format.Number(evaluation.Get(protocol.TagEvalReturn))),
		plain.Text(" ± " + format.Number(evaluation.Get(protocol.TagEvalStd))),
	}
	if cut := evaluation.Get(protocol.TagEvalCut); cut > 0 {
		line = append(line, muted.Text(" ("+format.Plural(int(cut), "episode")+" cut short)"))
	}
	return line
}

// hints returns the keys that matter most just now, in order.
func (m *model) hints() []hint {
	if m.dialog != nil {
		return m.dialog.hints()
	}
	first, second := m.steeringHints(), m.viewingHints()
	if m.page == metricsPage { // Here the filter and the zoom matter most.
		slices.Reverse(second)
		first, second = second, first
	}
	own := m.hintsOf(slices.Concat(m.playingKeys(), m.drivingKeys()))
	return slices.Concat(own, m.withoutColumnLetters(first), second, []hint{{"q", "quit"}, {"?", "help"}})
}

func (m *model) steeringHints() []hint {
	weights := hint{"w", "weights"}
	switch {
	case steersSweep(m):
		return []hint{{"t", "table"}, {"g", "runs or means"}, {"d", "detach"}}
	case m.sweep != nil:
		return []hint{{"t", "table"}, {"g", "runs or means"}}
	case m.run == nil:
		return nil
	case m.readOnly:
		return []hint{{"d", "detach"}}
	case m.page == checkpointsPage:
		return []hint{{"↑ ↓", "select"}, {"e", "evaluate"}, {"r", "roll back"}, {"c", "checkpoint"}}
	case m.complete():
		return []hint{{"+", "train longer"}, {"e", "evaluate"}, {"c", "checkpoint"}}
	case m.pausedOrPausing():
		hints := []hint{
			{"space", "continue"}, {"n", "step"}, {"h", "edit"}, {"c", "checkpoint"}, {"e", "eval"}, {"d", "detach"},
		}
		if hasRewardWeights(m) {
			hints = append(hints, weights)
		}
		return hints
	case hasRewardWeights(m):
		return []hint{{"space", "pause"}, {"h", "edit"}, weights, {"c", "checkpoint"}, {"e", "eval"}, {"d", "detach"}}
	}
	return []hint{{"space", "pause"}, {"h", "edit"}, {"c", "checkpoint"}, {"e", "evaluate"}, {"d", "detach"}}
}

func (m *model) viewingHints() []hint {
	switch {
	case onCharts(m):
		return []hint{{"s", "smooth"}, {"l", "log"}, {"x", "time"}, {"← →", "values"}, {"enter", "zoom"}, {"/", "filter"}}
	case m.page == journalPage:
		return []hint{{"↑ ↓", "scroll"}, {"/", "filter"}}
	}
	return nil
}

// drawHints leaves out hints from the end until they fit, but never the last two.
func drawHints(line screen.Area, hints []hint) {
	const alwaysShown = 2
	for len(hints) > alwaysShown && line.Width(hintSpans(hints)...) > line.W {
		dropped := len(hints) - alwaysShown - 1
		hints = slices.Concat(hints[:dropped], hints[dropped+1:])
	}
	line.Print(0, 0, hintSpans(hints)...)
}

func hintSpans(hints []hint) (line []screen.Span) {
	for i, h := range hints {
		if i > 0 {
			line = append(line, plain.Text("  "))
		}
		line = append(line, accent.Text(h.key), muted.Text(" "+h.does))
	}
	return line
}
