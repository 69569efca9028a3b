package locomotion

import (
	"math"

	"github.com/ppotui/ppotui/envs"
)

// rewardPrefix begins the name of a term's argument, and of its statistic.
const rewardPrefix = "reward_"

// term is one part of the reward. Its value is never negative, and does not grow with the robot's size.
type term struct {
	name   string
	weight float64
	value  func(*task) float64
}

var terms = []term{
	{"velocity", 3, (*task).velocityTracking},
	{"turn", 2, (*task).turnTracking},
	{"alive", 1, (*task).alive},
	{"rhythm", 1.5, (*task).rhythm},
	{"lift", 0.5, (*task).footLift},
	{"support", -1, (*task).unevenSupport},
	{"slip", -1, (*task).slip},
	{"bounce", -1, (*task).bounce},
	{"sway", -0.05, (*task).sway},
	{"tilt", -5, (*task).tilt},
	{"crouch", -5, (*task).crouch},
	{"pose", -0.1, (*task).poseError},
	{"action_rate", -0.04, (*task).actionRate},
	{"torque", -0.01, (*task).torque},
	{"limits", -2, (*task).limitExcess},
	{"collision", -1, (*task).collision},
}

func readWeights(args *envs.Args) (weights []float64) {
	for _, term := range terms {
		weights = append(weights, args.Float(rewardPrefix+term.name, term.weight, math.Inf(-1), math.Inf(1)))
	}
	return weights
}

func (t *task) RewardTerms() (all []envs.RewardTerm) {
	for i, term := range terms {
		all = append(all, envs.RewardTerm{Name: term.name, Weight: t.weights[i]})
	}
	return all
}

func (t *task) SetRewardWeight(term int, weight float64) { t.weights[term] = weight }

// reward adds up the terms over a control period. It is never negative, or a fall would pay.
func (t *task) reward() (sum float64) {
	for i, term := range terms {
		weighted := controlPeriod * t.weights[i] * term.value(t)
		t.termSums[i] += weighted
		sum += weighted
	}
	return max(sum, 0)
}

func square(x float64) float64 { return x * x }

func (t *task) velocityError() float64 {
	v := t.motion.level.linear
	return math.Sqrt(square(v.X-t.command.forward) + square(v.Y-t.command.sideways))
}

func (t *task) turnMiss() float64 { return t.motion.level.angular.Z - t.command.turn }

// velocityTracking and turnTracking are 1 for a command that is followed exactly.
func (t *task) velocityTracking() float64 { return math.Exp(-t.velocityError() / 0.4) }
func (t *task) turnTracking() float64     { return math.Exp(-math.Abs(t.turnMiss()) / 0.5) }

// alive is 1 until the robot falls.
func (t *task) alive() float64 {
	if t.hasFallen() {
		return 0
	}
	return 1
}

// rhythm is highest over time if each foot is up, and then down, for the swing time. Told to
// stand, it is highest with all feet down.
func (t *task) rhythm() (mean float64) {
	stands, swingTime := t.stands(), t.swingTime
	for _, time := range t.footTimes {
		phase := math.Abs(time) / swingTime
		switch {
		case stands && time > 0:
			mean += min(phase, 1)
		case !stands && phase <= 1:
			mean += phase
		}
	}
	return mean / float64(len(t.feet))
}

// footLift pays for feet that swing a fifth of a leg above the floor, and less for lower or higher.
func (t *task) footLift() (sum float64) {
	if t.stands() {
		return 0
	}
	target := t.legLength / 5
	for i, time := range t.footTimes {
		if time < 0 && -time <= t.swingTime {
			sum += max(0, 1-math.Abs(t.lift(i)-target)/target)
		}
	}
	return sum / (float64(len(t.feet)) / 2)
}

// unevenSupport is 0 when half of the feet are down, or all of them if it is told to stand.
func (t *task) unevenSupport() float64 {
	var down float64
	for _, time := range t.footTimes {
		if time > 0 {
			down++
		}
	}
	half := float64(len(t.feet)) / 2
	if t.stands() {
		return (2*half - down) / half
	}
	return math.Abs(down-half) / half
}

// slip is the speed at which the feet that are down slide.
func (t *task) slip() (sum float64) {
	for i := range t.feet {
		_, speed := t.sim.Foothold(i)
		sum += speed
	}
	return sum / (float64(len(t.feet)) / 2)
}

func (t *task) bounce() float64 { return square(t.motion.level.linear.Z) }

func (t *task) sway() float64 {
	spin := t.motion.level.angular
	return square(spin.X) + square(spin.Y)
}

func (t *task) tilt() float64 {
	gravity := t.motion.level.gravity
	return square(gravity.X) + square(gravity.Y)
}

// crouch is for the trunk's loss of height, in legs.
func (t *task) crouch() float64 { return square(max(0, t.height-t.motion.height) / t.legLength) }

func (t *task) poseError() (sum float64) {
	for _, j := range t.joints {
		sum += square(t.sim.Qpos[j.Position] - t.home[j.Position])
	}
	return sum
}

func (t *task) actionRate() (sum float64) {
	for i, action := range t.action {
		sum += square(action - t.lastAction[i])
	}
	return sum
}

// torque is in units of the stance torque, or of what a small step takes if the joints are stiffer than that.
func (t *task) torque() (sum float64) {
	for _, torque := range t.sim.MotorForces {
		sum += square(torque)
	}
	const smallStep = 0.2 // radians
	return sum / square(max(t.stanceTorque(), smallStep*t.typicalGain))
}

// limitExcess is how far the joints are into the ends of their ranges.
func (t *task) limitExcess() (sum float64) {
	for _, j := range t.joints {
		q := t.sim.Qpos[j.Position]
		sum += math.Abs(q - j.softRange.Clamp(q))
	}
	return sum
}

// collision is 1 while anything but a foot is on the floor.
func (t *task) collision() float64 {
	if force, _ := t.sim.Foothold(len(t.feet)); force > 0 {
		return 1
	}
	return 0
}
