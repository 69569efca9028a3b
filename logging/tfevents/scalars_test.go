package tfevents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/logging/tfevents/pb"
)

func TestScalarsOfSeveralFilesAreOneCurve(t *testing.T) {
	whole := file(t, at(1), at(2), at(3), at(4))
	tensor := &pb.Value{Tag: "a", Tensor: &pb.Tensor{Dtype: pb.Tensor_FLOAT, FloatVal: []float32{1}}}
	for name, test := range map[string]struct {
		files       [][]byte
		want        []int64
		problems    int
		startedOver bool
	}{
		"shared and unordered steps": {files: [][]byte{file(t, at(2), at(2), at(1))}, want: []int64{1, 2, 2}},
		"a tensor":                   {files: [][]byte{file(t, Summary(time.Unix(1, 0), 5, tensor))}, want: []int64{5}},
		"resumed":                    {files: [][]byte{whole, file(t, at(3), at(6))}, want: []int64{1, 2, 3, 6}},
		"rolled back":                {files: [][]byte{whole, file(t, Restart(time.Unix(1, 0), 2))}, want: []int64{1}},
		"begun again":                {files: [][]byte{whole, file(t, at(1))}, want: []int64{1}, startedOver: true},
		"cut, and resumed": {
			files: [][]byte{whole[:len(whole)-3], {}, file(t, at(9))}, want: []int64{1, 2, 3, 9}, problems: 1,
		},
	} {
		dir := t.TempDir()
		for i, data := range test.files {
			testenv.Must(t, os.WriteFile(filepath.Join(dir, fmt.Sprint("events.out.tfevents.", i)), data, 0o666))
		}
		s := ReadScalars(dir, func(string) bool { return true })
		var got []int64
		for _, p := range s.Curves["a"] {
			got = append(got, p.Step)
		}
		if !slices.Equal(got, test.want) || len(s.Problems) != test.problems || s.StartedOver != test.startedOver {
			t.Errorf("%s: %+v", name, s)
		}
	}
}

func TestUnwantedScalarsAreOnlyListedAndAPipeIsNotOpened(t *testing.T) {
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "events.out.tfevents.1"), file(t, at(1)), 0o666))
	testenv.Must(t, syscall.Mkfifo(filepath.Join(dir, "events.out.tfevents.2"), 0o666))
	s := ReadScalars(dir, func(string) bool { return false })
	if points, listed := s.Curves["a"]; !listed || len(points) > 0 || len(s.Problems) != 1 {
		t.Errorf("%+v", s)
	}
}
