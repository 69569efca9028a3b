package ppo

import (
	"encoding/json"
	"errors"
	"flag"
	"log"
	"maps"
	"testing"

	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/mpi"
)

// world is nil unless mpirun has started the tests, as one in e2e/ does.
var world *ranks.Group

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() { // The race detector is slow, and these two have every part.
		maps.DeleteFunc(networks, func(name, _ string) bool { return name != "everything" && name != "async" })
	}
	if launch, launched := mpi.Launched(); launched {
		joined, err := launch.Join(func(err error) { log.Print(err) })
		if err != nil {
			log.Fatal(err)
		}
		world = ranks.Join(joined)
		status := m.Run()
		joined.Leave()
		mpi.Exit(status)
	}
	m.Run()
}

// eachRank runs a body as mpirun's ranks, or else as three of its own.
func eachRank(body func(*ranks.Group)) {
	if world != nil {
		body(world)
	} else {
		testenv.Ranks(3, body)
	}
}

// asLeader runs a body as rank 0, while the others follow.
func asLeader(t *testing.T, body func(*ranks.Group)) {
	eachRank(func(group *ranks.Group) {
		if group.Rank() != 0 {
			Follow(t.Context(), group)
			return
		}
		defer Dismiss(group)
		body(group)
	})
}

// followWithHook is [Follow], with a function that is called after each operation of one kind.
func followWithHook(group *ranks.Group, after operation, hook func(*algorithm)) {
	follower := &algorithm{peers: rankSync{group: group}}
	defer follower.close()
	for {
		switch follower.followOnce() {
		case exitOp:
			return
		case after:
			hook(follower)
		default:
		}
	}
}

// rankSpy sees, or spoils, each minibatch of a rank's first learner.
type rankSpy func(own *algorithm, grads []float32, batch *device.Minibatch)

// spyOnRanks takes this rank's part in a new run, with a spy. Rank 0 runs lead, and the others follow.
func spyOnRanks(t *testing.T, group *ranks.Group, words string, after rankSpy, lead func(*harness)) {
	t.Helper()
	addSpy := func(own *algorithm) {
		spyOn(own, func(grads []float32, batch *device.Minibatch) { after(own, grads, batch) })
	}
	if group.Rank() != 0 {
		followWithHook(group, startOp, addSpy)
		return
	}
	defer Dismiss(group)
	h := newHarnessOn(t, words, nil, group)
	addSpy(h.algorithm)
	lead(h)
}

// gathered returns every rank's values.
func gathered[T any](t *testing.T, group *ranks.Group, own []T) (all [][]T) {
	data, err := json.Marshal(own)
	for _, part := range group.Gather(data) {
		all = append(all, nil)
		err = errors.Join(err, json.Unmarshal(part, &all[len(all)-1]))
	}
	if err != nil {
		t.Error(err)
	}
	return all
}
