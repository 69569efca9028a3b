package robots

import (
	"github.com/ppotui/ppotui/envs"
)

// locomotion is the environment of Hopper, Walker2d, HalfCheetah and Swimmer: a robot
// whose first joint slides along x.
type locomotion struct {
	*robot
	locomotionTask
}

// locomotionTask is what tells one such task from another, besides the robot.
type locomotionTask struct {
	reward  func(rewardWeights, transition) float64
	weights rewardWeights
	// health is nil for a robot that cannot fall.
	health *planarHealth
	noise  resetNoise
	// hiddenPositions is how many of the first joint positions an observation leaves out.
	hiddenPositions int
	// speedRange clips the velocities in an observation.
	speedRange interval
}

func (r *locomotion) Spec() envs.Spec {
	qpos, qvel := r.Joints()
	return r.spec(len(qpos)-r.hiddenPositions+len(qvel), 1000, "x_position")
}

func (r *locomotion) Reset(seed uint64, out []envs.Outcome) error {
	r.restart(seed, r.noise)
	r.observe(out[0].Obs)
	return nil
}

func (r *locomotion) Step(actions []envs.Action, out []envs.Outcome) error {
	qpos, qvel := r.Joints() // The step changes these in place.
	startX := qpos[0]
	squaredAction, err := r.advance(actions)
	if err != nil {
		return err
	}

	o := &out[0]
	t := transition{distance: qpos[0] - startX, seconds: r.stepSeconds(), squaredAction: squaredAction}
	if r.health != nil {
		t.healthy = r.health.isHealthy(qpos, qvel)
		o.Terminated = r.health.terminates && !t.healthy
	}
	o.Reward = r.reward(r.weights, t)
	o.Stats[0] = qpos[0]
	r.observe(o.Obs)
	return nil
}

func (r *locomotion) observe(obs []float64) {
	qpos, qvel := r.Joints()
	n := copy(obs, qpos[r.hiddenPositions:])
	for i, v := range qvel {
		obs[n+i] = r.speedRange.clip(v)
	}
}
