package sb3

import (
	"fmt"
	"math"
	"slices"

	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// tensorsOf returns a checkpoint with a model's weights and a normaliser's statistics, for a
// vector whose elements are some inputs.
func tensorsOf(m *model, n *normalizer, inputs []input) (*checkpoint.Checkpoint, error) {
	tensors := new(checkpoint.Checkpoint)
	tape := tensors.Saving()
	saveLayers(tape, "actor", m.Actor, inputs)
	saveLayers(tape, "critic", m.Critic, inputs)
	checkpoint.Tensor(tape, "actor.log_std", m.LogStd, len(m.LogStd))
	if n.normalizesObservations() {
		saveObservationNormalizer(tape, n, inputs)
	}
	if n.Returns != nil {
		saveStatistics(tape, "reward_norm", n.Returns, []float64{n.Epsilon})
	}
	return tensors, tape.Err()
}

func saveLayers(tape *checkpoint.Tape, name string, layers []layer, inputs []input) {
	for i, l := range layers {
		rows := l.Weight
		if i == 0 {
			rows = reordered(rows, inputs)
		}
		prefix := fmt.Sprintf("%s.%d.", name, i)
		checkpoint.Tensor(tape, prefix+"weight", slices.Concat(rows...), len(rows), len(rows[0]))
		checkpoint.Tensor(tape, prefix+"bias", l.Bias, len(l.Bias))
	}
}

// reordered returns a first layer's weight with its columns in the order of some inputs.
func reordered(weight [][]float32, inputs []input) [][]float32 {
	rows := make([][]float32, len(weight))
	for unit := range rows {
		for _, in := range inputs {
			rows[unit] = append(rows[unit], weight[unit][in.column])
		}
	}
	return rows
}

// saveObservationNormalizer joins the parts' statistics. An element of a part that has none is raw:
// it has the mean 0 and the variance 1, and no epsilon or clip.
func saveObservationNormalizer(tape *checkpoint.Tape, n *normalizer, inputs []input) {
	size := len(inputs)
	joined := statistics{Mean: make([]float64, size), Var: slices.Repeat([]float64{1}, size)}
	epsilons := make([]float64, size)
	clips := slices.Repeat([]float64{math.MaxFloat32}, size)
	raw := make([]uint8, size)
	for i, in := range inputs {
		own := n.statisticsOf(in.part)
		if own == nil {
			raw[i] = 1
			continue
		}
		joined.Mean[i] = own.Mean[in.index]
		joined.Var[i] = own.Var[in.index]
		joined.Count = own.Count
		epsilons[i] = n.Epsilon
		clips[i] = n.ClipObs
	}

	saveStatistics(tape, "obs_norm", &joined, epsilons)
	hasRaw := slices.Contains(raw, 1)
	if hasRaw {
		checkpoint.Tensor(tape, "obs_norm.raw", raw, size)
	}
	if hasRaw || n.ClipObs != policy.Clip {
		checkpoint.Tensor(tape, "obs_norm.clip", clips, size)
	}
}

func saveStatistics(tape *checkpoint.Tape, name string, s *statistics, epsilons []float64) {
	checkpoint.Tensor(tape, name+".mean", s.Mean, len(epsilons))
	checkpoint.Tensor(tape, name+".var", s.Var, len(epsilons))
	checkpoint.Scalar(tape, name+".count", &s.Count)
	checkpoint.Tensor(tape, name+".epsilon", epsilons, len(epsilons))
}
