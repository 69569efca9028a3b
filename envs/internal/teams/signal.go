package teams

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs"
)

// The two agents of Signal.
const (
	speaker = iota
	walker
)

const (
	// The zones share out an arc in front of the walker, from its left to its right.
	arcRadius, arcAngle = 70.0, 0.8 * math.Pi
	walkerY, speakerY   = -30.0, -80.0
	// The walker starts up to this far from the arc's centre each way, and turned by up to this many radians.
	startSlack, headingSlack = 5.0, 0.2
	signalSteps              = 50
	// walkerDrift keeps the walker from stopping. One that can stop learns to wait unless
	// the goal is its favourite zone, and then never tries the others.
	walkerDrift = 0.7
)

type signal struct {
	task[signalWorld]
	zones []entity
}

// signalWorld is the one world of Signal.
type signalWorld struct {
	Goal    uint8
	Reached bool
}

// NewSignal makes Signal-v0.
func NewSignal(args *envs.Args) (envs.Env, error) {
	count := readZoneCount(args)
	agents := args.Int("num_agents", 2, math.MinInt, math.MaxInt)
	o := options{agents: agents, coopChance: 1, messageLength: 1, vocab: count}
	if err := o.readSenses(args); err != nil {
		return nil, err
	}
	if o.agents != 2 {
		return nil, fmt.Errorf("env-arg num_agents: the task has a speaker and a walker, so it takes 2, not %d", o.agents)
	}
	s := &signal{task: newTask[signalWorld](o, zoneShape(count, signalSteps, "success_rate"))}
	s.drift = walkerDrift
	s.isValid = func(w *signalWorld) bool { return int(w.Goal) < count }
	sector := arcAngle / float64(count)
	for k := range count {
		at := r2.Scale(arcRadius, direction(math.Pi/2+arcAngle/2-sector*(float64(k)+0.5)))
		s.zones = append(s.zones, zone(k, r2.Add(at, r2.Vec{Y: walkerY}), zoneRadius(arcRadius, sector)))
	}
	return s, nil
}

func (s *signal) Reset(seed uint64, out []envs.Outcome) error {
	s.restart(seed)
	s.Agents[speaker] = agent{Pose: pose{r2.Vec{Y: speakerY}, r2.Vec{Y: 1}}, Hidden: true}
	s.Agents[walker].Pose = pose{
		At:     r2.Vec{X: s.uniform(startSlack), Y: walkerY + s.uniform(startSlack)},
		Facing: direction(math.Pi/2 + s.uniform(headingSlack)),
	}
	s.worlds[0].Goal = uint8(s.rng.IntN(len(s.zones)))
	s.report(out)
	return nil
}

func (s *signal) Step(actions []envs.Action, out []envs.Outcome) error {
	if err := s.act(actions); err != nil {
		return err
	}
	world := &s.worlds[0]
	for k, z := range s.zones {
		if a := &s.Agents[walker]; a.Ended || !a.in(z) {
			continue
		}
		world.Reached = k == int(world.Goal)
		for i := range s.agents {
			s.Agents[i].Ended = true
			out[i].Reward = indicator(world.Reached)
			out[i].Terminated = true
		}
	}
	s.report(out)
	return nil
}

// report shows the walker every zone, and the speaker only the goal.
func (s *signal) report(out []envs.Outcome) {
	world := &s.worlds[0]
	var goalOnly [maxZones]entity
	goalOnly[world.Goal] = s.zones[world.Goal]
	s.observeZones(speaker, goalOnly[:len(s.zones)], &out[speaker])
	s.observeZones(walker, s.zones, &out[walker])
	out[speaker].Stats[0], out[walker].Stats[0] = indicator(world.Reached), indicator(world.Reached)
}
