package robots

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/spatial"
)

func swimmerModel() *physics.Model {
	flesh, loose := ghost(physics.Water), bearing{Armature: 0.1}
	segment := func(name string, x float64) physics.Body {
		return physics.Body{
			Name: name, Pos: vec{X: x}, Geoms: geoms(flesh.rod(vec{}, vec{X: -1}, 0.1)),
			Joints: joints(bearing{Armature: 0.1, Gear: 150}.hinge(alongZ, -100*degree, 100*degree)),
		}
	}
	head := physics.Body{
		Name: "head", Geoms: geoms(flesh.rod(vec{X: 1.5}, vec{X: 0.5}, 0.1)),
		Joints: joints(loose.slide(alongX, 0, 0), loose.slide(alongY, 0, 0), loose.hinge(alongZ, 0, 0)),
	}
	return &physics.Model{
		Timestep: 0.01, Integrator: physics.RK4, Gravity: earthGravity, ControlLimit: 1,
		Fluid: physics.Fluid{Density: 4000, Viscosity: 0.1},
		Roots: []physics.Body{chain(head, segment("middle", 0.5), segment("tail", -1))},
	}
}

// NewSwimmer makes Swimmer-v5.
func NewSwimmer(args *envs.Args) (envs.Env, error) {
	r, err := newRobot(args, spatial.New, swimmerModel(), 4, view{
		elevation: 90 * degree, follows: true, min: envs.Point{X: -2.8, Y: -1.8}, max: envs.Point{X: 1.4, Y: 1.8},
		backdrop: studdedFloor, colors: []envs.Color{envs.Blue, envs.Green, envs.Purple},
	})
	return &runner[*spatial.Sim]{r, gait{
		stride: readStride(args, 1, 1e-4), noise: readNoise(args, 0.1, false), hidden: readHidden(args, 2), speeds: anything(),
	}}, err
}
