// Package rosmap reads the occupancy maps of ROS's map_server: a YAML file and
// the PNG or PGM image that it names.
package rosmap

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/ppotui/ppotui/internal/usage"
)

// MaxSide is the most pixels that an image may have along a side.
const MaxSide = 4096

// Map says which pixels are free.
type Map struct {
	Width, Height int
	// Free has the pixels that the thresholds call free, in rows from the bottom up.
	Free []bool
	// Unseen has those of them that are in the grey with which ROS's map savers
	// mark unknown space. It is nil if there are none.
	Unseen []bool
	// Resolution is a pixel's side in metres.
	Resolution float64
	Origin     Pose
}

// Pose places the image's lower left corner in the world, in metres and radians.
type Pose struct {
	X, Y, Yaw float64
}

// WorldZero returns where the world's (0, 0) is, in pixels from the lower left corner.
func (m *Map) WorldZero() (x, y float64) {
	sin, cos := math.Sincos(m.Origin.Yaw)
	return -(cos*m.Origin.X + sin*m.Origin.Y) / m.Resolution, (sin*m.Origin.X - cos*m.Origin.Y) / m.Resolution
}

// File is a map whose image has not been read yet. Equal Files give equal maps,
// as far as the image's size and time can tell.
type File struct {
	description
	size, modified int64
}

// Find reads a map's YAML file and finds its image.
func Find(path string) (File, error) {
	f, _, err := open(path)
	if err != nil {
		return File{}, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxYAML+1))
	if err != nil {
		return File{}, err
	}
	d, err := parseYAML(text)
	if err != nil {
		return File{}, err
	}
	if !filepath.IsAbs(d.image) {
		// Cleaning the path would take ".." the wrong way out of a linked directory.
		dir, _ := filepath.Split(path)
		d.image = dir + d.image
	}
	image, info, err := open(d.image)
	if err != nil {
		return File{}, d.imageError(err)
	}
	return File{description: d, size: info.Size(), modified: info.ModTime().UnixNano()}, image.Close()
}

// Image returns the path of the map's image.
func (f File) Image() string {
	return f.image
}

// Read decodes the image.
func (f File) Read() (*Map, error) {
	file, _, err := open(f.image)
	if err != nil {
		return nil, f.imageError(err)
	}
	defer file.Close()
	m, err := f.decode(file)
	if err != nil {
		return nil, f.imageError(err)
	}
	return m, nil
}

func (d description) imageError(err error) error {
	return fmt.Errorf("its image %q: %w", d.image, err)
}

// open refuses pipes and devices, which could block for ever. Its errors leave
// the path to the caller.
func open(path string) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, nil, usage.Cause(err)
	case info.IsDir():
		return nil, nil, errors.New("it is a directory")
	case !info.Mode().IsRegular():
		return nil, nil, errors.New("it is not a regular file")
	}
	f, err := os.Open(path)
	return f, info, usage.Cause(err)
}
