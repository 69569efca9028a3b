package builtin

import (
	"testing"

	"github.com/ppotui/ppotui/envs"
)

// joinable is a task whose instances can step in a batch.
type joinable interface {
	Join(other envs.Env)
	Queue(actions []envs.Action)
}

func robotTasks(tb testing.TB) (ids []string) {
	tb.Helper()
	for _, id := range envs.IDs() {
		if _, ok := newPlayer(tb, id).env.(joinable); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// newBatch returns players whose robots share a batch. Each has a seed of its own.
func newBatch(tb testing.TB, task string, size int) (players []*player) {
	tb.Helper()
	for i := range size {
		p := newSeededPlayer(tb, task, uint64(i))
		if i > 0 {
			p.env.(joinable).Join(players[0].env)
		}
		players = append(players, p)
	}
	return players
}

func stepTogether(players []*player) {
	for _, p := range players {
		p.choose()
		p.env.(joinable).Queue(p.actions)
	}
	for _, p := range players {
		p.step()
	}
}

// BenchmarkBatch gives the time for one robot's step, among 8.
func BenchmarkBatch(b *testing.B) {
	for _, id := range robotTasks(b) {
		b.Run(id, func(b *testing.B) {
			players := newBatch(b, id, 8)
			stepTogether(players) // This compiles it.
			for b.Loop() {
				stepTogether(players)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(players)), "ns/step")
		})
	}
}
