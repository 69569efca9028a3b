package ppo

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ppotui/ppotui/envs"
)

// chores is words for a user's own environment. An episode does each of five chores once, and
// a mask forbids those that are done. Step t pays 1 for chore t. Its arguments are
//
//	saves   whether it is an [envs.Saver]
//	lock    a name, of which there can be one instance at a time
//	stuck   the mask allows nothing after two steps
//	wears   each reset adds to the rewards, as when a simulator does not reset all of its state
//	keys    the statistics that each episode reports, besides success_rate
//	millis  how long a step takes, from the instance's step number slow_from on
const chores = "env=Chores-v0 "

const choreCount = 5

var choreLocks sync.Map

type choresEnv struct {
	lock           string
	stuck, wears   bool
	keys, slowFrom int
	limit          int
	delay          time.Duration

	steps int
	wear  float64
	seed  uint64
	done  []byte
}

func init() {
	envs.Register("Chores-v0", func(a *envs.Args) (envs.Env, error) {
		e := &choresEnv{
			lock:     a.String("lock", ""),
			stuck:    a.Bool("stuck", false),
			wears:    a.Bool("wears", false),
			limit:    a.Int("limit", 2*choreCount, 0, 1000),
			keys:     a.Int("keys", 0, 0, 1000),
			slowFrom: a.Int("slow_from", 0, 0, 1e6),
			delay:    time.Duration(a.Int("millis", 0, 0, 1000)) * time.Millisecond,
		}
		if _, taken := choreLocks.LoadOrStore(e.lock, true); taken && e.lock != "" {
			return nil, errors.New("another instance has the lock")
		}
		if a.Bool("saves", false) {
			return savingChores{e}, nil
		}
		return e, nil
	})
}

func (e *choresEnv) Spec() envs.Spec {
	return envs.Spec{
		Observation: envs.ObservationSpace{Size: choreCount},
		Action:      envs.ActionSpace{Choices: []int{choreCount}, Masked: true},
		TimeLimit:   e.limit,
	}
}

func (e *choresEnv) Reset(seed uint64, out []envs.Outcome) error {
	e.seed, e.done = seed, nil
	if e.wears {
		e.wear += 0.01
	}
	e.observe(&out[0])
	return nil
}

func (e *choresEnv) Step(actions []envs.Action, out []envs.Outcome) error {
	if e.steps >= e.slowFrom {
		time.Sleep(e.delay)
	}
	e.steps++
	chore := actions[0].Discrete[0]
	if slices.Contains(e.done, byte(chore)) {
		return fmt.Errorf("chore %d is already done", chore)
	}
	if chore == len(e.done) {
		out[0].Reward = 1 + e.wear
	}
	e.done = append(e.done, byte(chore))
	out[0].Terminated = len(e.done) == choreCount
	e.observe(&out[0])
	return nil
}

func (e *choresEnv) observe(o *envs.Outcome) {
	isStuck := e.stuck && len(e.done) == 2
	for chore := range choreCount {
		o.Mask[chore] = !isStuck && !slices.Contains(e.done, byte(chore))
		o.Obs[chore] = 0
		if chore == len(e.done) {
			o.Obs[chore] = 1
		}
	}
}

// EpisodeStats gives each episode names of its own, and success_rate last.
func (e *choresEnv) EpisodeStats() (stats []envs.Stat, _ error) {
	for i := range e.keys {
		stats = append(stats, envs.Stat{Name: fmt.Sprint("key_", e.seed, "_", i), Value: 7})
	}
	if e.keys == 0 {
		stats = append(stats, envs.Stat{Name: "done", Value: float64(len(e.done))})
	}
	success := envs.Stat{Name: "success_rate"}
	if slices.IsSorted(e.done) {
		success.Value = 1
	}
	return append(stats, success), nil
}

func (e *choresEnv) Close() error {
	choreLocks.Delete(e.lock)
	return nil
}

type savingChores struct{ *choresEnv }

func (e savingChores) AppendBinary(b []byte) ([]byte, error) { return append(b, e.done...), nil }

func (e savingChores) UnmarshalBinary(b []byte) error {
	e.done = slices.Clone(b)
	return nil
}
