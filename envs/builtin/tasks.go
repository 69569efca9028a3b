// Package builtin registers the built-in environments when it is imported.
package builtin

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/classic"
	"github.com/ppotui/ppotui/envs/internal/racing"
	"github.com/ppotui/ppotui/envs/internal/robots"
	"github.com/ppotui/ppotui/envs/internal/teams"
)

func init() {
	envs.RegisterDefault("Acrobot-v1", classic.NewAcrobot)
	envs.RegisterDefault("CartPole-v1", classic.NewCartPole)
	envs.RegisterDefault("CartPoleNoVel-v1", classic.NewCartPoleNoVel)
	envs.RegisterDefault("MountainCar-v0", classic.NewMountainCar)
	envs.RegisterDefault("MountainCarContinuous-v0", classic.NewMountainCarContinuous)
	envs.RegisterDefault("Pendulum-v1", classic.NewPendulum)
	envs.RegisterDefault("PendulumNoVel-v1", classic.NewPendulumNoVel)

	envs.RegisterDefault("Ant-v5", robots.NewAnt)
	envs.RegisterDefault("HalfCheetah-v5", robots.NewHalfCheetah)
	envs.RegisterDefault("Hopper-v5", robots.NewHopper)
	envs.RegisterDefault("Humanoid-v4", robots.NewHumanoidV4)
	envs.RegisterDefault("Humanoid-v5", robots.NewHumanoid)
	envs.RegisterDefault("HumanoidStandup-v5", robots.NewHumanoidStandup)
	envs.RegisterDefault("InvertedDoublePendulum-v5", robots.NewInvertedDoublePendulum)
	envs.RegisterDefault("InvertedPendulum-v5", robots.NewInvertedPendulum)
	envs.RegisterDefault("Pusher-v5", robots.NewPusher)
	envs.RegisterDefault("Reacher-v5", robots.NewReacher)
	envs.RegisterDefault("Swimmer-v5", robots.NewSwimmer)
	envs.RegisterDefault("Walker2d-v5", robots.NewWalker2d)

	envs.RegisterDefault("Racing-v0", racing.New)

	envs.RegisterDefault("CoopCrafting-v0", teams.NewCoopCrafting)
	envs.RegisterDefault("Landmarks-v0", teams.NewLandmarks)
	envs.RegisterDefault("Signal-v0", teams.NewSignal)
}
