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
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// largestVideo is the size in bytes at which a video is cut short. TensorBoard keeps ten
// of a run's in memory, and sends each whole.
const largestVideo = 8 << 20

var videoSize = image.Pt(480, 320)

// videoRecorder decides which evaluations have a video, and saves those.
type videoRecorder struct {
	store    Store
	reporter *reporter
	// evaluations counts those since the run started, resumed or rolled back. So
	// the first has a video, which drops any abandoned ones from TensorBoard.
	evaluations int
	// failed says that a video could not be made, and that no more are tried.
	failed bool
}

// clip is the video of an evaluation.
type clip struct {
	mostSteps, steps int
	gif              bytes.Buffer
	err              error
}

// nextClip returns an empty clip for the next evaluation, or nil if that is to have none.
func (r *videoRecorder) nextClip(a *algorithm) *clip {
	c := a.settings()
	due := r.evaluations%c.VideoInterval == 0 || a.complete()
	r.evaluations++
	if !c.CaptureVideo || !due || r.failed {
		return nil
	}
	return &clip{mostSteps: c.VideoMaxSteps}
}

func (c *clip) record(ctx context.Context, p *policy.Policy, o policy.EvalOptions) (err error) {
	defer policy.Recover(&err)
	filmer, err := p.NewFilmer(o, videoSize)
	if err != nil {
		return err
	}
	defer filmer.Close()
	out := video.NewGIF(&c.gif)
	isLongEnough := func(steps int) bool { return steps == c.mostSteps || c.gif.Len() >= largestVideo }
	c.steps, err = filmer.Film(ctx, out, isLongEnough)
	return cmp.Or(err, out.Close())
}

// save stores the clip of an evaluation, if it has one, and tells the subscribers.
func (r *videoRecorder) save(c *clip, evaluated *checkpoint.Info) {
	store, keepsVideos := r.store.(VideoStore)
	if c == nil || !keepsVideos || r.failed || errors.Is(c.err, context.Canceled) {
		return
	}
	if c.err != nil {
		r.failed = true
		r.reporter.warn("training goes on without videos: " + traceback.Text(c.err))
		return
	}
	path, err := store.SaveVideo(evaluated.Step, c.gif.Bytes())
	if err != nil {
		r.reporter.warn("could not save a video: " + err.Error())
		return
	}
	text := fmt.Sprintf("saved %s: %s steps", r.reporter.shortPath(path), format.Count(int64(c.steps)))
	if c.gif.Len() >= largestVideo {
		text += ", cut short at " + format.Bytes(largestVideo)
	}
	r.reporter.noteAt(evaluated, &protocol.Note{Kind: protocol.NoteVideo, Path: path, Text: text})
}
