package video

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"io"
	"os/exec"
	"slices"
	"strings"
)

// mp4 is the [Encoder] that pipes frames to ffmpeg, which starts with the first.
type mp4 struct {
	program, path string
	ffmpeg        *exec.Cmd // nil unless it is running
	frames        io.WriteCloser
	stderr        bytes.Buffer
}

func (m *mp4) Add(frame *image.RGBA, seconds float64) error {
	if m.ffmpeg == nil {
		if err := m.start(frame.Rect.Size(), seconds); err != nil {
			return fmt.Errorf("starting ffmpeg: %w", err)
		}
	}
	if _, err := m.frames.Write(frame.Pix); err != nil {
		return cmp.Or(m.Close(), err) // What ffmpeg said tells more than a broken pipe.
	}
	return nil
}

func (m *mp4) start(size image.Point, seconds float64) error {
	input := []string{
		"-f", "rawvideo", "-pixel_format", "rgb0", "-video_size", fmt.Sprintf("%dx%d", size.X, size.Y),
		"-framerate", fmt.Sprint(1 / seconds), "-i", "pipe:",
	}
	// The codec is ffmpeg's choice, H.264 in most builds. Players want it in
	// yuv420p, which needs even sides, and browsers want the index first.
	output := []string{
		"-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p",
		"-movflags", "+faststart", "-f", "mp4", "file:" + m.path,
	}
	ffmpeg := exec.Command(m.program, slices.Concat([]string{"-loglevel", "error", "-y"}, input, output)...)
	ffmpeg.Stderr = &m.stderr
	frames, err := ffmpeg.StdinPipe()
	if err != nil {
		return err
	}
	if err := ffmpeg.Start(); err != nil {
		return err
	}
	m.ffmpeg = ffmpeg
	m.frames = frames
	return nil
}

func (m *mp4) Close() error {
	if m.ffmpeg == nil {
		return nil
	}
	_ = m.frames.Close() // If it is broken, Wait says why.
	err := m.ffmpeg.Wait()
	m.ffmpeg = nil
	if err != nil {
		said, _, _ := strings.Cut(strings.TrimSpace(m.stderr.String()), "\n")
		return fmt.Errorf("ffmpeg failed: %s", cmp.Or(said, err.Error()))
	}
	return nil
}
