package ppo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/internal/video"
	"github.com/ppotui/ppotui/train/policy"
)

// largestVideo is the bytes at which a video is cut short. TensorBoard keeps ten
// of a run's in memory, and sends each whole.
const largestVideo = 8 << 20

var videoSize = image.Pt(480, 320)

// VideoStore is a [Store] that keeps videos too.
type VideoStore interface {
	// SaveVideo writes the GIF of a step, in place of any that it had.
	SaveVideo(step int64, gif []byte) (path string, err error)
}

// filming decides which evaluations have a video.
type filming struct {
	// evaluations counts those since the run started, resumed or rolled back. So
	// the first has a video, which drops any abandoned ones from TensorBoard.
	evaluations int
	// unfilmable says that a video has failed, and that no more are tried.
	unfilmable bool
}

// clip is the video of an evaluation.
type clip struct {
	mostSteps, steps int
	gif              bytes.Buffer
	err              error
}

// nextClip returns the empty clip of an evaluation of the present policy, or nil if it is to have none.
func (t *Trainer) nextClip() *clip {
	c := &t.timeline.Now
	due := t.evaluations%c.VideoInterval == 0 || t.Complete()
	t.evaluations++
	if !c.CaptureVideo || !due || t.unfilmable {
		return nil
	}
	return &clip{mostSteps: c.VideoMaxSteps}
}

func (c *clip) film(ctx context.Context, p *policy.Policy, o policy.EvalOptions) (err error) {
	defer policy.Recover(&err)
	filmer, err := p.NewFilmer(o, videoSize)
	if err != nil {
		return err
	}
	defer filmer.Close()
	out := video.NewGIF(&c.gif)
	c.steps, err = filmer.Film(ctx, out, func(steps int) bool { return steps == c.mostSteps || c.gif.Len() >= largestVideo })
	return cmp.Or(err, out.Close())
}

// keepClip saves an evaluation's video, if it has one, and tells the subscribers.
func (t *Trainer) keepClip(e *evaluation) {
	c := e.clip
	store, keepsVideos := t.Store.(VideoStore)
	if c == nil || !keepsVideos || t.unfilmable || errors.Is(c.err, context.Canceled) {
		return
	}
	if c.err != nil {
		t.unfilmable = true
		t.warn("training goes on without videos: " + traceback.Text(c.err))
		return
	}
	path, err := store.SaveVideo(e.state.Step, c.gif.Bytes())
	if err != nil {
		t.warn("could not save a video: " + err.Error())
		return
	}
	text := fmt.Sprintf("saved %s: %s steps", t.shortPath(path), format.Count(int64(c.steps)))
	if c.gif.Len() >= largestVideo {
		text += ", cut short at " + format.Bytes(largestVideo)
	}
	t.publishNote(&protocol.Note{Kind: protocol.NoteVideo, Step: e.state.Step, Trained: e.state.Trained, Path: path, Text: text})
}
