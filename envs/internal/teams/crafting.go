package teams

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs"
)

const (
	craftingSight = 160.0
	craftingSteps = 1000
	// A side of the playground has room for its doors, and the deepest tree can be finished in time.
	leastSide, mostSide = 200, 600
	// stageReward times the square of the stages complete is paid at each step.
	stageReward = 0.1

	lookSize = int(shapeCount) + colorCount
	// workshopSize is how many values [workshop.list] writes.
	workshopSize = stationCount*sightingSize + 2 + (1 + lookSize) + 2*(sightingSize+lookSize)
)

type coopCrafting struct {
	task[workshop]
	ground     ground
	stages     int
	forcedRate float64
}

// NewCoopCrafting makes CoopCrafting-v0.
func NewCoopCrafting(args *envs.Args) (envs.Env, error) {
	o, err := readOptions(args)
	c := &coopCrafting{stages: args.Int("stages", 3, 1, maxStages), forcedRate: args.Float("forced_coop_rate", 0, 0, 1)}
	rooms := fourRooms(args.Float("playground_width", 300, leastSide, mostSide), args.Float("playground_height", 300, leastSide, mostSide))
	if err != nil {
		return nil, err
	}

	stats := splitNames("success_rate")
	for k := range c.stages {
		stats = append(stats, splitNames(fmt.Sprintf("stage_%d_success_rate", k+1))...)
	}
	for _, name := range subtaskNames {
		stats = append(stats, name+"_success_rate")
	}
	c.ground = newGround(rooms.half)
	c.task = newTask[workshop](o, outline{
		floor: rooms, sight: craftingSight,
		listed: workshopSize, continuous: activate + 1, timeLimit: craftingSteps, stats: stats,
	})
	c.possible = c.inRange
	return c, nil
}

// inRange reports whether all of a workshop's indices are.
func (c *coopCrafting) inRange(w *workshop) bool {
	highest := max(w.Objects[0].Look, w.Objects[1].Look)
	for _, s := range &w.Tree {
		if s.Kind >= subtaskCount {
			return false
		}
		highest = max(highest, s.Inputs[0], s.Inputs[1], s.Outputs[0], s.Outputs[1], s.Lemon)
	}
	return int(highest) <= lookCount && int(w.Done) <= c.stages
}

func (c *coopCrafting) Reset(seed uint64, out []envs.Outcome) error {
	c.restart(seed)
	for k := range c.worldsInUse() {
		w, slots := &c.worlds[k], c.ground.slots
		w.Forced = c.Shared && c.rng.Float64() < c.forcedRate
		grow(w.Tree[:c.stages], w.Forced, c.rng)
		c.rng.Shuffle(len(slots), func(i, j int) { slots[i], slots[j] = slots[j], slots[i] })
		copy(w.Stations[:], slots[:])
		c.supply(w, w.Tree[0].Inputs, c.ground.anySpot(r2.Vec{}, nil, c.rng), nil)
		props := w.props(0)
		c.scatter(k, props[:])
	}
	c.report(out)
	return nil
}

func (c *coopCrafting) Step(actions []envs.Action, out []envs.Outcome) error {
	if err := c.act(actions); err != nil {
		return err
	}
	for k := range c.worldsInUse() {
		w := &c.worlds[k]
		first, agents := c.company(k)
		for i := range agents {
			w.carry(&c.floor, i, agents[i].Pose, actions[first+i].Continuous[grasp] > 0)
		}
		if int(w.Done) < c.stages {
			if where, done := c.work(w, agents, actions[first:]); done {
				c.supply(w, w.Tree[w.Done].Outputs, where, agents)
				w.Done++
			}
		}
		for i := range agents {
			out[first+i].Reward = stageReward * float64(w.Done) * float64(w.Done)
		}
	}
	c.report(out)
	return nil
}

func (c *coopCrafting) report(out []envs.Outcome) {
	for i := range c.agents {
		w, v := c.worldOf(i), c.viewer(i, &out[i])
		props := w.props(c.Steps)
		if !c.pixels {
			first, _ := c.company(i)
			w.list(&v, i-first, props[:stationCount])
		}
		c.observe(i, props[:], &v, out[i].Image)
		c.score(w, out[i].Stats)
	}
}

// list writes the stations, what an agent carries, and the other objects in sight from the nearest.
func (w *workshop) list(v *viewer, agent int, stations []prop) {
	for k, p := range stations {
		v.sighting(p)
		if k <= landmarkB {
			v.add(flag(p.ink == litInk && v.sees(p)))
		}
	}
	var carried prop
	var loose [2]prop
	for k := range w.Objects {
		switch p := w.Objects[k].prop(); {
		case w.Objects[k].heldBy(agent):
			carried = p
		case !v.sees(p):
		case !loose[0].there() || nearer(p.at, loose[0].at, v.pose.At):
			loose = [2]prop{p, loose[0]}
		default:
			loose[1] = p
		}
	}
	v.add(flag(carried.there()))
	v.look(carried)
	for _, p := range loose {
		v.sighting(p)
		v.look(p)
	}
}

// look writes an object's shape and colour.
func (l *listing) look(p prop) {
	if !p.there() {
		l.zeros(lookSize)
		return
	}
	l.oneHot(int(shapeCount), int(p.shape))
	l.oneHot(colorCount, int(p.ink))
}

func (c *coopCrafting) score(w *workshop, stats listing) {
	done := int(w.Done)
	c.split(&stats, flag(done == c.stages))
	var begun, finished [subtaskCount]float64
	for k := range c.stages {
		c.split(&stats, flag(k < done))
		begun[w.Tree[k].Kind] += flag(k <= done)
		finished[w.Tree[k].Kind] += flag(k < done)
	}
	for kind, n := range begun {
		if n > 0 {
			stats.add(finished[kind] / n)
		} else {
			stats.add(math.NaN())
		}
	}
}
