package racing

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/ppotui/ppotui/envs/internal/racing/rosmap"
	"github.com/ppotui/ppotui/envs/internal/racing/track"
)

// course is all that the cars on one track share.
type course struct {
	*track.Track
	source source
	// starts are the centreline's poses in which the car touches no wall.
	starts []track.Pose
	walls  func() []track.Segment
}

// source is a map, or else the seed of a generated track.
type source struct {
	file rosmap.File
	// literal takes the map as it is written.
	literal bool
	seed    uint64
}

func (s source) build() (*track.Track, error) {
	if s.file == (rosmap.File{}) {
		return track.New(track.Generate(s.seed), carWidth)
	}
	m, err := s.file.Read()
	if err != nil {
		return nil, err
	}
	if s.literal {
		return track.New(m, carWidth)
	}
	return track.Find(m, carWidth)
}

// recent has the courses that were last asked for, the latest first. A run makes
// an environment for each car and each evaluation, and all need the same one.
var recent struct {
	sync.Mutex
	courses []*course
}

const coursesKept = 4

func mapCourse(path string, literal bool) (c *course, err error) {
	file, err := rosmap.Find(path)
	if err == nil {
		c, err = sharedCourse(source{file: file, literal: literal})
	}
	if err != nil {
		return nil, fmt.Errorf("map %q: %w", path, err)
	}
	return c, nil
}

// sharedCourse returns a source's course, which it builds unless it is a recent one.
func sharedCourse(s source) (*course, error) {
	recent.Lock()
	defer recent.Unlock()
	var c *course
	if i := slices.IndexFunc(recent.courses, func(c *course) bool { return c.source == s }); i >= 0 {
		c = recent.courses[i]
		recent.courses = slices.Delete(recent.courses, i, i+1)
	} else {
		built, err := newCourse(s)
		if err != nil {
			return nil, err
		}
		c = built
	}
	kept := min(len(recent.courses), coursesKept-1)
	recent.courses = slices.Insert(recent.courses[:kept], 0, c)
	return c, nil
}

func newCourse(s source) (*course, error) {
	t, err := s.build()
	if err != nil {
		return nil, err
	}
	touchesWall := func(p track.Pose) bool { return t.Touches(p, carLength, carWidth) }
	starts := slices.DeleteFunc(slices.Clone(t.Centreline), touchesWall)
	if len(starts) == 0 {
		return nil, errors.New("its loop is too tight for the car; check resolution")
	}
	return &course{Track: t, source: s, starts: starts, walls: sync.OnceValue(t.Outline)}, nil
}
