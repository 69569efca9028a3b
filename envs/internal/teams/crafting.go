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

	appearanceSize = int(shapeCount) + colorCount
	// workshopSize is how many values [workshop.writeVector] writes.
	workshopSize = stationCount*sightingSize + 2 + (1 + appearanceSize) + 2*(sightingSize+appearanceSize)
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
	c := &coopCrafting{
		stages:     args.Int("stages", 3, 1, maxStages),
		forcedRate: args.Float("forced_coop_rate", 0, 0, 1),
	}
	width := args.Float("playground_width", 300, leastSide, mostSide)
	height := args.Float("playground_height", 300, leastSide, mostSide)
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
	rooms := fourRooms(width, height)
	c.ground = newGround(rooms.half)
	c.task = newTask[workshop](o, taskShape{
		floor: rooms, sight: craftingSight,
		ownValues: workshopSize, continuous: activate + 1, timeLimit: craftingSteps, stats: stats,
	})
	c.isValid = c.inRange
	return c, nil
}

// inRange reports whether all the indices in a stored workshop are in range.
func (c *coopCrafting) inRange(w *workshop) bool {
	highest := max(w.Objects[0].Appearance, w.Objects[1].Appearance)
	for _, s := range &w.Tree {
		if s.Kind >= subtaskCount {
			return false
		}
		highest = max(highest, s.Inputs[0], s.Inputs[1], s.Outputs[0], s.Outputs[1], s.Lemon)
	}
	return int(highest) <= appearanceCount && int(w.Done) <= c.stages
}

func (c *coopCrafting) Reset(seed uint64, out []envs.Outcome) error {
	c.restart(seed)
	for k := range c.worldsInUse() {
		w := &c.worlds[k]
		slots := c.ground.slots // a copy, to shuffle
		w.Forced = c.Shared && c.rng.Float64() < c.forcedRate
		drawTree(w.Tree[:c.stages], w.Forced, c.rng)
		c.rng.Shuffle(len(slots), func(i, j int) { slots[i], slots[j] = slots[j], slots[i] })
		copy(w.Stations[:], slots[:])
		c.placeObjects(w, w.Tree[0].Inputs, c.ground.anySpot(r2.Vec{}, nil, c.rng), nil)
		entities := w.entities(0)
		c.placeAgents(k, entities[:])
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
		first, agents := c.agentsWith(k)
		for i := range agents {
			w.carry(&c.floor, i, agents[i].Pose, actions[first+i].Continuous[grasp] > 0)
		}
		if int(w.Done) < c.stages {
			where, done := c.applyStage(w, agents, actions[first:])
			if done {
				c.placeObjects(w, w.Tree[w.Done].Outputs, where, agents)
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

// report writes each agent's observation and statistics.
func (c *coopCrafting) report(out []envs.Outcome) {
	for i := range c.agents {
		w := c.worldOf(i)
		v := c.viewer(i, &out[i])
		entities := w.entities(c.Steps)
		if !c.pixels {
			first, _ := c.agentsWith(i)
			w.writeVector(&v, i-first, entities[:stationCount])
		}
		c.observe(i, entities[:], &v, out[i].Image)
		c.writeStats(w, out[i].Stats)
	}
}

// writeVector writes the stations, what an agent carries, and the other objects in sight from the nearest.
func (w *workshop) writeVector(v *viewer, agent int, stations []entity) {
	for k, p := range stations {
		v.sighting(p)
		if k <= landmarkB {
			v.add(indicator(p.color == litColor && v.sees(p)))
		}
	}
	var carried entity
	var loose [2]entity
	for k := range w.Objects {
		p := w.Objects[k].entity()
		switch {
		case w.Objects[k].heldBy(agent):
			carried = p
		case !v.sees(p): // It is left out.
		case !loose[0].present() || nearer(p.at, loose[0].at, v.pose.At):
			loose = [2]entity{p, loose[0]}
		default:
			loose[1] = p
		}
	}
	v.add(indicator(carried.present()))
	v.writeAppearance(carried)
	for _, p := range loose {
		v.sighting(p)
		v.writeAppearance(p)
	}
}

// writeAppearance writes an object's shape and colour.
func (w *vectorWriter) writeAppearance(p entity) {
	if !p.present() {
		w.zeros(appearanceSize)
		return
	}
	w.oneHot(int(shapeCount), int(p.shape))
	w.oneHot(colorCount, int(p.color))
}

// writeStats writes a workshop's success rates: overall, for each stage, and for each kind of subtask.
func (c *coopCrafting) writeStats(w *workshop, stats vectorWriter) {
	done := int(w.Done)
	c.writeSplit(&stats, indicator(done == c.stages))
	var begun, finished [subtaskCount]float64
	for k := range c.stages {
		c.writeSplit(&stats, indicator(k < done))
		begun[w.Tree[k].Kind] += indicator(k <= done)
		finished[w.Tree[k].Kind] += indicator(k < done)
	}
	for kind, n := range begun {
		if n > 0 {
			stats.add(finished[kind] / n)
		} else {
			stats.add(math.NaN())
		}
	}
}
