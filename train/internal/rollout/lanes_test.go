package rollout

import (
	"errors"
	"reflect"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model/device/cpu"
)

func init() {
	envs.Register("Lanes-v0", func(*envs.Args) (envs.Env, error) {
		return &waitingLane{batch: &laneCounts{lanes: 1}}, nil
	})
}

// waitingLane is a lane of a batch that takes a step to reset. It observes its step, pays 1,
// and is truncated at step 2.
type waitingLane struct {
	batch *laneCounts
	step  int
}

// laneCounts holds how many lanes a batch has, and how many actions they have queued.
type laneCounts struct{ lanes, queued int }

func (*waitingLane) Spec() envs.Spec {
	return envs.Spec{Observation: envs.ObservationSpace{Size: 1}, Action: envs.Discrete(2)}
}

func (*waitingLane) Layout() gym.BatchLayout { return gym.BatchLayout{Waits: true} }

func (l *waitingLane) Resize(lanes, _ int) error {
	l.batch.lanes = lanes
	return nil
}

func (l *waitingLane) Another(uint32) (envs.Env, error) { return &waitingLane{batch: l.batch}, nil }

func (l *waitingLane) Queue([]envs.Action) { l.batch.queued++ }

func (l *waitingLane) Reset(_ uint64, out []envs.Outcome) error {
	l.step, out[0].Obs[0] = 0, 0
	return nil
}

func (l *waitingLane) Step(_ []envs.Action, out []envs.Outcome) error {
	if l.batch.queued%l.batch.lanes != 0 {
		return errors.New("the batch was parted")
	}
	l.step = (l.step + 1) % 3
	out[0].Obs[0], out[0].Reward, out[0].Truncated = float64(l.step), 1, l.step == 2
	return nil
}

func (l *waitingLane) NextEpisode([]envs.Outcome) (bool, error) { return l.step == 0, nil }

func TestALanesResetIsPadding(t *testing.T) {
	c := collect(t, "env=Lanes-v0 num-steps=5", 0.5)
	testenv.Must(t, c.Collect(1, 0.5)) // It begins with the step that resets.
	c.EstimateAdvantages(0.5, 1)
	group := c.Groups[0]
	expectClose(t, "the sample weights", group.SampleWeights, 0, 1, 1, 0, 1)
	// The last observation is worth 20, and that after the first step 10.
	expectClose(t, "the returns", group.Returns, 0, 1+0.5*11, 1+0.5*20, 0, 1+0.5*10)
	e := c.Episodes
	expectClose(t, "the episodes", []float64{float64(e.Returns.Count), e.Returns.Mean(), e.Lengths.Mean()}, 3, 2, 2)
}

func TestALanesResetStaysOutOfTheNormalizers(t *testing.T) {
	group := collect(t, "env=Lanes-v0 num-steps=6 norm-obs=true norm-reward=true", 1).Groups[0]
	// It sees steps 0 and 1, and its discounted returns are 1 and 2.
	expectClose(t, "means", []float64{group.ObsNorm.Mean[0], group.rewardScaler.norm.Mean[0]}, 0.5, 1.5)
}

func TestABatchIsNeverParted(t *testing.T) {
	for _, words := range []string{"", withLSTM} {
		whole := collect(t, "env=Lanes-v0 num-envs=700 num-steps=8 workers=3"+words, 0.9)
		lockstep, err := New(whole.policy, nil, replicas(whole.policy), cpu.New())
		testenv.Must(t, err)
		defer lockstep.Close()
		testenv.Must(t, lockstep.Start())
		testenv.Must(t, lockstep.Collect(0, 0.9))
		if !reflect.DeepEqual(lockstep.Groups[0].Buffer, whole.Groups[0].Buffer) {
			t.Errorf("%s: the rollouts differ", words)
		}
	}
}
