package video

import (
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/ppotui/ppotui/internal/usage"
)

// File is the [Encoder] of a video on disk. It grows under a temporary name, and
// replaces any file of its own name only when it is closed whole.
type File struct {
	path    string
	temp    *renameio.PendingFile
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
		ffmpeg, err = exec.LookPath("ffmpeg")
		if err != nil {
			return nil, usage.Errorf("%s needs ffmpeg, which is not on the PATH; install it, or name a .gif", path)
		}
	default:
		return nil, usage.Errorf("%s is not a video's name; end it in .gif or .mp4", path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	stat, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, usage.Errorf("creating %s: %w", path, usage.Cause(err))
	}
	if err == nil && !stat.Mode().IsRegular() {
		return nil, usage.Errorf("%s exists and is not a file; choose another name for the video", path)
	}

	temp, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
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
	if err := f.encoder.Close(); err != nil {
		return f.writing(err)
	}
	return f.writing(f.temp.CloseAtomicallyReplace())
}

// Discard removes whatever has not been closed whole.
func (f *File) Discard() {
	_ = f.encoder.Close() // It only has to end, since its output is not wanted.
	_ = f.temp.Cleanup()
}
