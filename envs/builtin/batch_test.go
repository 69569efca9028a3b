package builtin

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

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

func TestARobotsResultDependsOnNeitherItsLaneNorItsNeighbours(t *testing.T) {
	tasks := append(robotTasks(t), "Hopper-v5 terminate_when_unhealthy=false")
	tasks = append(tasks, "Ant-v5 mass_scale=0.5,2 friction_scale=0.5,2")
	for _, task := range tasks {
		const size = 11 // The last group leaves some lanes idle.
		batch := newBatch(t, task, size)
		var alone []*player
		for seed := range uint64(size) {
			alone = append(alone, newSeededPlayer(t, task, seed))
		}
		for step := range 60 {
			stepTogether(batch)
			for i, p := range alone {
				p.play(1)
				if !sameOutcome(p.out[0], batch[i].out[0]) {
					t.Fatalf("%s, step %d: robot %d gives %v, and alone %v", task, step, i, batch[i].out[0], p.out[0])
				}
			}
		}
	}
}

func TestADivergedRobotLeavesItsNeighboursAlone(t *testing.T) {
	batch, alone := newBatch(t, "Humanoid-v5", 2), newSeededPlayer(t, "Humanoid-v5", 1)
	for _, p := range batch {
		p.choose()
	}
	batch[0].actions[0].Continuous[3] = float32(math.NaN())
	for _, p := range batch {
		p.env.(joinable).Queue(p.actions)
	}
	if batch[0].env.Step(batch[0].actions, batch[0].out) == nil {
		t.Error("NaN is no error")
	}
	batch[1].step()
	alone.play(1)
	if !sameOutcome(batch[1].out[0], alone.out[0]) {
		t.Error("NaN has reached the next lane")
	}
}

// Each episode of a robot with ranges must be that of one with fixed scales.
func TestRangesDrawScalesForEachEpisode(t *testing.T) {
	const stateSize = 12 * 8
	ranges := [][2]float64{{0.8, 1.2}, {0.5, 1.5}, {0.25, 0.5}}
	var masses []float64
	for seed := range uint64(4) {
		drawn := newSeededPlayer(t, "Hopper-v5 mass_scale=0.8,1.2 friction_scale=0.5,1.5 gain_scale=0.25,0.5", seed)
		state, err := drawn.env.(envs.Saver).AppendBinary(nil)
		must(t, err)
		scales := make([]float64, len(ranges))
		_, err = binary.Decode(state[stateSize:], binary.LittleEndian, scales)
		must(t, err)
		for i, scale := range scales {
			if scale < ranges[i][0] || scale > ranges[i][1] {
				t.Errorf("scale %d is %v", i, scale)
			}
		}
		if slices.Contains(masses, scales[0]) {
			t.Errorf("two episodes have the mass scale %v", scales[0])
		}
		masses = append(masses, scales[0])

		task := fmt.Sprintf("Hopper-v5 mass_scale=%v friction_scale=%v gain_scale=%v", scales[0], scales[1], scales[2])
		fixed, stock := newSeededPlayer(t, task, seed), newSeededPlayer(t, "Hopper-v5", seed)
		for _, p := range []*player{drawn, fixed, stock} {
			for range 20 { // It lands meanwhile.
				p.choose()
				must(t, p.env.Step(p.actions, p.out))
			}
		}
		if got, want := drawn.out[0].Obs, fixed.out[0].Obs; !floats.EqualApprox(got, want, 1e-9) {
			t.Errorf("seed %d: got %v, want %v", seed, got, want)
		}
		if floats.EqualApprox(drawn.out[0].Obs, stock.out[0].Obs, 0.01) {
			t.Errorf("seed %d: the scales change nothing", seed)
		}
	}
}

func TestARangeLeavesTheEpisodesStartAlone(t *testing.T) {
	for _, task := range []string{"Reacher-v5", "Pusher-v5"} {
		drawn, stock := newSeededPlayer(t, task+" mass_scale=0.8,1.2", 1), newSeededPlayer(t, task, 1)
		if got, want := drawn.out[0].Obs, stock.out[0].Obs; !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("%s: got %v, want %v", task, got, want)
		}
	}
}
