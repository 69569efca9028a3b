package rundir

import (
	"fmt"
	"os"
	"path/filepath"
)

// videosDir holds a GIF for some steps of a line: the run's, or a branch's.
const videosDir = "videos"

func videoPath(line string, step int64) string {
	return filepath.Join(line, videosDir, fmt.Sprintf("step-%d.gif", step))
}

// videoSteps returns the steps that a line has videos of. Other files are the user's.
func videoSteps(line string) (steps []int64) {
	files, _ := os.ReadDir(filepath.Join(line, videosDir)) // A directory that is not there holds none.
	for _, file := range files {
		var step int64
		_, err := fmt.Sscanf(file.Name(), "step-%d", &step)
		if err == nil && file.Name() == filepath.Base(videoPath(line, step)) {
			steps = append(steps, step)
		}
	}
	return steps
}

// SaveVideo writes the GIF of a step, in place of any that it had.
func (d *Dir) SaveVideo(step int64, gif []byte) (path string, err error) {
	err = d.write(func(run string) error {
		path = videoPath(run, step)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		return WriteFile(path, gif)
	})
	return path, err
}

// DropVideosAfter removes the videos of steps that the run is to take again.
func (d *Dir) DropVideosAfter(last int64) {
	for _, step := range videoSteps(d.Path()) {
		if step > last {
			_ = os.Remove(videoPath(d.Path(), step)) // One that stays does no harm to training.
		}
	}
}

// copyVideos gives a line another's videos, up to a step.
func copyVideos(from, to string, last int64) error {
	for _, step := range videoSteps(from) {
		if step > last {
			continue
		}
		if err := shareFile(videoPath(from, step), videoPath(to, step)); err != nil {
			return err
		}
	}
	return nil
}
