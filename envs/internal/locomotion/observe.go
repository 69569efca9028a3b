package locomotion

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/sim"
)

// The most that noise adds to each part of an observation, in its units.
const (
	linearNoise        = 0.1
	angularNoise       = 0.2
	gravityNoise       = 0.05
	jointPositionNoise = 0.01
	jointVelocityNoise = 1.5
)

// motion is how the trunk lies and moves.
type motion struct {
	// own is in the trunk's frame. level is in the frame that is fixed to the trunk and is upright
	// at home, which for most robots is the same.
	own, level sensed
	height     float64
}

// sensed is the velocities, and the direction of gravity.
type sensed struct{ linear, angular, gravity physics.Vec }

func (t *task) measureMotion() motion {
	pose, qvel := physics.FreePose(t.sim.Qpos), t.sim.Qvel
	toOwn, toLevel := pose.Rot.Inverse(), t.upright.Inverse()
	own := sensed{
		linear:  toOwn.Rotate(physics.Vec{X: qvel[0], Y: qvel[1], Z: qvel[2]}),
		angular: physics.Vec{X: qvel[3], Y: qvel[4], Z: qvel[5]},
		gravity: toOwn.Rotate(up.Scale(-1)),
	}
	level := sensed{toLevel.Rotate(own.linear), toLevel.Rotate(own.angular), toLevel.Rotate(own.gravity)}
	return motion{own: own, level: level, height: pose.Locate(t.center).Z - t.model.FloorHeight}
}

// lift returns how far a foot is above the floor.
func (t *task) lift(foot int) float64 {
	return t.sim.Point(foot).Z - t.feet[foot].thickness - t.model.FloorHeight
}

// timeFeet counts how long each foot has been down or up.
func (t *task) timeFeet() {
	const leastLoad = 0.01 // of the weight
	for i, before := range t.footTimes {
		if force, _ := t.sim.Foothold(i); force > leastLoad*t.weight {
			t.footTimes[i] = max(before, 0) + controlPeriod
		} else {
			t.footTimes[i] = min(before, 0) - controlPeriod
		}
	}
}

// part is a named stretch of the actor's observation.
type part struct {
	Name string `json:"name"`
	Size int    `json:"size"`
}

// parts lists what [task.observe] gives the actor.
func (t *task) parts() []part {
	joints := len(t.joints)
	parts := []part{
		{"linear_velocity", 3}, {"angular_velocity", 3}, {"gravity", 3}, {"command", 3},
		{"joint_positions", joints}, {"joint_velocities", joints}, {"last_action", joints},
	}
	if !t.sensesVelocity {
		return parts[1:]
	}
	return parts
}

func (t *task) observationSpace() envs.ObservationSpace {
	criticOnly := len(t.appendCriticOnly(nil))
	space := envs.ObservationSpace{Size: criticOnly, CriticOnly: criticOnly}
	for _, p := range t.parts() {
		space.Size += p.Size
	}
	return space
}

func (t *task) observe(obs []float64) {
	obs = obs[:0]
	if t.sensesVelocity {
		obs = t.appendNoisy(obs, t.motion.own.linear, linearNoise)
	}
	obs = t.appendNoisy(obs, t.motion.own.angular, angularNoise)
	obs = t.appendNoisy(obs, t.motion.own.gravity, gravityNoise)
	obs = append(obs, t.command.forward, t.command.sideways, t.command.turn)
	for _, j := range t.joints {
		obs = append(obs, t.noisy(t.sim.Qpos[j.Position]-t.home[j.Position], jointPositionNoise))
	}
	for _, j := range t.joints {
		obs = append(obs, t.noisy(t.sim.Qvel[j.Velocity], jointVelocityNoise))
	}
	obs = append(obs, t.lastAction...)
	t.appendCriticOnly(obs)
}

// appendCriticOnly appends what a real robot cannot know: its true motion, how it misses the
// command, the floor's friction, and its feet's heights and times.
func (t *task) appendCriticOnly(obs []float64) []float64 {
	m, longest := t.motion.level, 2*t.swingTime
	obs = append(obs, m.linear.X-t.command.forward, m.linear.Y-t.command.sideways, m.linear.Z)
	obs = append(obs, m.angular.X, m.angular.Y, t.turnMiss(), m.gravity.X, m.gravity.Y)
	obs = append(obs, t.motion.height, t.sim.Scales[sim.FrictionScale])
	for i, time := range t.footTimes {
		obs = append(obs, t.lift(i), min(max(time, -longest), longest))
	}
	return obs
}

func (t *task) noisy(value, noise float64) float64 {
	return value + t.uniform(t.observationNoise*noise)
}

func (t *task) appendNoisy(obs []float64, v physics.Vec, noise float64) []float64 {
	return append(obs, t.noisy(v.X, noise), t.noisy(v.Y, noise), t.noisy(v.Z, noise))
}
