package rollout

import (
	"reflect"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model/device/cpu"
)

func TestLockstepCollectsTheSameRollout(t *testing.T) {
	independent := collect(t, ".vary=true .limit=9 .aim=1 num-envs=70 num-steps=20 workers=3", 0.9)
	lockstep, err := New(independent.policy, nil, replicas(independent.policy), cpu.New())
	testenv.Must(t, err)
	defer lockstep.Close()
	testenv.Must(t, lockstep.Start())
	testenv.Must(t, lockstep.Collect(0, 0.9))
	if !reflect.DeepEqual(lockstep.Groups[0].Buffer, independent.Groups[0].Buffer) {
		t.Error("the rollouts differ")
	}
}

func TestLockstepCollectsATeamsRolloutToo(t *testing.T) {
	for _, words := range []string{"", "share-policy=true"} {
		words += " .limit=4 num-envs=40 workers=3" + withLSTM + withImages
		independent, lockstep := collectRelay(t, words, false), collectRelay(t, words, true)
		for i, group := range independent.Groups {
			if !reflect.DeepEqual(group.Buffer, lockstep.Groups[i].Buffer) {
				t.Errorf("%s: group %d's rollouts differ", words, i)
			}
		}
	}
}
