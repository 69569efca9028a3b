package checkpoint

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
)

type state struct {
	weights []float32
	mean    float64
	count   int64
	blobs   [][]byte
}

func (s *state) list(tape *Tape) {
	Tensor(tape, "weights", s.weights, len(s.weights)/2, 2)
	Scalar(tape, "mean", &s.mean)
	Scalar(tape, "count", &s.count)
	Blobs(tape, "blobs", s.blobs)
}

func sample(tb testing.TB) (state, []byte) {
	tb.Helper()
	config := testenv.Config(tb, `exp-name="checksum":"`+blankChecksum)
	timeline, err := settings.NewTimeline(config, 0)
	testenv.Must(tb, err)
	_, err = timeline.Edit(64, settings.Assignment{Name: "gamma", Value: "0.5"})
	testenv.Must(tb, err)

	s := state{[]float32{1, -2, 3.5, 4}, 0.1, 1 << 40, [][]byte{{1, 2}, {}, {3}}}
	c := &Checkpoint{Info: Info{Step: 64 << 30, Update: 1 << 30, Reason: Requested}, Timeline: timeline}
	tape := c.Saving()
	s.list(tape)
	data, err := c.Encode()
	testenv.Must(tb, errors.Join(tape.Err(), err))
	return s, data
}

func TestACheckpointReadsBack(t *testing.T) {
	want, data := sample(t)
	c, err := Decode(data)
	testenv.Must(t, err)
	got := state{weights: make([]float32, 4), blobs: make([][]byte, 3)}
	tape := c.Loading()
	got.list(tape)
	if tape.Err() != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, tape.Err())
	}
	if c.Step != 64<<30 || c.Timeline.Now.Gamma != 0.5 || c.Timeline.Start.Gamma != 0.99 {
		t.Errorf("got %+v", c)
	}

	got.weights, tape = make([]float32, 6), c.Loading()
	got.list(tape)
	if tape.Err() == nil || !strings.Contains(tape.Err().Error(), "[2 2]") {
		t.Errorf("another shape gives %v", tape.Err())
	}
}

func TestEveryCutAndEveryFlippedBitIsNoticed(t *testing.T) {
	_, data := sample(t)
	for i := range data {
		if _, err := Decode(data[:i]); err == nil {
			t.Fatalf("the first %d bytes pass", i)
		}
		data[i] ^= 1 << (i % 8)
		if _, err := Decode(data); err == nil {
			t.Fatalf("a flip in byte %d passes", i)
		}
		data[i] ^= 1 << (i % 8)
	}
}

func TestANewerFormatSaysSo(t *testing.T) {
	_, data := sample(t)
	_, err := Decode(bytes.Replace(data, []byte(`"format_version":"1"`), []byte(`"format_version":"2"`), 1))
	if !errors.Is(err, ErrNewer) {
		t.Errorf("got %v", err)
	}
}

// FuzzDecode mends the checksum, so that the fuzzer reaches what lies behind it.
func FuzzDecode(f *testing.F) {
	_, data := sample(f)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		data = bytes.Clone(data)
		h, err := readHeader(bytes.NewReader(data), int64(len(data)))
		if err == nil && len(h.Metadata[checksumKey]) == len(blankChecksum) {
			at, sum := checksum(data, h.Metadata[checksumKey])
			copy(data[at:], sum)
		}
		c, err := Decode(data)
		if err != nil {
			return
		}
		(&state{weights: make([]float32, 4), blobs: make([][]byte, 3)}).list(c.Loading())
		if again, err := c.Encode(); err == nil {
			if _, err := Decode(again); err != nil {
				t.Errorf("it cannot be read once written again: %v", err)
			}
		}
	})
}
