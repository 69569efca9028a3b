package tfevents

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/ppotui/ppotui/logging/tfevents/pb"
)

// Point is one value of a scalar.
type Point struct {
	Step  int64
	Value float64
}

// Scalars is the curves of one run, with every point that was logged.
type Scalars struct {
	// Curves has a key for each tag, and points in order of step for those that were wanted.
	Curves map[string][]Point
	// Problems name the files that could not be read to their ends.
	Problems []error
	// StartedOver says that a file replaced most of a curve without announcing a restart, as when
	// two runs have shared the directory.
	StartedOver bool
}

// ReadScalars reads a directory's event files as one run, whoever wrote them. A restart discards
// the points from its step on, and so does each tag's first point in a later file. Within a file,
// points may share a step, as episodes that end together do, or come out of order.
func ReadScalars(dir string, wanted func(tag string) bool) *Scalars {
	s := &Scalars{Curves: map[string][]Point{}}
	paths, err := Files(dir)
	if err != nil {
		s.Problems = append(s.Problems, err)
	}
	for _, path := range paths {
		if err := s.readFile(path, wanted); err != nil {
			s.Problems = append(s.Problems, err)
		}
	}
	for _, points := range s.Curves {
		slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.Step, b.Step) })
	}
	return s
}

func (s *Scalars) readFile(path string, wanted func(tag string) bool) error {
	stat, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !stat.Mode().IsRegular() { // Opening a pipe would wait for ever.
		return fmt.Errorf("event file %s: it is not a regular file", path)
	}
	keeps := map[string]bool{} // by the tags that this file has had
	_, err = ScanFile(path, 0, func(event *pb.Event) {
		step := event.GetStep()
		if IsRestart(event) {
			for tag := range s.Curves {
				s.discard(tag, step)
			}
		}
		for _, v := range event.GetSummary().GetValue() {
			value, isScalar := Number(v)
			if !isScalar {
				continue
			}
			tag := v.GetTag()
			if _, seen := keeps[tag]; !seen {
				keeps[tag] = wanted(tag)
				before := len(s.Curves[tag])
				s.discard(tag, step)
				s.StartedOver = s.StartedOver || before > 1 && 2*len(s.Curves[tag]) < before
			}
			if keeps[tag] {
				s.Curves[tag] = append(s.Curves[tag], Point{step, value})
			}
		}
	})
	return err
}

// discard removes a tag's points from a step on.
func (s *Scalars) discard(tag string, from int64) {
	s.Curves[tag] = slices.DeleteFunc(s.Curves[tag], func(p Point) bool { return p.Step >= from })
}
