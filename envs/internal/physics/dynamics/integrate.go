package dynamics

import (
	"slices"

	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// Scales multiply every mass and inertia, every coefficient of friction, and every actuator's force.
type Scales struct {
	Mass, Friction, Gain lanes.Value
	// Links is empty, or multiplies each link's mass further. That leaves the constraints as hard as they were.
	Links []lanes.Value
}

// Ports are what a traced program reads and writes.
type Ports struct {
	Controls []lanes.Value
	// Earlier is empty, or has the controls that still hold for the first Delay time steps.
	Earlier    []lanes.Value
	Delay      lanes.Value
	Scales     Scales
	Qpos, Qvel []lanes.Cell
	// Readings gets the values of some [Sensors].
	Readings []lanes.Cell
	// MostPairs gets the most contacts between links that there have been at once. The other
	// results are wrong where that exceeds the program's slots.
	MostPairs lanes.Cell
}

// plan works out the masses and the constraints, which hold for the whole of a program. A
// robot can be planned once.
func (r *Robot) plan(g *lanes.Graph, ports *Ports, pairSlots int) {
	r.g = g
	r.setMasses(ports.Scales.Mass, ports.Scales.Links)
	r.planLimits()
	r.planDryFriction(cells(ports.Qvel).get())
	r.planFloorContacts(ports.Scales.Friction)
	r.planPairs(ports.Scales.Friction, pairSlots)
	ports.MostPairs.Set(zero)
}

// TraceRefresh traces a reading of the sensors at the ports' state, with the motors off.
// As in MuJoCo, only a step computes contact forces, so here they read 0.
func (r *Robot) TraceRefresh(g *lanes.Graph, ports *Ports, sensors *Sensors, pairSlots int) {
	r.plan(g, ports, pairSlots)
	r.evaluate(cells(ports.Qpos).get(), cells(ports.Qvel).get())
	torques := make([]value, len(r.dofs))
	if len(sensors.LimitForces) > 0 {
		r.solve()
		_, torques = r.constraintForces()
		ports.MostPairs.Set(r.pairCount)
	}
	noLoads, noFootholds := make([]twist, len(r.bodies)), make([]value, FootholdSize*len(sensors.Footholds))
	cells(ports.Readings).set(r.read(sensors, noLoads, torques, noFootholds))
}

// TraceSteps traces a number of time steps under the ports' controls. As in MuJoCo, the readings
// are stale: they come from the last Runge–Kutta stage, or from before the last Euler update.
func (r *Robot) TraceSteps(g *lanes.Graph, ports *Ports, sensors *Sensors, pairSlots, steps int) {
	r.plan(g, ports, pairSlots)
	g.Repeat(steps, func(step value) {
		controls := slices.Clone(ports.Controls)
		for i, earlier := range ports.Earlier {
			controls[i] = step.Less(ports.Delay).Select(earlier, controls[i])
		}
		r.control(controls, ports.Scales.Gain)
		isLastStep := step.Equal(lanes.Const(float64(steps - 1)))
		afterSolving := func(isLastStage mask) {
			ports.MostPairs.Set(ports.MostPairs.Get().Max(r.pairCount))
			g.If(isLastStep.And(isLastStage), func() {
				loads, torques := r.constraintForces()
				cells(ports.Readings).set(r.read(sensors, loads, torques, r.footholds(sensors.Footholds)))
			})
		}
		if r.model.Integrator == physics.RK4 {
			r.rungeKutta(ports.Qpos, ports.Qvel, afterSolving)
		} else {
			r.euler(ports.Qpos, ports.Qvel, afterSolving)
		}
	})
}

// advanced returns the positions that a velocity leads to, in time h.
func (r *Robot) advanced(qpos, qvel []value, h value) []value {
	if !r.free {
		return plus(qpos, h, qvel)
	}
	return slices.Concat(
		plus(qpos[:3], h, qvel[:3]),
		spunQuaternion(qpos[3:], vecOf(qvel[3:]).scale(h)),
		plus(qpos[freeDOFs+1:], h, qvel[freeDOFs:]),
	)
}

// plus returns a + s·b.
func plus(a []value, s value, b []value) (sum []value) {
	for i := range a {
		sum = append(sum, a[i].Plus(s, b[i]))
	}
	return sum
}

// euler updates the velocities, and then the positions by the new velocities.
func (r *Robot) euler(qpos, qvel cells, afterSolving func(isLastStage mask)) {
	h := lanes.Const(r.model.Timestep)
	r.evaluate(qpos.get(), qvel.get())
	damping := r.implicitDamping()
	if slices.ContainsFunc(damping, func(v value) bool { return !isZero(v) }) {
		r.g.If(r.constrained, r.solve)
		afterSolving(lanes.Bool(true))
		r.dampImplicitly(damping)
	} else {
		r.solve()
		afterSolving(lanes.Bool(true))
	}
	qvel.set(plus(qvel.get(), h, r.jointAccels()))
	qpos.set(r.advanced(qpos.get(), qvel.get(), h))
}

// implicitDamping returns how much of each degree of freedom's damping the integrator takes implicitly.
func (r *Robot) implicitDamping() []value {
	damping := make([]value, len(r.dofs))
	for i, d := range r.dofs {
		switch r.model.Integrator {
		case physics.Euler:
			damping[i] = lanes.Const(d.Damping)
		case physics.ImplicitFast:
			damping[i] = d.servoDamping.Shift(d.Damping)
		case physics.RK4, physics.ExplicitEuler:
		}
	}
	return damping
}

// dampImplicitly keeps the solved constraints' forces, and solves (M + h·damping)·a′ = M·a.
func (r *Robot) dampImplicitly(damping []value) {
	s := r.unconstrained()
	loads, torques := r.constraintForces()
	for _, l := range r.links {
		for _, b := range l.bodies {
			s.loads[l.number] = s.loads[l.number].add(loads[b.number])
		}
	}
	for i := range r.dofs {
		s.torques[i] = s.torques[i].Add(torques[i])
		s.armatures[i] = s.armatures[i].Add(damping[i].Scale(r.model.Timestep))
	}
	r.eliminate(s)
	r.substitute()
}

// rungeKutta collides and solves afresh at each of its four stages.
func (r *Robot) rungeKutta(qpos, qvel cells, afterSolving func(isLastStage mask)) {
	g, h := r.g, lanes.Const(r.model.Timestep)
	stagePos, stageVel := newCells(g, qpos.get()), newCells(g, qvel.get())
	meanVel, meanAcc := newCells(g, make([]value, len(qvel))), newCells(g, make([]value, len(qvel)))
	g.Repeat(4, func(stage value) {
		r.evaluate(stagePos.get(), stageVel.get())
		r.solve()
		is := func(number float64) mask { return stage.Equal(lanes.Const(number)) }
		afterSolving(is(3))

		// A stage's rates have a weight in the means, and lead to the next stage's state.
		weight := is(0).Or(is(3)).Select(lanes.Const(1.0/6), lanes.Const(1.0/3))
		advance := is(2).Select(h, h.Scale(0.5))
		vel, acc := stageVel.get(), r.jointAccels()
		stagePos.set(r.advanced(qpos.get(), vel, advance))
		for i := range vel {
			meanVel[i].Add(weight.Mul(vel[i]))
			meanAcc[i].Add(weight.Mul(acc[i]))
			stageVel[i].Set(qvel[i].Get().Plus(advance, acc[i]))
		}
	})
	qpos.set(r.advanced(qpos.get(), meanVel.get(), h))
	qvel.set(plus(qvel.get(), h, meanAcc.get()))
}
