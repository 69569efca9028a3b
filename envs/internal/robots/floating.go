package robots

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/ppotui/ppotui/envs"
)

// floatingRobot is what Ant and Humanoid share: a robot whose root has a free joint,
// and whose progress is that of one point on it.
type floatingRobot struct {
	*robot
	noise resetNoise
	// hiddenPositions is how many of the first joint positions an observation leaves out.
	hiddenPositions int
	// trackedPoint locates that point, and x is where it was after the last step. As in
	// MuJoCo, that lags the joints, so x is part of the saved state.
	trackedPoint func() vec
	x            float64
}

func newFloatingRobot(args *envs.Args, r *robot, noise resetNoise, trackedPoint func() vec) floatingRobot {
	return floatingRobot{
		robot:           r,
		noise:           noise,
		hiddenPositions: readHiddenPositions(args, 2),
		trackedPoint:    trackedPoint,
	}
}

// Refresh recomputes what follows from the joints, after they have been set.
func (r *floatingRobot) Refresh() {
	r.sim.Refresh()
	r.x = r.trackedPoint().X
}

// move takes an action. It leaves the transition's health to the task.
func (r *floatingRobot) move(actions []envs.Action) (transition, error) {
	startX := r.x
	squaredAction, err := r.advance(actions)
	r.x = r.trackedPoint().X
	return transition{distance: r.x - startX, seconds: r.stepSeconds(), squaredAction: squaredAction}, err
}

func (r *floatingRobot) rootX() float64 { return r.sim.Qpos[0] }
func (r *floatingRobot) rootZ() float64 { return r.sim.Qpos[2] }

// jointValues returns how many values observeJoints writes.
func (r *floatingRobot) jointValues() int {
	return len(r.sim.Qpos) - r.hiddenPositions + len(r.sim.Qvel)
}

// observeJoints begins an observation, and returns the rest of it.
func (r *floatingRobot) observeJoints(obs []float64) []float64 {
	n := copy(obs, r.sim.Qpos[r.hiddenPositions:])
	n += copy(obs[n:], r.sim.Qvel)
	return obs[n:]
}

func (r *floatingRobot) AppendBinary(b []byte) ([]byte, error) {
	b = binary.LittleEndian.AppendUint64(b, math.Float64bits(r.x))
	return r.sim.AppendBinary(b)
}

func (r *floatingRobot) UnmarshalBinary(b []byte) error {
	if len(b) < 8 {
		return errors.New("the robot's state is cut short")
	}
	if err := r.sim.UnmarshalBinary(b[8:]); err != nil {
		return err
	}
	r.x = math.Float64frombits(binary.LittleEndian.Uint64(b))
	return nil
}
