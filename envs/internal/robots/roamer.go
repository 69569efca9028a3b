package robots

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics/spatial"
)

// spatialRobot is a robot on the spatial engine.
type spatialRobot = robot[*spatial.Sim]

// roamer is a robot with a free root, whose progress is that of a point on it.
// A step leaves that point's position stale, so the joints do not give it back.
type roamer struct {
	*spatialRobot
	noise
	hidden int
	point  func() vec
	x      float64
	// loads holds each body's contact load.
	loads []float64
}

func newRoamer(args *envs.Args, r *spatialRobot, n noise, point func() vec) roamer {
	return roamer{spatialRobot: r, noise: n, hidden: readHidden(args, 2), point: point, loads: make([]float64, spatial.TwistSize*r.sim.Bodies())}
}

// Refresh takes up joints that have been set.
func (r *roamer) Refresh() {
	r.sim.Refresh()
	r.x = r.point().X
	clear(r.loads) // Only a step computes them.
}

// roam takes an action, and returns the distance along x and the effort.
func (r *roamer) roam(actions []envs.Action, o *envs.Outcome) (distance, effort float64, err error) {
	start := r.x
	effort, err = r.advance(actions)
	r.x, o.Stats[0] = r.point().X, r.sim.Qpos[0]
	r.sim.ContactLoads(r.loads)
	return r.x - start, effort, err
}

// jointValues returns how many values observeJoints writes.
func (r *roamer) jointValues() int { return len(r.sim.Qpos) - r.hidden + len(r.sim.Qvel) }

// observeJoints begins an observation, and returns the rest of it.
func (r *roamer) observeJoints(obs []float64) []float64 {
	obs = obs[copy(obs, r.sim.Qpos[r.hidden:]):]
	return obs[copy(obs, r.sim.Qvel):]
}

func (r *roamer) AppendBinary(b []byte) ([]byte, error) {
	return r.sim.AppendBinary(binary.LittleEndian.AppendUint64(b, math.Float64bits(r.x)))
}

func (r *roamer) UnmarshalBinary(b []byte) error {
	if len(b) < 8 {
		return errors.New("the robot's state is cut short")
	}
	err := r.sim.UnmarshalBinary(b[8:])
	if err == nil {
		r.x = math.Float64frombits(binary.LittleEndian.Uint64(b))
	}
	return err
}
