package robots

import "github.com/ppotui/ppotui/envs"

// runner is a robot whose first joint slides along x, and that is paid for that.
type runner[E engine] struct {
	*robot[E]
	gait
}

// gait is what tells one runner's task from another's, besides the robot.
type gait struct {
	stride
	noise
	hidden int
	// speeds bounds the velocities that an observation shows.
	speeds interval
	// posture is nil for a robot that cannot fall.
	posture *posture
}

// posture is the region in which a planar robot counts as upright.
type posture struct {
	health
	angle interval
	// state is for every coordinate but the root's x and z.
	state interval
}

func readPosture(args *envs.Args, z, angle, state interval) *posture {
	return &posture{readHealth(args, 1, z), args.Range("healthy_angle_range", angle), state}
}

func (e *runner[E]) Spec() envs.Spec {
	qpos, qvel := e.Joints()
	return e.spec(len(qpos)-e.hidden+len(qvel), 1000, "x_position")
}

func (e *runner[E]) Reset(seed uint64, out []envs.Outcome) error {
	e.restart(seed, e.noise)
	e.observe(out[0].Obs)
	return nil
}

func (e *runner[E]) Step(actions []envs.Action, out []envs.Outcome) error {
	qpos, qvel := e.Joints()
	start := qpos[0]
	effort, err := e.advance(actions)
	if err != nil {
		return err
	}
	o := &out[0]
	o.Reward = e.reward(qpos[0]-start, e.stepSeconds(), effort)
	if p := e.posture; p != nil {
		p.judge(o, p.z.holds(qpos[1]) && p.angle.holds(qpos[2]) && p.state.holds(qpos[2:]...) && p.state.holds(qvel...))
	}
	o.Stats[0] = qpos[0]
	e.observe(o.Obs)
	return nil
}

func (e *runner[E]) observe(obs []float64) {
	qpos, qvel := e.Joints()
	n := copy(obs, qpos[e.hidden:])
	for i, v := range qvel {
		obs[n+i] = e.speeds.clip(v)
	}
}
