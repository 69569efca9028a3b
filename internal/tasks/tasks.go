// Package tasks registers the built-in environments when it is imported.
package tasks

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/tasks/classic"
	"github.com/ppotui/ppotui/internal/tasks/racing"
	"github.com/ppotui/ppotui/internal/tasks/robots"
	"github.com/ppotui/ppotui/internal/tasks/teams"
)

func init() {
	envs.Register("Acrobot-v1", classic.NewAcrobot)
	envs.Register("CartPole-v1", classic.NewCartPole)
	envs.Register("CartPoleNoVel-v1", classic.NewCartPoleNoVel)
	envs.Register("MountainCar-v0", classic.NewMountainCar)
	envs.Register("MountainCarContinuous-v0", classic.NewMountainCarContinuous)
	envs.Register("Pendulum-v1", classic.NewPendulum)
	envs.Register("PendulumNoVel-v1", classic.NewPendulumNoVel)

	envs.Register("Ant-v5", robots.NewAnt)
	envs.Register("HalfCheetah-v5", robots.NewHalfCheetah)
	envs.Register("Hopper-v5", robots.NewHopper)
	envs.Register("Humanoid-v4", robots.NewHumanoidV4)
	envs.Register("Humanoid-v5", robots.NewHumanoid)
	envs.Register("HumanoidStandup-v5", robots.NewHumanoidStandup)
	envs.Register("InvertedDoublePendulum-v5", robots.NewInvertedDoublePendulum)
	envs.Register("InvertedPendulum-v5", robots.NewInvertedPendulum)
	envs.Register("Pusher-v5", robots.NewPusher)
	envs.Register("Reacher-v5", robots.NewReacher)
	envs.Register("Swimmer-v5", robots.NewSwimmer)
	envs.Register("Walker2d-v5", robots.NewWalker2d)

	envs.Register("Racing-v0", racing.New)

	envs.Register("CoopCrafting-v0", teams.NewCoopCrafting)
	envs.Register("Landmarks-v0", teams.NewLandmarks)
	envs.Register("Signal-v0", teams.NewSignal)
}
