// Package racing is Racing-v0, in which an F1TENTH car with a lidar laps a track.
package racing

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/task"
	"github.com/ppotui/ppotui/internal/literal"
)

const (
	beamCount   = 108
	fieldOfView = 270 * math.Pi / 180
	lidarRange  = 30.0

	// slowestTarget is the speed that the lowest action asks for, in m/s.
	slowestTarget = 1.0
	lapReward     = 100.0
	crashReward   = -100.0
)

// MapArg is the argument that names a ROS map's YAML file.
const MapArg = "map"

// MapReading is the argument that says how to read the map, since the two ways may
// give two tracks. Runs that were stored without it read theirs literally.
var MapReading = task.FileOption{
	Arg:           "map_reading",
	FileArg:       MapArg,
	Default:       autoReading,
	StoredDefault: literalReading,
}

const (
	autoReading    = "auto"
	literalReading = "literal"
)

// beams are the lidar's directions from right to left, with x ahead.
var beams = func() (beams [beamCount]r2.Vec) {
	for i := range beams {
		beams[i].Y, beams[i].X = math.Sincos(fieldOfView * (float64(i)/(beamCount-1) - 0.5))
	}
	return beams
}()

type race struct {
	course *course
	state
}

// state is what a checkpoint holds. The fields are exported for encoding/binary.
type state struct {
	// Track is the track's fingerprint.
	Track uint64
	Car   car
	// Place is the car's fraction of the way round, and Laps its progress since the start.
	Place, Laps float64
	Steps       int64
	// WholeLaps were finished in the first WholeLapSteps.
	WholeLaps, WholeLapSteps int64
}

// New makes Racing-v0.
func New(args *envs.Args) (envs.Env, error) {
	path := args.String(MapArg, "")
	seed := args.Int("track_seed", 0, 0, math.MaxInt)
	reading := args.String(MapReading.Arg, MapReading.Default)
	if reading != autoReading && reading != literalReading {
		return nil, fmt.Errorf("env-arg map_reading: %s is not auto or literal", literal.Quote(reading))
	}
	var r race
	var err error
	if path != "" {
		r.course, err = mapCourse(path, reading == literalReading)
	} else {
		r.course, err = sharedCourse(source{seed: uint64(seed)})
	}
	if err != nil {
		return nil, err
	}
	r.Track = r.course.Fingerprint
	return &r, nil
}

func (*race) Spec() envs.Spec {
	return envs.Spec{
		Observation: envs.ObservationSpace{Size: beamCount + 2},
		Action:      envs.Box(2, -1, 1),
		TimeLimit:   10_000,
		StepSeconds: stepSeconds,
		Stats:       []string{"laps", "lap_time", "crash_rate"},
	}
}

func (r *race) Reset(seed uint64, out []envs.Outcome) error {
	var source rand.PCG
	source.Seed(seed, seed)
	start := r.course.starts[source.Uint64()%uint64(len(r.course.starts))]
	heading := math.Atan2(start.Facing.Y, start.Facing.X)
	r.state = state{Track: r.Track, Car: car{X: start.At.X, Y: start.At.Y, Heading: heading}}
	r.Place, _ = r.course.Progress(start.At)
	r.observe(out[0].Obs)
	return nil
}

// Step pays for progress round the lap, and charges for a crash, which ends the episode.
func (r *race) Step(actions []envs.Action, out []envs.Outcome) error {
	action := func(i int) float64 { return min(max(float64(actions[0].Continuous[i]), -1), 1) }
	steer, throttle := action(0), action(1)
	if math.IsNaN(steer + throttle) {
		return errors.New("the action is NaN")
	}
	targetSpeed := slowestTarget + (maxSpeed-slowestTarget)*(throttle+1)/2
	r.Car.drive(maxSteer*steer, targetSpeed)
	r.Steps++

	o := &out[0]
	pose := r.Car.pose()
	o.Reward = lapReward * r.advance(pose.At)
	crashes := 0.0
	if r.course.Touches(pose, carLength, carWidth) {
		o.Reward += crashReward
		o.Terminated = true
		crashes = 1
	}
	r.observe(o.Obs)
	// Before a whole lap, the lap time is 0/0: a NaN, which is left out of the mean.
	lapTime := stepSeconds * float64(r.WholeLapSteps) / float64(r.WholeLaps)
	o.Stats[0], o.Stats[1], o.Stats[2] = r.Laps, lapTime, crashes
	return nil
}

// advance counts the progress to a new position, and returns it in laps.
func (r *race) advance(to r2.Vec) float64 {
	place, ok := r.course.Progress(to)
	if !ok {
		return 0
	}
	gain := place - r.Place
	gain -= math.Round(gain) // Crossing the line takes Place from 1 to 0.
	r.Place = place
	r.Laps += gain
	if r.Laps >= float64(r.WholeLaps+1) {
		r.WholeLaps++
		r.WholeLapSteps = r.Steps
	}
	return gain
}

func (r *race) observe(obs []float64) {
	r.course.Scan(obs, r.Car.pose(), beams[:], lidarRange)
	obs[beamCount] = r.Car.Speed
	obs[beamCount+1] = r.Car.Steer
}

func (r *race) AppendBinary(b []byte) ([]byte, error) {
	return binary.Append(b, binary.LittleEndian, &r.state)
}

func (r *race) UnmarshalBinary(b []byte) error {
	var saved state
	if want := binary.Size(&saved); len(b) != want {
		return fmt.Errorf("the car's state takes %d bytes, not %d", want, len(b))
	}
	if _, err := binary.Decode(b, binary.LittleEndian, &saved); err != nil {
		return err
	}
	if saved.Track != r.Track {
		return errors.New("the map has changed since this checkpoint was saved; put the old one back, or start a new run")
	}
	r.state = saved
	return nil
}
