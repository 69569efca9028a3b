package run

import (
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/policy"
	"github.com/ppotui/ppotui/train/rundir"
)

// moment is a state of a run, as the model knows it.
type moment struct {
	update, edits int
	gamma         float64
	weights       uint32
	score         float64
}

func (m moment) name() string { return fmt.Sprint("step-", 64*m.update) }

func (m moment) leadsTo(later moment) bool { return m.update <= later.update && m.edits <= later.edits }

// line is the model of a line of history: what must never be lost while it is current,
// and what must come back with it.
type line struct {
	present, best moment
	asked         map[string]moment
}

func (l line) clone() line {
	l.asked = maps.Clone(l.asked)
	return l
}

func (l *line) evaluate() {
	if l.present.score > l.best.score {
		l.best = l.present
	}
}

// modelled is a run beside its model.
type modelled struct {
	*live
	line
	branches map[string]line
	rng      *rand.Rand
}

const modelEvalInterval = 3

func fingerprint(weights []float32) uint32 { return crc32.ChecksumIEEE(device.Bytes(weights)) }

// look returns the trainer's present weights, and what they score.
func (m *modelled) look() (weights uint32, score float64) {
	snapshot, err := m.trainer.Policy(m.t.Context())
	testenv.Must(m.t, err)
	result, err := snapshot.Evaluate(m.t.Context(), policy.EvalOptions{Episodes: 2})
	testenv.Must(m.t, err)
	score, _ = result.MeanStd()
	return fingerprint(snapshot.Members[0].Net.Params), score
}

func (m *modelled) train() {
	for range 1 + m.rng.IntN(5) {
		m.do(".")
		m.present.update++
		m.present.weights, m.present.score = m.look()
		if m.present.update%modelEvalInterval == 0 {
			m.evaluate()
		}
	}
}

func (m *modelled) edit() {
	m.present.edits++
	m.present.gamma = float64(500+m.rng.IntN(500)) / 1000
	m.do(fmt.Sprint("set gamma=", m.present.gamma))
}

func (m *modelled) checkpoint() {
	m.do("checkpoint")
	m.asked[m.present.name()] = m.present
}

var branchName = regexp.MustCompile(`branch-\d+`)

// leave rolls back, and remembers the line that was left under the name that it is given.
func (m *modelled) leave(name string) {
	branch := branchName.FindString(m.do("rollback " + name))
	holdsPresent := func(e rundir.Entry) bool { return fingerprint(weights(m.t, e.Path)) == m.present.weights }
	if branch == "" && !slices.ContainsFunc(rundir.Checkpoints(m.Dir()), holdsPresent) {
		m.t.Fatalf("rolling back to %s has dropped %+v", name, m.present)
	}
	if branch != "" {
		m.branches[branch] = m.clone()
		m.branches[branch].asked[m.present.name()] = m.present
	}
}

func (m *modelled) rollBack() {
	targets := maps.Clone(m.asked)
	targets["best"] = m.best
	names := slices.Sorted(maps.Keys(targets))
	name := names[m.rng.IntN(len(names))]
	m.leave(name)

	m.present = targets[name]
	maps.DeleteFunc(m.asked, func(_ string, saved moment) bool { return !saved.leadsTo(m.present) })
	if !m.best.leadsTo(m.present) {
		m.best = m.present
	}
	m.evaluate()
}

func (m *modelled) undo() {
	if len(m.branches) == 0 {
		return
	}
	names := slices.Sorted(maps.Keys(m.branches))
	name := names[m.rng.IntN(len(names))]
	m.leave(name)
	m.line = m.branches[name].clone()
}

// resumeFrom starts a new trainer, and takes it as far as the last one had got.
func (m *modelled) resumeFrom(dir string) {
	testenv.Must(m.t, m.stop())
	m.live = startPaused(m.t, resumed(m.t, dir, ""))
	m.do(updates(m.present.update - int(m.settle().Step/64)))
}

func (m *modelled) kill() { m.resumeFrom(crashCopy(m.t, m.Run)) }

func (m *modelled) stopAndResume() { m.resumeFrom(m.Dir()) }

// check compares the run with the model, in memory and on disk.
func (m *modelled) check(history []string) {
	m.do("pause") // It is answered after the edits that are due.
	status := m.settle()
	got, _ := m.look()
	if got != m.present.weights || status.Timeline.Now.Gamma != m.present.gamma || status.BestEval != m.best.score {
		m.t.Fatalf("after %v the run is at step %d with a best of %v, want %+v and %+v",
			history, status.Step, status.BestEval, m.present, m.best)
	}
	lines := map[string]line{"": m.line}
	maps.Copy(lines, m.branches)
	for branch, l := range lines {
		files := maps.Clone(l.asked)
		files["best"] = l.best
		for name, want := range files {
			if fingerprint(weights(m.t, filepath.Join(m.Dir(), "checkpoints", branch, name+".safetensors"))) != want.weights {
				m.t.Fatalf("after %v, %s is not %+v", history, filepath.Join(branch, name), want)
			}
		}
	}
}

func TestRandomSequencesOfCommandsAndKillsFollowAModel(t *testing.T) {
	moves := []struct {
		name string
		make func(*modelled)
	}{
		{"train", (*modelled).train}, {"train", (*modelled).train}, {"train", (*modelled).train},
		{"edit", (*modelled).edit}, {"checkpoint", (*modelled).checkpoint},
		{"rollback", (*modelled).rollBack}, {"undo", (*modelled).undo},
		{"kill", (*modelled).kill}, {"resume", (*modelled).stopAndResume},
	}
	sequences := uint64(12)
	if testing.Short() {
		sequences = 2
	}
	for seed := range sequences {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			words := fmt.Sprintf("seed=%d total-timesteps=1M lr=0.02 save-interval=2 keep-last=2 eval-interval=%d",
				seed, modelEvalInterval)
			m := &modelled{
				live:     startPaused(t, fresh(t, words)),
				branches: map[string]line{},
				rng:      rand.New(rand.NewPCG(seed, 0)),
			}
			m.present.gamma = 0.99
			m.present.weights, m.present.score = m.look()
			m.best, m.asked = m.present, map[string]moment{}
			m.do("eval")

			var history []string
			for range 30 {
				move := moves[m.rng.IntN(len(moves))]
				history = append(history, move.name)
				move.make(m)
				m.check(history)
			}
		})
	}
}
