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
	for _, control := range cells[:len(s.controls)] {
		ports.Controls = append(ports.Controls, control.Get())
	}
	scale := func(i int) lanes.Value {
		if bounds := s.design.Scales[i]; bounds[0] == bounds[1] {
			return lanes.Const(bounds[0])
		}
		return cells[len(s.controls)+i].Get()
	}
	ports.Scales = dynamics.Scales{Mass: scale(MassScale), Friction: scale(FrictionScale), Gain: scale(GainScale)}

	robot, _ := dynamics.New(s.design.Model) // It has taken this model before.
	if v.work == stepping {
		robot.TraceSteps(g, ports, &s.design.Sensors, v.pairSlots, s.design.Steps)
	} else {
		robot.TraceRefresh(g, ports, &s.design.Sensors, v.pairSlots)
	}
	return g
}
