package locomotion

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/literal"
)

// FileArg is the argument that names the robot's file.
const FileArg = "xml_file"

// options are the task's arguments, besides the file, the gains and the rewards' weights.
type options struct {
	actionScale float64
	// sensesVelocity gives the actor the trunk's linear velocity.
	sensesVelocity bool
	// commandLimits bound each command, and commandInterval is the mean seconds between new ones.
	commandLimits   command
	commandInterval float64
	// A robot has fallen when it tilts by more than fallTilt, or its trunk is below fallHeight.
	fallTilt, fallHeight float64
	// swingTime is the seconds for which a foot should stay up, and then down.
	swingTime float64
	disturbances
}

// disturbances are what makes a policy fit for a robot that differs from its file.
type disturbances struct {
	// These multiply the noise in an observation, and that in an episode's first state.
	observationNoise, resetNoise float64
	// A push changes the trunk's velocity by up to pushSpeed, every pushInterval seconds on average.
	pushSpeed, pushInterval float64
	// An episode draws from each of these ranges: the masses' for each link. The delay is in seconds.
	frictionScale, massScale, gainScale, actionDelay [2]float64
}

// givenGains are the arguments kp and kd. Each is empty, or is repeated over the driven joints.
type givenGains struct{ kp, kd []float64 }

func readGains(args *envs.Args) (givenGains, error) {
	kp, kpErr := readPositives(args, "kp")
	kd, kdErr := readPositives(args, "kd")
	return givenGains{kp, kd}, cmp.Or(kpErr, kdErr)
}

func readPositives(args *envs.Args, key string) (values []float64, err error) {
	const most = 1e6
	for _, item := range literal.List(args.String(key, "")) {
		value, err := literal.Float(item)
		if err != nil || !(value > 0 && value <= most) {
			return nil, fmt.Errorf("env-arg %s: %s is not a number above 0 and up to 1e6", key, literal.Quote(item))
		}
		values = append(values, value)
	}
	return values, nil
}

func readOptions(args *envs.Args, r *robot) options {
	// Speeds suit legs of 15 cm or more. Shorter ones keep the same Froude number.
	pace := min(1, math.Sqrt(r.legLength/0.15))
	return options{
		actionScale:    args.Float("action_scale", r.usualScale, 1e-3, 10),
		sensesVelocity: args.Bool("observe_linear_velocity", true),
		commandLimits: command{
			forward:  args.Float("max_forward", pace, 0, 100),
			sideways: args.Float("max_sideways", pace/2, 0, 100),
			turn:     args.Float("max_turn", 1.2, 0, 100),
		},
		commandInterval: args.Float("command_interval", 5, 0.1, 1e6),
		fallTilt:        args.Float("fall_tilt", math.Pi/3, 0, math.Pi),
		fallHeight:      args.Float("fall_height", r.height/2, 0, 100),
		swingTime:       args.Float("swing_time", r.suitableSwingTime(), controlPeriod, 100),
		disturbances:    readDisturbances(args, pace),
	}
}

func readDisturbances(args *envs.Args, pace float64) disturbances {
	// amount scales every default.
	amount := 0.0
	if args.Bool("randomize", true) {
		amount = 1
	}
	span := func(key string, fallback [2]float64, low, high float64) [2]float64 {
		if given := args.Span(key, math.NaN(), low, high); !math.IsNaN(given[0]) {
			return given
		}
		return fallback
	}
	scale := func(key string, spread float64) [2]float64 {
		return span(key, [2]float64{1 - amount*spread, 1 + amount*spread}, 0.01, 100)
	}
	return disturbances{
		observationNoise: args.Float("observation_noise_scale", amount, 0, 100),
		resetNoise:       args.Float("reset_noise_scale", amount, 0, 10),
		pushSpeed:        args.Float("push_speed", amount*pace/2, 0, 100),
		pushInterval:     args.Float("push_interval", 8, 0.1, 1e6),
		frictionScale:    scale("friction_scale", 0.35),
		massScale:        scale("mass_scale", 0.15),
		gainScale:        scale("gain_scale", 0.1),
		actionDelay:      span("action_delay", [2]float64{0, amount * controlPeriod / 2}, 0, controlPeriod),
	}
}
