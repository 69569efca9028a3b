package teams

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs"
)

const (
	// The zones stand evenly round a ring, which each episode turns by a random angle.
	ringRadius     = 58.0
	landmarksSteps = 250
	stayReward     = 0.1
)

type landmarks struct {
	task[landmarksWorld]
	zoneCount                int
	zoneRadius               float64
	singleGoal, singleReward bool
}

// landmarksWorld is one world of Landmarks.
type landmarksWorld struct {
	Zones [maxZones]r2.Vec
	// Goal has a bit for each zone that must be occupied.
	Goal    uint8
	Reached bool
}

// NewLandmarks makes Landmarks-v0.
func NewLandmarks(args *envs.Args) (envs.Env, error) {
	o, err := readOptions(args)
	l := &landmarks{
		zoneCount:    readZoneCount(args),
		singleGoal:   args.Bool("single_goal", true),
		singleReward: args.Bool("single_reward", false),
	}
	switch {
	case err != nil:
		return nil, err
	case !l.singleGoal && l.singleReward:
		return nil, errors.New("single_reward=true ends an episode at its first goal, " +
			"so single_goal=false could never draw another; give only one of them")
	case !l.singleGoal && l.zoneCount == 2 && o.coopChance > 0:
		return nil, errors.New("single_goal=false needs another pair of zones to draw; " +
			"raise num_landmarks to 3, or set coop_chance=0")
	}
	l.zoneRadius = zoneRadius(ringRadius, 2*math.Pi/float64(l.zoneCount))
	l.task = newTask[landmarksWorld](o, zoneShape(l.zoneCount, landmarksSteps, splitNames("success_rate")...))
	return l, nil
}

func (l *landmarks) Reset(seed uint64, out []envs.Outcome) error {
	l.restart(seed)
	for w := range l.worldsInUse() {
		r := &l.worlds[w]
		angle := l.uniform(math.Pi)
		for k := range l.zoneCount {
			r.Zones[k] = r2.Scale(ringRadius, direction(angle+2*math.Pi*float64(k)/float64(l.zoneCount)))
		}
		zones := l.zones(r)
		l.placeAgents(w, zones[:])
		l.drawGoal(r)
	}
	l.report(out)
	return nil
}

// drawGoal draws a goal other than the present one: a zone, or in a shared world a pair.
func (l *landmarks) drawGoal(r *landmarksWorld) {
	old := r.Goal
	for r.Goal == old {
		k := l.rng.IntN(l.zoneCount)
		r.Goal = 1 << k
		if l.Shared {
			other := (k + 1 + l.rng.IntN(l.zoneCount-1)) % l.zoneCount
			r.Goal |= 1 << other
		}
	}
}

func (l *landmarks) Step(actions []envs.Action, out []envs.Outcome) error {
	if err := l.act(actions); err != nil {
		return err
	}
	for w := range l.worldsInUse() {
		r := &l.worlds[w]
		first, agents := l.agentsWith(w)
		if agents[0].Ended || !l.onGoal(r, agents) {
			continue
		}
		r.Reached = true
		reward := 1.0
		if !l.singleGoal {
			l.drawGoal(r)
		} else if !l.singleReward {
			reward = stayReward
		}
		for i := range agents {
			agents[i].Ended = l.singleReward
			out[first+i].Reward = reward
			out[first+i].Terminated = l.singleReward
		}
	}
	l.report(out)
	return nil
}

func (l *landmarks) onGoal(r *landmarksWorld, agents []agent) bool {
	var occupied uint8
	for k, z := range l.zones(r) {
		for i := range agents {
			if agents[i].in(z) {
				occupied |= 1 << k
			}
		}
	}
	return occupied&r.Goal == r.Goal
}

func (l *landmarks) zones(r *landmarksWorld) (zones [maxZones]entity) {
	for k, at := range r.Zones[:l.zoneCount] {
		zones[k] = zone(k, at, l.zoneRadius)
	}
	return zones
}

func (l *landmarks) report(out []envs.Outcome) {
	for i := range l.agents {
		r := l.worldOf(i)
		stats := vectorWriter(out[i].Stats)
		zones := l.zones(r)
		l.observeZones(i, zones[:l.zoneCount], &out[i])
		l.writeSplit(&stats, indicator(r.Reached))
	}
}
