package tfevents

import (
	"bytes"
	"encoding/binary"
	"image/gif"
	"math"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/tfevents/pb"
)

// Seconds returns a time as events hold it.
func Seconds(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }

// Version returns the event that begins a file.
func Version(now time.Time) *pb.Event {
	return &pb.Event{WallTime: Seconds(now), FileVersion: "brain.Event:2"}
}

// Restart returns the event that discards every point at or after step. The
// Python loader ignores a run's first; the Rust loader ignores them all, and
// lets each new point discard its tag's points at or after its own step.
func Restart(now time.Time, step int64) *pb.Event {
	return &pb.Event{WallTime: Seconds(now), Step: step, SessionLog: &pb.SessionLog{Status: pb.SessionLog_START}}
}

// IsRestart reports whether an event is one that [Restart] returns.
func IsRestart(event *pb.Event) bool {
	return event.GetSessionLog().GetStatus() == pb.SessionLog_START
}

// Summary returns an event that holds values.
func Summary(now time.Time, step int64, values ...*pb.Value) *pb.Event {
	return &pb.Event{WallTime: Seconds(now), Step: step, Summary: &pb.Summary{Value: values}}
}

// Scalar returns a point of a curve.
func Scalar(tag string, value float64) *pb.Value {
	return &pb.Value{Tag: tag, SimpleValue: new(float32(value))}
}

// Histogram returns a histogram, which must have buckets.
func Histogram(h *protocol.Histogram) *pb.Value {
	out := &pb.Histogram{Min: h.Min, Max: h.Max, Sum: h.Sum, SumSquares: h.SumSquares, Bucket: h.Counts}
	for i, count := range h.Counts {
		out.Num += count
		out.BucketLimit = append(out.BucketLimit, h.Min+(h.Max-h.Min)*float64(i+1)/float64(len(h.Counts)))
	}
	return &pb.Value{Tag: h.Tag, Histo: out}
}

// Video returns an animated GIF, which the Images page plays.
func Video(tag string, data []byte) (*pb.Value, error) {
	c, err := gif.DecodeConfig(bytes.NewReader(data))
	const rgb = 3
	image := &pb.Image{Height: int32(c.Height), Width: int32(c.Width), Colorspace: rgb, Encoded: data}
	return &pb.Value{Tag: tag, Image: image}, err
}

func plugin(name string, content []byte) *pb.Metadata {
	return &pb.Metadata{PluginData: &pb.Metadata_PluginData{PluginName: name, Content: content}}
}

// Text returns Markdown for the text page.
func Text(tag, markdown string) *pb.Value {
	tensor := &pb.Tensor{Dtype: pb.Tensor_STRING, StringVal: [][]byte{[]byte(markdown)}}
	return &pb.Value{Tag: tag, Metadata: plugin("text", nil), Tensor: tensor}
}

// HParams returns the start or the end of a run, for the HParams page.
func HParams(content *pb.HParams) (*pb.Value, error) {
	tag := "_hparams_/session_end_info"
	if content.GetSessionStartInfo() != nil {
		tag = "_hparams_/session_start_info"
	}
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(content)
	placeholder := &pb.Tensor{Dtype: pb.Tensor_FLOAT, FloatVal: []float32{0}}
	return &pb.Value{Tag: tag, Metadata: plugin("hparams", data), Tensor: placeholder}, err
}

// Number returns a value that is one number, as PyTorch or TensorFlow 2 writes it.
func Number(v *pb.Value) (float64, bool) {
	if v.SimpleValue != nil {
		return float64(v.GetSimpleValue()), true
	}
	if name := v.GetMetadata().GetPluginData().GetPluginName(); name != "" && name != "scalars" {
		return 0, false
	}
	t := v.GetTensor()
	switch {
	case len(t.GetFloatVal()) == 1:
		return float64(t.GetFloatVal()[0]), true
	case len(t.GetDoubleVal()) == 1:
		return t.GetDoubleVal()[0], true
	case t.GetDtype() == pb.Tensor_FLOAT && len(t.GetTensorContent()) == 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(t.GetTensorContent()))), true
	case t.GetDtype() == pb.Tensor_DOUBLE && len(t.GetTensorContent()) == 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(t.GetTensorContent())), true
	}
	return 0, false
}
