//go:build e2e

package e2e

import (
	"bytes"
	"compress/gzip"
	endian "encoding/binary"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nlpodyssey/safetensors"

	_ "github.com/ppotui/ppotui/envs/builtin" // A checkpoint's settings name a task.
	"github.com/ppotui/ppotui/train/checkpoint"
)

// This file stores what the long tests train, and reads it back for the quick ones.

// storing reports whether `make e2e-fixtures` is running, and the test has passed so far.
func storing(t *testing.T) bool { return os.Getenv("PPOTUI_E2E_STORE") != "" && !t.Failed() }

func policyPath(env string) string {
	return filepath.Join(scripts, "testdata", env+".safetensors.gz")
}

// storedPolicy unpacks a task's stored policy, and returns the checkpoint's path.
func storedPolicy(t *testing.T, env string) string {
	t.Helper()
	unpacker, err := gzip.NewReader(bytes.NewReader(readFile(t, policyPath(env))))
	must(t, err)
	data, err := io.ReadAll(unpacker)
	must(t, err)
	path := filepath.Join(t.TempDir(), "policy.safetensors")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

// storePolicy stores as much of a checkpoint as it takes to act, in about a thirtieth of the room.
func storePolicy(t *testing.T, env, path string) {
	t.Helper()
	saved, err := checkpoint.Read(path)
	must(t, err)
	file, err := safetensors.Deserialize(readFile(t, path))
	must(t, err)

	// Without the times, the same training stores the same policy.
	saved.Time = time.Time{}
	saved.Trained = 0
	tape := saved.Saving()
	for _, tensor := range file.Tensors() {
		part, _, _ := strings.Cut(tensor.Name, ".")
		switch part {
		case "actor":
			weights, shape := valuesOf[float32](t, tensor.TensorView)
			if strings.HasSuffix(tensor.Name, ".weight") {
				quantize(weights)
			}
			checkpoint.Tensor(tape, tensor.Name, weights, shape...)
		case "critic": // It must be there, but has no part in acting.
			weights, shape := valuesOf[float32](t, tensor.TensorView)
			clear(weights)
			checkpoint.Tensor(tape, tensor.Name, weights, shape...)
		case "action_map":
			values, shape := valuesOf[float32](t, tensor.TensorView)
			checkpoint.Tensor(tape, tensor.Name, values, shape...)
		case "obs_norm":
			moments, shape := valuesOf[float64](t, tensor.TensorView)
			checkpoint.Tensor(tape, tensor.Name, moments, shape...)
		}
	}
	must(t, tape.Err())
	data, err := saved.Encode()
	must(t, err)

	var packed bytes.Buffer
	packer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	must(t, err)
	_, err = packer.Write(data)
	must(t, err)
	must(t, packer.Close())
	must(t, os.WriteFile(policyPath(env), packed.Bytes(), 0o666))
}

func valuesOf[T float32 | float64](t *testing.T, tensor safetensors.TensorView) (values []T, shape []int) {
	t.Helper()
	size := 1
	for _, n := range tensor.Shape() {
		shape = append(shape, int(n))
		size *= int(n)
	}
	values = make([]T, size)
	_, err := endian.Decode(tensor.Data(), endian.LittleEndian, values)
	must(t, err)
	return values, shape
}

// quantize rounds weights to a few dozen levels, so that they compress well. The levels are a power
// of two apart, and at most a quarter of the weights' root mean square.
func quantize(weights []float32) {
	squares := 0.0
	for _, w := range weights {
		squares += float64(w * w)
	}
	rootMeanSquare := math.Sqrt(squares / float64(len(weights)))
	spacing := math.Exp2(math.Floor(math.Log2(rootMeanSquare / 4)))
	for i, w := range weights {
		level := int(math.Round(float64(w) / spacing))
		weights[i] = float32(float64(level) * spacing)
	}
}

// expectSameSettings expects that two checkpoints come from the same settings, but for the runs' lengths.
func expectSameSettings(t *testing.T, storedPath, freshPath string) {
	t.Helper()
	stored, err := checkpoint.Read(storedPath)
	must(t, err)
	fresh, err := checkpoint.Read(freshPath)
	must(t, err)
	fresh.Timeline.Start.TotalTimesteps = stored.Timeline.Start.TotalTimesteps
	then := string(stored.Timeline.Start.YAML())
	for setting := range strings.Lines(string(fresh.Timeline.Start.YAML())) {
		if !strings.Contains("\n"+then, "\n"+setting) {
			t.Errorf("the stored policy was not trained with %q; run make e2e-fixtures", strings.TrimSpace(setting))
		}
	}
}
