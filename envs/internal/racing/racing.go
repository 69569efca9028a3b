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
	"github.com/ppotui/ppotui/envs/internal/racing/track"
	"github.com/ppotui/ppotui/envs/task"
	"github.com/ppotui/ppotui/internal/literal"
)

const (
	beamCount   = 108
	fieldOfView = 270 * math.Pi / 180
	lidarRange  = 30.0

	// slowestTarget is the speed that the lowest action asks for, in m/s.
	slowestTarget = 1.0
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
	course  *course
	weights [len(terms)]float64
	state
	// deviation follows from the state.
	deviation track.Deviation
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
	r := race{weights: readWeights(args)}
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
	place, _ := r.course.Locate(r.Car.pose())
	r.Place = place.Fraction
	r.deviation = place.Deviation
	r.observe(out[0].Obs)
	return nil
}

// Step drives the car. A crash ends the episode.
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
	m := r.advance(pose)
	m.speed, m.slip = r.Car.Speed, r.Car.Slip
	m.clearance = r.course.Clearance(pose.At)
	if r.course.Touches(pose, carLength, carWidth) {
		o.Terminated = true
		m.crashes = 1
	}
	o.Reward = r.reward(m)
	r.observe(o.Obs)
	// Before a whole lap, the lap time is 0/0: a NaN, which is left out of the mean.
	lapTime := stepSeconds * float64(r.WholeLapSteps) / float64(r.WholeLaps)
	o.Stats[0], o.Stats[1], o.Stats[2] = r.Laps, lapTime, m.crashes
	return nil
}

// advance counts the progress to a new pose. There is none into a wall.
func (r *race) advance(to track.Pose) move {
	place, ok := r.course.Locate(to)
	if !ok {
		return move{}
	}
	gain := place.Fraction - r.Place
	gain -= math.Round(gain) // Crossing the line takes Place from 1 to 0.
	m := move{
		laps:         gain,
		metres:       gain * r.course.Length,
		offset:       place.Offset - r.deviation.Offset,
		misalignment: place.Misalignment - r.deviation.Misalignment,
	}
	r.Place = place.Fraction
	r.deviation = place.Deviation
	r.Laps += gain
	if r.Laps >= float64(r.WholeLaps+1) {
		r.WholeLaps++
		r.WholeLapSteps = r.Steps
	}
	return m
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
	place, _ := r.course.Locate(r.Car.pose())
	r.deviation = place.Deviation
	return nil
}
