// Package builtin registers the built-in tasks and their tuned presets when it is
// imported. The tasks themselves are under envs/internal.
//
// This package is not part of ppotui's stable API, and may change.
package builtin

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/boards"
	"github.com/ppotui/ppotui/envs/internal/classic"
	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/locomotion"
	"github.com/ppotui/ppotui/envs/internal/racing"
	"github.com/ppotui/ppotui/envs/internal/robots"
	"github.com/ppotui/ppotui/envs/internal/teams"
	"github.com/ppotui/ppotui/envs/task"
)

func init() {
	registerClassic()
	registerRunners()
	registerOtherRobots()
	registerLocomotion()
	registerRacing()
	registerTeams()
	registerBoards()
}

func register(id string, factory envs.Factory, traits task.Traits) {
	envs.RegisterDefault(id, factory)
	task.Register(id, traits)
}

// tuned returns the traits of a task whose preset differs by some settings from the
// one that any environment gets.
func tuned(settings string) task.Traits {
	return task.Traits{Tuned: task.Preset{Settings: settings}}
}

// unscaled is for the presets that were tuned with the policy's output as the action.
const unscaled = " scale-actions=false"

// withAdamW is for the presets that were tuned with AdamW, at rates of their own.
const withAdamW = " optimizer=adamw adam-beta2=0.999 desired-kl=off bounds-coef=0 "

func registerClassic() {
	register("Acrobot-v1", classic.NewAcrobot, tuned("total-timesteps=300k"))
	register("CartPole-v1", classic.NewCartPole, tuned("total-timesteps=200k"))
	register("CartPoleNoVel-v1", classic.NewCartPoleNoVel, tuned(withAdamW+`
		total-timesteps=1M lr=1e-3 update-epochs=4
		encoder-size=32 lstm-hidden-size=32 hidden=32 seq-len=16`))
	register("MountainCar-v0", classic.NewMountainCar, tuned("total-timesteps=1M gae-lambda=0.98 ent-coef=0"))
	register("MountainCarContinuous-v0", classic.NewMountainCarContinuous,
		tuned("total-timesteps=300k gamma=0.999 log-std-init=0.5 log-std-fall=2"))
	register("Pendulum-v1", classic.NewPendulum, tuned("total-timesteps=200k gamma=0.95 log-std-init=0"+unscaled))
	register("PendulumNoVel-v1", classic.NewPendulumNoVel, tuned(withAdamW+`
		total-timesteps=500k gamma=0.95 lr=1e-3 ent-coef=0.005 log-std-init=0 recompute-adv=false
		encoder-size=64 lstm-hidden-size=64 hidden=64 seq-len=16 use-last-action-reward=true`+unscaled))
}

// registerRobot registers a task that can take its robot from a file.
func registerRobot(id string, factory envs.Factory, traits task.Traits) {
	traits.Files = map[string]task.FileKind{robots.FileArg: task.MJCF}
	register(id, factory, traits)
}

// runner returns the traits of a robot that learns to run, given its own settings and how they
// differ in a long run. Steps are cheap there, so it takes larger batches and fewer epochs.
func runner(settings, forLongRuns string) task.Traits {
	const (
		common = `
			num-envs=16 num-steps=128 update-epochs=4 num-minibatches=4
			lr=2e-3 desired-kl=off activation=elu log-std-fall=1.5 `
		commonForLongRuns = `
			num-steps=512 update-epochs=3 num-minibatches=8 recompute-adv=false `
	)
	return task.Traits{Tuned: task.Preset{Settings: common + settings, ForLongRuns: commonForLongRuns + forLongRuns}}
}

func registerRunners() {
	registerRobot("Ant-v5", robots.NewAnt, runner(
		"total-timesteps=13M lr=1e-3 gamma=0.98 gae-lambda=0.8 log-std-init=-1.2",
		"num-envs=64 num-steps=128 lr=1.5e-3"))
	// With a lower rate it keeps the first gait that it finds, and with more noise it may learn to slide on its back.
	registerRobot("HalfCheetah-v5", robots.NewHalfCheetah, runner(
		"total-timesteps=14M gamma=0.97 bounds-coef=0.1 log-std-init=-0.9",
		"lr=5e-3 target-kl=0.08 log-std-fall=1.2"))

	// These two learn never to fall. One fall then brings states so unusual that an update
	// can wreck the policy, unless it is cut short and tanh bounds the features.
	const guarded = " target-kl=0.03 bounds-coef=0.1 activation=tanh"
	// A high gamma teaches Hopper to stand still first, which only a long run has time to unlearn.
	registerRobot("Hopper-v5", robots.NewHopper,
		runner("total-timesteps=10M lr=2.5e-3"+guarded, "gamma=0.995"))
	registerRobot("Walker2d-v5", robots.NewWalker2d, runner("total-timesteps=8M"+guarded, ""))

	humanoid := runner(
		"total-timesteps=9.5M lr=1.5e-3 gamma=0.97 gae-lambda=0.9 log-std-init=-0.9 log-std-fall=1.2 recompute-adv=false",
		"num-envs=128 num-steps=128 update-epochs=2 lr=2e-3 log-std-init=-0.8")
	register("Humanoid-v4", robots.NewHumanoidV4, humanoid)
	registerRobot("Humanoid-v5", robots.NewHumanoid, humanoid)
}

func registerOtherRobots() {
	registerRobot("HumanoidStandup-v5", robots.NewHumanoidStandup, tuned(withAdamW+`
		total-timesteps=3M num-envs=32 update-epochs=5 num-minibatches=16 lr=3e-4
		gamma=0.98 recompute-adv=false hidden=128,128 log-std-init=-1.6`+unscaled))
	// The entropy bonus is high because a policy that has stopped wobbling forgets how
	// to recover from an episode's first tilt.
	registerRobot("InvertedDoublePendulum-v5", robots.NewInvertedDoublePendulum,
		tuned("total-timesteps=500k gamma=0.98 log-std-init=0 ent-coef=0.05 norm-obs=false"))
	registerRobot("InvertedPendulum-v5", robots.NewInvertedPendulum, tuned("total-timesteps=200k"+unscaled))
	registerRobot("Pusher-v5", robots.NewPusher, tuned("total-timesteps=2M gamma=0.97"+unscaled))
	registerRobot("Reacher-v5", robots.NewReacher, tuned("total-timesteps=500k gamma=0.95 log-std-init=-1"))
	registerRobot("Swimmer-v5", robots.NewSwimmer, tuned("gamma=0.9999 gae-lambda=0.98"))
}

func registerLocomotion() {
	const common = withAdamW + `
		num-envs=256 num-steps=32 update-epochs=4 num-minibatches=8
		lr=1e-3 desired-kl=0.04 max-grad-norm=1 gamma=0.98 ent-coef=0.003 recompute-adv=false
		hidden=128,64 activation=elu log-std-init=-0.8` + unscaled
	register("Locomotion-v0", locomotion.New, task.Traits{
		Tuned: task.Preset{Settings: common + " total-timesteps=7M"},
		TunedForVariants: map[string]task.Preset{
			locomotion.Biped: {Settings: common + " total-timesteps=20M ent-coef=0.002"},
		},
		Files:    map[string]task.FileKind{locomotion.FileArg: task.MJCF},
		Contract: locomotion.ContractKey,
	})
}

func registerRacing() {
	register("Racing-v0", racing.New, task.Traits{
		// Progress is paid by the metre, so that the weights suit a track of any length. A dearer
		// crash teaches a car to crawl, so the terms that come before a crash keep it safe instead.
		Tuned: task.Preset{Base: "cleanrl", Settings: `
			total-timesteps=3M train-time-limit=600 num-envs=64 num-steps=64 update-epochs=3 num-minibatches=8
			lr=1.5e-3 gamma=0.975 gae-lambda=0.92 ent-coef=0.004 clip-vloss=false
			squash-obs=true scale-actions=true activation=relu
			reward-lap=0 reward-metre=1 reward-crash=-5 reward-offset=-2 reward-misalignment=-2
			reward-drag=-0.06 reward-slip=-2 reward-wall=-10`},
		Files:       map[string]task.FileKind{racing.MapArg: task.ROSMap},
		FileOptions: []task.FileOption{racing.MapReading},
	})
}

func registerTeams() {
	const (
		common = withAdamW + `
			num-envs=16 num-steps=256 update-epochs=3 num-minibatches=8
			lr=1e-3 ent-coef=0.01 recompute-adv=false`
		convolutions = `
			channels=16,16,16 encoder-size=64 hidden=64`
		recurrent = common + `
			encoder-size=64 lstm-hidden-size=64 hidden=64 seq-len=32 use-last-action-reward=true num-eval-runs=50`
		// The rate is high so that a team gets out of a language with one word for two goals.
		signal = common + `
			total-timesteps=2M num-steps=128 update-epochs=4 num-minibatches=4
			lr=3e-3 ent-coef=0.03 num-eval-runs=100`
	)
	withMemory := task.Traits{
		Tuned:          task.Preset{Settings: recurrent + " total-timesteps=4M"},
		TunedForImages: task.Preset{Settings: recurrent + convolutions + " total-timesteps=1M"},
	}
	register("CoopCrafting-v0", teams.NewCoopCrafting, withMemory)
	register("Landmarks-v0", teams.NewLandmarks, withMemory)
	register("Signal-v0", teams.NewSignal, task.Traits{
		Tuned:          task.Preset{Settings: signal},
		TunedForImages: task.Preset{Settings: signal + convolutions},
	})
}

func registerBoards() {
	register("ConnectFour-v0", boards.NewConnectFour, tuned(`
		total-timesteps=20M num-envs=128 update-epochs=1 num-minibatches=4 lr=4e-3 gamma=0.95 gae-lambda=0.6 ent-coef=0.14
		channels=32,64 hidden=none pool-share=0.2 random-opening=12`))
}

// PhysicsTarget names what the robots are compiled for on this machine, when there are many of them.
func PhysicsTarget() string {
	return lanes.NewGraph().Compile(lanes.BestTarget(math.MaxInt)).Target.Name
}
