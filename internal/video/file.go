package video

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/ppotui/ppotui/internal/usage"
)

// File is the [Encoder] of a video on disk. It grows under a temporary name, and
// replaces any file of its own name only when it is closed whole.
type File struct {
	path    string
	temp    *os.File
	encoder Encoder
}

// Create starts a GIF or an MP4, as the path's extension says. The caller must
// defer [File.Discard].
func Create(path string) (*File, error) {
	var ffmpeg string
	switch strings.ToLower(filepath.Ext(path)) {
	case ".gif":
	case ".mp4":
		var err error
		if ffmpeg, err = exec.LookPath("ffmpeg"); err != nil {
			return nil, usage.Errorf("%s needs ffmpeg, which is not on the PATH; install it, or name a .gif", path)
		}
	default:
		return nil, usage.Errorf("%s is not a video's name; end it in .gif or .mp4", path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if stat, err := os.Stat(path); err == nil && !stat.Mode().IsRegular() {
		return nil, usage.Errorf("%s exists and is not a file; choose another name for the video", path)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, usage.Errorf("creating %s: %w", path, usage.Cause(err))
	}

	// os.CreateTemp would keep the video from other users, whatever the umask.
	temp, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".tmp-video-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, usage.Errorf("creating %s: %w", path, usage.Cause(err))
	}
	if ffmpeg != "" {
		return &File{path, temp, &mp4{program: ffmpeg, path: temp.Name()}}, nil
	}
	return &File{path, temp, NewGIF(temp)}, nil
}

func (f *File) writing(err error) error {
	if err != nil {
		return fmt.Errorf("writing %s: %w", f.path, usage.Cause(err))
	}
	return nil
}

// Add implements [Encoder].
func (f *File) Add(frame *image.RGBA, seconds float64) error {
	return f.writing(f.encoder.Add(frame, seconds))
}

// Close implements [Encoder].
func (f *File) Close() error {
	err := cmp.Or(f.encoder.Close(), f.temp.Sync(), f.temp.Close())
	if err == nil {
		err = os.Rename(f.temp.Name(), f.path)
	}
	return f.writing(err)
}

// Discard removes whatever has not been closed whole.
func (f *File) Discard() {
	_, _, _ = f.encoder.Close(), f.temp.Close(), os.Remove(f.temp.Name()) // They all fail after Close.
}
