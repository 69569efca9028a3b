package gym

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"image"
	"io"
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
//	outcome     f64 reward, u8 terminated, u8 truncated, body
//	body        f64 vector, u8 image, u8 mask
//	statistics  count, and for each: u8 size of name, name, f64 value
//
// terminated is 2 if the episode goes on but a life is lost.
//
// For a VectorEnv, reset gives an outcome for each lane that is wanted. A step has an entry for
// each of the first lanes. It gives their outcomes, the statistics of those that have ended, and
// then, unless that takes another step, the first outcome of each one's next episode.
//
// For a PettingZoo environment, an outcome has no body and no reward, and is terminated when the
// game is over. Each agent's follows it:
//
//	agent  f64 reward, u8 terminated, u8 truncated, u8 waiting, u8 has a body, and any body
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
	agentHeadSize   = 12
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
