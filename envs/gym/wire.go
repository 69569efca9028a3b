package gym

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"slices"

	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/internal/usage"
)

// The protocol. Requests go to the worker's descriptor 4, and each gets a reply
// from its descriptor 5, so nothing that it prints can get in the way. Numbers
// are little-endian, and are 32-bit unsigned unless marked.
//
//	request  operation, size of body, body
//	reply    size of data, size of failure, data, failure (JSON, if any)
//
//	operation  body                               data
//	make       JSON: a makeRequest                JSON: a description
//	reset      index, seed                        an outcome
//	step       for each: index, f32 values,       an outcome for each, up to one
//	           choices                            that fails. Statistics follow
//	                                              each that ends its episode
//	render     index                              height, width, RGB bytes
//	close      index
//	stats      index, lane                        statistics
//
//	outcome     f64 reward, u8 terminated, u8 truncated, f64 vector, u8 image, u8 mask
//	statistics  count, and for each: u8 size of name, name, f64 value
//
// terminated is 2 if the episode goes on but a life is lost.
//
// For a VectorEnv, reset gives an outcome for each lane that is wanted. A step has an entry for
// each of the first lanes. It gives their outcomes, the statistics of those that have ended, and
// then, unless that takes another step, the first outcome of each one's next episode.
type operation uint32

const (
	opMake operation = iota
	opReset
	opStep
	opRender
	opClose
	opStats
)

func (op operation) String() string {
	return [...]string{"make", "reset", "step", "render", "close", "stats"}[op]
}

const (
	headerSize      = 8
	outcomeHeadSize = 10
	lifeLost        = 2
	// These bound what a broken worker can have us allocate.
	largestData, largestFailure = 1 << 28, 1 << 20
	largestSpace                = 1 << 24
)

var (
	le         = binary.LittleEndian
	errGarbled = errors.New("the Python process sent a garbled reply")
)

func appendRequest(b []byte, op operation, body []byte) []byte {
	b = le.AppendUint32(b, uint32(op))
	b = le.AppendUint32(b, uint32(len(body)))
	return append(b, body...)
}

// reply is a worker's answer. Its buffer is reused.
type reply struct {
	buffer []byte
	data   []byte
	// failure is what the environment did wrong, after which the worker goes on.
	failure error
}

func (r *reply) read(from io.Reader) error {
	r.buffer = slices.Grow(r.buffer[:0], headerSize)[:headerSize]
	if _, err := io.ReadFull(from, r.buffer); err != nil {
		return err
	}
	dataSize, failureSize := le.Uint32(r.buffer), le.Uint32(r.buffer[4:])
	if dataSize > largestData || failureSize > largestFailure {
		return errGarbled
	}
	size := int(dataSize + failureSize)
	r.buffer = slices.Grow(r.buffer[:0], size)[:size]
	if _, err := io.ReadFull(from, r.buffer); err != nil {
		return err
	}
	r.data = r.buffer[:dataSize]
	r.failure = nil
	if failureSize == 0 {
		return nil
	}
	var failure struct {
		Message, Traceback string
		// Usage says that the environment cannot run until its code is changed.
		Usage bool
	}
	if err := json.Unmarshal(r.buffer[dataSize:], &failure); err != nil {
		return errGarbled
	}
	err := errors.New(failure.Message)
	if failure.Usage {
		err = usage.Errorf("%w", err)
	}
	r.failure = traceback.Attach(err, failure.Traceback)
	return nil
}

// Description is an environment's spaces, flattened, and its clock.
type Description struct {
	ObservationLayout
	// Low and High bound each continuous value of an action.
	Low, High []bound
	// Integer says of each of them whether it is rounded. It is nil if none is.
	Integer []bool
	// Choices is the number of options of each choice, and Starts the value that
	// the environment gets for its first.
	Choices, Starts []int
	// Masked says that each outcome has a mask.
	Masked bool
	// ResetHasMask is whether a reset gives a mask, or nil if there was no need to know.
	ResetHasMask *bool `json:"reset_has_mask"`
	// ActionNotes tell the user of a mask that is left out.
	ActionNotes []string `json:"action_notes"`
	TimeLimit   int      `json:"time_limit"`
	StepSeconds float64  `json:"step_seconds"`
	// Batch is nil unless the environment is a VectorEnv.
	Batch *BatchLayout
	// Game is nil unless the environment is an Atari game.
	Game *Game
}

// bound is a float32 by its bits, since JSON has no infinity.
type bound uint32

// Bounds returns Low and High as numbers.
func (d *Description) Bounds() (low, high []float32) {
	for i := range d.Low {
		low = append(low, math.Float32frombits(uint32(d.Low[i])))
		high = append(high, math.Float32frombits(uint32(d.High[i])))
	}
	return low, high
}

func parseDescription(data []byte) (d Description, err error) {
	if err := json.Unmarshal(data, &d); err != nil {
		return d, errGarbled
	}
	if len(d.Low) != len(d.High) || len(d.Choices) != len(d.Starts) || min(d.Size, slices.Min(d.Image[:])) < 0 {
		return d, errGarbled
	}
	if d.Batch != nil && (d.Batch.Lanes < 1 || d.Batch.Size < 0) {
		return d, errors.New("its num_envs must be 1 or more")
	}
	outputs := float64(len(d.Low))
	for _, options := range d.Choices {
		if options < 0 {
			return d, errGarbled
		}
		outputs += float64(options)
	}
	pixels := float64(d.Image[0]) * float64(d.Image[1]) * float64(d.Image[2])
	if size := max(float64(d.Size), pixels, outputs); size > largestSpace {
		return d, fmt.Errorf("one of its spaces flattens to %.0f values, and ppotui takes %d at most", size, largestSpace)
	}
	return d, nil
}

// Outcome is what a reset or a step gives.
type Outcome struct {
	Obs                   []float64
	Image                 []uint8
	Mask                  []bool
	Reward                float64
	Terminated, Truncated bool
	LifeLost              bool
}

func (d *Description) newOutcome() Outcome {
	o := Outcome{Obs: make([]float64, d.Size), Image: make([]uint8, d.Image[0]*d.Image[1]*d.Image[2])}
	if d.Masked {
		for _, options := range d.Choices {
			o.Mask = append(o.Mask, make([]bool, options)...)
		}
	}
	return o
}

func (o *Outcome) endsEpisode() bool { return o.Terminated || o.Truncated }

// parse takes an outcome from the start of data, if it is all there.
func (o *Outcome) parse(data []byte) (rest []byte, ok bool) {
	if len(data) < outcomeHeadSize+8*len(o.Obs)+len(o.Image)+len(o.Mask) {
		return nil, false
	}
	o.Reward = math.Float64frombits(le.Uint64(data))
	o.LifeLost = data[8] == lifeLost
	o.Terminated = data[8] != 0 && !o.LifeLost
	o.Truncated = data[9] != 0
	data = data[outcomeHeadSize:]
	for i := range o.Obs {
		o.Obs[i] = math.Float64frombits(le.Uint64(data))
		data = data[8:]
	}
	copy(o.Image, data)
	data = data[len(o.Image):]
	for i := range o.Mask {
		o.Mask[i] = data[i] != 0
	}
	return data[len(o.Mask):], true
}

func parseFrame(data []byte) (*image.RGBA, error) {
	if len(data) < 8 {
		return nil, errGarbled
	}
	height, width := uint64(le.Uint32(data)), uint64(le.Uint32(data[4:]))
	rgb := data[8:]
	if len(rgb)%3 != 0 || height*width != uint64(len(rgb)/3) {
		return nil, errGarbled
	}
	if len(rgb) == 0 {
		return nil, errors.New("render gave an empty frame")
	}
	frame := image.NewRGBA(image.Rect(0, 0, int(width), int(height)))
	for pixel := frame.Pix; len(pixel) > 0; pixel = pixel[4:] {
		pixel[0], pixel[1], pixel[2] = rgb[0], rgb[1], rgb[2]
		pixel[3] = 255
		rgb = rgb[3:]
	}
	return frame, nil
}
