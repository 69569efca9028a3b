package sim

import (
	"encoding/json"
	"sync"

	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
)

// work is what a program does.
type work int

const (
	stepping work = iota
	refreshing
)

// variant is one of a design's programs.
type variant struct {
	work      work
	pairSlots int
	target    *lanes.Target
}

// programs holds a func() *lanes.Program for each programKey, so that a process compiles each once.
var programs sync.Map

type programKey struct {
	design string
	variant
}

// compile returns a program for the robot's design.
func (s *Sim) compile(v variant) *lanes.Program {
	design, err := json.Marshal(s.design)
	if err != nil {
		panic(err) // A design holds only finite numbers.
	}
	once := sync.OnceValue(func() *lanes.Program { return s.trace(v).Compile(v.target) })
	program, _ := programs.LoadOrStore(programKey{string(design), v}, once)
	return program.(func() *lanes.Program)()
}

func (s *Sim) trace(v variant) *lanes.Graph {
	g := lanes.NewGraph()
	cells := make([]lanes.Cell, len(s.all)+1)
	for i := range cells {
		cells[i] = g.Port()
	}
	ports := &dynamics.Ports{
		Qpos:      cells[s.firstJoint:][:len(s.Qpos)],
		Qvel:      cells[s.firstJoint+len(s.Qpos) : s.firstReading],
		Readings:  cells[s.firstReading:len(s.all)],
		MostPairs: cells[len(s.all)],
	}
	inputs := cells
	next := func(count int) (values []lanes.Value) {
		for _, cell := range inputs[:count] {
			values = append(values, cell.Get())
		}
		inputs = inputs[count:]
		return values
	}
	ports.Controls = next(len(s.controls))
	if s.design.Delayed {
		ports.Earlier = next(len(s.Earlier))
		ports.Delay = next(1)[0]
	}
	scales := next(ScaleCount)
	for i, bounds := range &s.design.Scales {
		if bounds[0] == bounds[1] {
			scales[i] = lanes.Const(bounds[0])
		}
	}
	ports.Scales = dynamics.Scales{Mass: scales[MassScale], Friction: scales[FrictionScale], Gain: scales[GainScale]}
	ports.Scales.Links = next(len(s.LinkScales))

	robot, _ := dynamics.New(s.design.Model) // It has taken this model before.
	if v.work == stepping {
		robot.TraceSteps(g, ports, &s.design.Sensors, v.pairSlots, s.design.Steps)
	} else {
		robot.TraceRefresh(g, ports, &s.design.Sensors, v.pairSlots)
	}
	return g
}
