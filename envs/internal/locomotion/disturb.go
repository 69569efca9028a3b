package locomotion

import (
	"math"

	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/sim"
)

// uniform draws a number between ±bound.
func (t *task) uniform(bound float64) float64 { return bound * (2*t.rng.Float64() - 1) }

func (t *task) drawWithin(bounds [2]float64) float64 {
	return bounds[0] + (bounds[1]-bounds[0])*t.rng.Float64()
}

// drawWait draws the seconds until something that comes at a mean interval.
func (t *task) drawWait(interval float64) float64 { return interval + t.uniform(interval/2) }

// drawRobot draws an episode's friction, masses, gains and delay.
func (t *task) drawRobot() {
	t.sim.Scales[sim.FrictionScale] = t.drawWithin(t.frictionScale)
	t.sim.Scales[sim.GainScale] = t.drawWithin(t.gainScale)
	for i := range t.sim.LinkScales {
		t.sim.LinkScales[i] = t.drawWithin(t.massScale)
	}
	t.sim.Delay[0] = math.Round(t.drawWithin(t.actionDelay) / t.model.Timestep)
}

// setDown puts the robot near its home pose, with its lowest foot on the floor.
func (t *task) setDown() {
	const jointNoise, speedNoise = 0.1, 0.2
	t.sim.Reset()
	qpos, qvel := t.sim.Qpos, t.sim.Qvel
	copy(qpos, t.home)
	heading := physics.Turn(up, t.uniform(t.resetNoise*math.Pi)).Mul(physics.FreePose(qpos).Rot)
	copy(qpos[3:], []float64{heading.W, heading.X, heading.Y, heading.Z})
	for i := range 6 {
		qvel[i] = t.uniform(t.resetNoise * speedNoise)
	}
	clear(t.sim.Earlier)
	for i, j := range t.joints {
		t.sim.Earlier[i] = t.home[j.Position]
		qpos[j.Position] = j.Range.Clamp(qpos[j.Position] + t.uniform(t.resetNoise*jointNoise))
	}

	t.sim.Refresh()
	lowest := math.Inf(1)
	for i := range t.feet {
		lowest = min(lowest, t.lift(i))
	}
	qpos[2] -= lowest
	t.sim.Refresh()
}

// advancePush now and then changes the trunk's velocity, in any level direction.
func (t *task) advancePush() {
	t.untilPush -= controlPeriod
	if t.untilPush > 0 || t.driven {
		return
	}
	t.untilPush = t.drawWait(t.pushInterval)
	sin, cos := math.Sincos(t.uniform(math.Pi))
	speed := t.pushSpeed * t.rng.Float64()
	t.sim.Qvel[0] += speed * cos
	t.sim.Qvel[1] += speed * sin
}
