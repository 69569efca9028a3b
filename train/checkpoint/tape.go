package checkpoint

import (
	"encoding/binary"
	"slices"

	"github.com/nlpodyssey/safetensors"

	"github.com/ppotui/ppotui/internal/usage"
)

// Tape copies values into a checkpoint or out of it. Each part of the trainer
// lists its state on a tape once, so saving and loading cannot drift apart.
type Tape struct {
	tensors map[string]safetensors.TensorView
	loading bool
	err     error
}

// Saving returns a tape that fills the checkpoint.
func (c *Checkpoint) Saving() *Tape {
	c.tensors = map[string]safetensors.TensorView{}
	return &Tape{tensors: c.tensors}
}

// Loading returns a tape that reads the checkpoint.
func (c *Checkpoint) Loading() *Tape {
	return &Tape{tensors: c.tensors, loading: true}
}

// Has reports whether the checkpoint holds a tensor.
func (c *Checkpoint) Has(name string) bool {
	_, ok := c.tensors[name]
	return ok
}

// IsLoading reports whether the tape reads a checkpoint.
func (t *Tape) IsLoading() bool { return t.loading }

// Lacks reports whether the tape loads from a checkpoint that has no such tensor.
func (t *Tape) Lacks(name string) bool {
	_, ok := t.tensors[name]
	return t.loading && !ok
}

// Err returns the first mismatch between the checkpoint and what was listed.
func (t *Tape) Err() error { return t.err }

// Element is a type that a tensor can hold.
type Element interface {
	float32 | float64 | int64 | uint8
}

func dtype[T Element]() safetensors.DType {
	switch any(*new(T)).(type) {
	case float32:
		return safetensors.F32
	case float64:
		return safetensors.F64
	case int64:
		return safetensors.I64
	}
	return safetensors.U8
}

// Tensor saves or loads values of a known shape.
func Tensor[T Element](t *Tape, name string, values []T, shape ...int) {
	if t.err != nil {
		return
	}
	dims := make([]uint64, len(shape))
	for i, n := range shape {
		dims[i] = uint64(n)
	}
	if !t.loading {
		var data []byte
		data, t.err = binary.Append(nil, binary.LittleEndian, values)
		if t.err == nil {
			t.tensors[name], t.err = safetensors.NewTensorView(dtype[T](), dims, data)
		}
		return
	}
	stored, ok := t.tensors[name]
	switch {
	case !ok:
		t.err = usage.Errorf("the checkpoint has no %s", name)
	case stored.DType() != dtype[T]() || !slices.Equal(stored.Shape(), dims):
		t.err = usage.Errorf("the checkpoint's %s has shape %v, but this environment needs %v", name, stored.Shape(), dims)
	default:
		_, t.err = binary.Decode(stored.Data(), binary.LittleEndian, values)
	}
}

// Scalar saves or loads one value.
func Scalar[T Element](t *Tape, name string, value *T) {
	values := []T{*value}
	Tensor(t, name, values, 1)
	*value = values[0]
}

// Blobs saves or loads a known number of byte strings of any lengths.
func Blobs(t *Tape, name string, blobs [][]byte) {
	lengths := make([]int64, len(blobs))
	for i, blob := range blobs {
		lengths[i] = int64(len(blob))
	}
	Tensor(t, name+"_lengths", lengths, len(lengths))
	if !t.loading {
		joined := slices.Concat(blobs...)
		Tensor(t, name, joined, len(joined))
		return
	}
	joined := t.tensors[name].Data()
	for i, n := range lengths {
		if t.err == nil && (n < 0 || n > int64(len(joined))) {
			t.err = usage.Errorf("the checkpoint's %s is too short", name)
		}
		if t.err != nil {
			return
		}
		blobs[i] = slices.Clone(joined[:n])
		joined = joined[n:]
	}
}
