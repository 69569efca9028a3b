package tfevents

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/logging/tfevents/pb"
)

func file(tb testing.TB, events ...*pb.Event) (data []byte) {
	tb.Helper()
	for _, event := range events {
		var err error
		data, err = AppendRecord(data, event)
		testenv.Must(tb, err)
	}
	return data
}

func at(step int64) *pb.Event { return Summary(time.Unix(1, 0), step, Scalar("a", 1)) }

func steps(data []byte) (all []int64, err error) {
	_, err = Scan(bytes.NewReader(data), 0, int64(len(data)), func(event *pb.Event) { all = append(all, event.GetStep()) })
	return all, err
}

func TestTheChecksumIsMaskedCRC32C(t *testing.T) {
	// RFC 3720 gives 0x8a9136aa for 32 zeros. Turned right by 15 bits that is 0x6d551522.
	if got, want := maskedChecksum(make([]byte, 32)), uint32((0x6d551522+0xa282ead8)%(1<<32)); got != want {
		t.Errorf("got %#x, want %#x", got, want)
	}
}

func TestADamagedFileIsReadUpToTheDamage(t *testing.T) {
	first := len(file(t, at(1)))
	data := file(t, at(1), at(2))
	for i := first; i < len(data); i++ {
		if got, err := steps(data[:i]); len(got) != 1 || errors.Is(err, ErrCut) != (i > first) {
			t.Errorf("cut at %d: got %v, %v", i, got, err)
		}
		data[i] ^= 0x10
		if got, err := steps(data); len(got) != 1 || !errors.Is(err, ErrCorrupt) {
			t.Errorf("flipped at %d: got %v, %v", i, got, err)
		}
		data[i] ^= 0x10
	}
}

func header(length uint64) []byte {
	b := binary.LittleEndian.AppendUint64(nil, length)
	return binary.LittleEndian.AppendUint32(b, maskedChecksum(b))
}

func TestAnAbsurdLengthIsNotAllocated(t *testing.T) {
	video := slices.Concat(header(largestRecord+1), make([]byte, largestRecord+1+checksumSize), file(t, at(7)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for length, want := range map[uint64]error{1 << 63: ErrCorrupt, 1 << 50: ErrCorrupt, 1 << 31: ErrCut} {
		if _, err := steps(append(header(length), 1, 2, 3)); !errors.Is(err, want) {
			t.Errorf("a length of %d gives %v", length, err)
		}
	}
	if got, err := steps(video); err != nil || !slices.Equal(got, []int64{7}) {
		t.Errorf("after a large record: got %v, %v", got, err)
	}
	runtime.ReadMemStats(&after)
	if grown := after.TotalAlloc - before.TotalAlloc; grown > 1<<20 {
		t.Errorf("%d bytes were allocated", grown)
	}
}

func TestANewFileSortsLastThoughTheClockWentBack(t *testing.T) {
	dir := t.TempDir()
	var made []string
	for _, seconds := range []int64{2e9, 2e9, 5} {
		path, err := NextPath(dir, time.Unix(seconds, 0))
		testenv.Must(t, errors.Join(err, os.WriteFile(path, nil, 0o600)))
		made = append(made, path)
	}
	if got, err := Files(dir); err != nil || !slices.Equal(got, made) {
		t.Errorf("got %v, want %v; %v", got, made, err)
	}
}

func TestCurvesLeaveOutWhatRestartsDiscard(t *testing.T) {
	dir := t.TempDir()
	now := time.Now()
	first := file(t, Restart(now, 0), at(1), Summary(now, 1, Text("t", "x")), at(2), at(3), at(4))
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "1.tfevents"), first[:len(first)-3], 0o600))
	second := file(t, Restart(now, 3), at(30), Restart(now, 20), at(21), at(99))
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "2.tfevents"), second, 0o600))
	var got []int64
	err := Curves(dir, 50, func(event *pb.Event) { got = append(got, event.GetStep()) })
	if err != nil || !slices.Equal(got, []int64{1, 2, 21}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestNumbersAsOthersWriteThem(t *testing.T) {
	for _, v := range []*pb.Value{
		Scalar("torch", 1.5),
		{
			Metadata: plugin("scalars", nil),
			Tensor:   &pb.Tensor{Dtype: pb.Tensor_FLOAT, TensorContent: []byte{0, 0, 0xc0, 0x3f}},
		},
		{Tensor: &pb.Tensor{Dtype: pb.Tensor_FLOAT, FloatVal: []float32{1.5}}},
		{Tensor: &pb.Tensor{Dtype: pb.Tensor_DOUBLE, DoubleVal: []float64{1.5}}},
	} {
		if got, ok := Number(v); !ok || got != 1.5 {
			t.Errorf("%v reads as %v", v, got)
		}
	}
	hparams, _ := HParams(new(pb.HParams))
	for _, v := range []*pb.Value{Text("t", "1"), hparams, Histogram(&protocol.Histogram{Counts: []float64{1}})} {
		if _, ok := Number(v); ok {
			t.Errorf("%v reads as a number", v)
		}
	}
}

// FuzzScan reads its input as a file, and as the data of one well-framed record.
func FuzzScan(f *testing.F) {
	whole := file(f, at(1))
	f.Add(file(f, Version(time.Unix(1, 0)), at(1), Restart(time.Unix(1, 0), 1)))
	f.Add(whole[headerSize : len(whole)-checksumSize])
	f.Add(header(1 << 35))
	f.Fuzz(func(t *testing.T, data []byte) {
		framed := binary.LittleEndian.AppendUint32(append(header(uint64(len(data))), data...), maskedChecksum(data))
		for _, data := range [][]byte{data, framed} {
			size := int64(len(data))
			offset, err := Scan(bytes.NewReader(data), 0, size, func(event *pb.Event) {
				for _, v := range event.GetSummary().GetValue() {
					Number(v)
				}
			})
			if offset > size || (err == nil) != (offset == size) {
				t.Errorf("stopped at %d of %d with %v", offset, size, err)
			}
		}
	})
}
