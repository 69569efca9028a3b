package ppo

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// saver writes checkpoints, and knows what the store still lacks. Here "the present" is the
// run's state after its latest update, as opposed to the best or an earlier one.
type saver struct {
	algorithm *algorithm
	leader    *leader
	store     Store
	reporter  *reporter

	// savedUpdate is the update of the newest checkpoint, or −1 if another is needed anyway.
	savedUpdate int64
	// lastAttempt is the training time at the last attempt to save.
	lastAttempt time.Duration
	// best is the state with the highest evaluation so far, or nil.
	best        *checkpoint.Checkpoint
	bestUnsaved bool
	// unevaluated are the states whose evaluations have not ended.
	unevaluated []*checkpoint.Checkpoint
	// rescued is the run that the last checkpoint went to, if not to this one.
	rescued string
}

func newSaver(l *leader, store Store, r *reporter) *saver {
	return &saver{algorithm: l.algorithm, leader: l, store: store, reporter: r}
}

// reset takes the present as saved, and the store's best checkpoint, which may be nil.
func (s *saver) reset(best *checkpoint.Checkpoint) {
	s.savedUpdate = s.algorithm.updates
	s.lastAttempt = s.algorithm.trained
	s.best, s.bestUnsaved = best, false
	s.unevaluated = nil
}

func (s *saver) isDue() bool {
	c := s.algorithm.settings()
	waited := s.algorithm.trained - s.lastAttempt
	overdue := c.SaveInterval == settings.Interval{} && waited >= longestUnsaved
	return overdue || intervalEnds(c, c.SaveInterval, savesPerRun, s.algorithm.updates, waited)
}

// isUnsaved reports whether the weights have moved since the last checkpoint. Edits
// alone do not count: the journal has them, and the checkpoint stays a way back.
func (s *saver) isUnsaved() bool { return s.savedUpdate != s.algorithm.updates }

func (s *saver) markUnsaved() { s.savedUpdate = -1 }

// present returns the present state as a checkpoint. That of a complete run is the final one,
// whatever the reason.
func (s *saver) present(reason checkpoint.Reason) (*checkpoint.Checkpoint, error) {
	if s.algorithm.complete() {
		reason = checkpoint.Final
	}
	return s.leader.checkpoint(reason)
}

// save checkpoints the present, and returns a line that says so.
func (s *saver) save(reason checkpoint.Reason) (string, error) {
	s.lastAttempt = s.algorithm.trained // A failure waits for the next interval too.
	c, err := s.present(reason)
	if err != nil {
		return "", err
	}
	return s.writePresent(c)
}

func (s *saver) saveFinal() {
	if _, err := s.save(checkpoint.Final); err != nil {
		s.markUnsaved() // The end of the run tries again, and then saves elsewhere.
	}
}

func (s *saver) writePresent(c *checkpoint.Checkpoint) (string, error) {
	s.keepUnevaluated()
	text, err := s.write(c)
	if err != nil {
		return "", err
	}
	s.savedUpdate = s.algorithm.updates
	_ = s.saveBest() // It has warned, and the present is saved all the same.
	return text, nil
}

// write stores a checkpoint, and tells the subscribers how that went.
func (s *saver) write(c *checkpoint.Checkpoint) (string, error) {
	path, err := s.store.Save(c)
	if err != nil {
		err = fmt.Errorf("could not save a checkpoint at step %d: %w", c.Step, err)
		s.reporter.warn(err.Error())
		return "", err
	}
	return s.announceSaved(c, path), nil
}

func (s *saver) announceSaved(c *checkpoint.Checkpoint, path string) string {
	text := "saved " + s.reporter.shortPath(path)
	s.reporter.noteAt(&c.Info, &protocol.Note{Kind: protocol.NoteCheckpoint, Path: path, Text: text})
	return text
}

// bestReturn returns the best checkpoint's score, or NaN if there is none.
func (s *saver) bestReturn() float64 {
	if s.best == nil {
		return math.NaN()
	}
	return *s.best.EvalReturn
}

// setBest makes a state the best checkpoint, with its mean return on some episodes.
func (s *saver) setBest(state *checkpoint.Checkpoint, mean float64, episodes checkpoint.Episodes) {
	state.Reason = checkpoint.Best
	state.EvalReturn, state.EvalEpisodes = &mean, episodes
	s.best, s.bestUnsaved = state, true
	_ = s.saveBest() // It has warned, and each later checkpoint tries again.
}

// saveBest writes the best checkpoint, unless the store has it.
func (s *saver) saveBest() error {
	if !s.bestUnsaved {
		return nil
	}
	_, err := s.write(s.best)
	s.bestUnsaved = err != nil
	return err
}

func (s *saver) addUnevaluated(states ...*checkpoint.Checkpoint) {
	s.unevaluated = append(s.unevaluated, states...)
}

func (s *saver) removeUnevaluated(evaluated *checkpoint.Checkpoint) {
	s.unevaluated = slices.DeleteFunc(s.unevaluated, func(state *checkpoint.Checkpoint) bool { return state == evaluated })
}

// keepUnevaluated lets a resume make the evaluations that have not ended.
func (s *saver) keepUnevaluated() {
	// A disk that refuses them refuses the next checkpoint too, which warns.
	_ = s.store.KeepUnevaluated(s.unevaluated)
}

// recordSettings makes the edits so far survive a crash.
func (s *saver) recordSettings() {
	if err := s.store.Record(s.algorithm.timeline.Start); err != nil {
		s.markUnsaved() // A checkpoint will have to hold them.
		s.reporter.warn("could not write the settings to disk: " + err.Error() + "; they are written as soon as they can be")
	}
}

// local returns what new environments need: the credentials, and the run's copies of
// files where they are now.
func (s *saver) local() settings.Local {
	start := &s.algorithm.timeline.Start
	return start.Local.With(settings.Local{Copies: s.store.Copies(start)})
}
