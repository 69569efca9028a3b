package session

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"path/filepath"

	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/internal/video"
	"github.com/ppotui/ppotui/train/policy"
)

// videoSize bounds the frames of an evaluation's video, in pixels.
var videoSize = image.Pt(720, 480)

// EvalOptions returns the options that the run's own evaluations use.
func (p *SavedPolicy) EvalOptions() policy.EvalOptions {
	return policy.EvalOptions{Episodes: p.Config.NumEvalRuns, Seed: p.Config.EvalSeed, Limit: p.evalLimit}
}

// EvalFiles are the paths that an evaluation writes. Either may be "" for none.
type EvalFiles struct {
	// Record gets every step as a line of JSON, and Video the episodes as a GIF or an MP4.
	Record, Video string
}

// EvaluateTo evaluates the policy, and writes some files of its episodes.
func (p *SavedPolicy) EvaluateTo(ctx context.Context, o policy.EvalOptions, to EvalFiles) (policy.Evaluation, error) {
	if to.Video == "" {
		return p.record(ctx, o, to.Record)
	}

	// Whatever would prevent the video is found before an episode is played or the recording is touched.
	var none policy.Evaluation
	if filepath.Clean(to.Record) == filepath.Clean(to.Video) {
		return none, usage.Errorf("--record and --video both name %s; give each its own file", to.Video)
	}
	file, err := video.Create(to.Video)
	if err != nil {
		return none, fmt.Errorf("--video: %w", err)
	}
	defer file.Discard()
	if p.Config.OneInstance {
		instance, err := p.NewInstance()
		if err != nil {
			return none, err
		}
		defer instance.Close()
		p.Borrowed = instance.Env
		defer func() { p.Borrowed = nil }()
	}
	filmer, err := p.NewFilmer(o, videoSize)
	if err != nil {
		return none, fmt.Errorf("--video: %w", err)
	}
	defer filmer.Close()

	result, err := p.record(ctx, o, to.Record)
	if err != nil {
		return none, err
	}
	if _, err := filmer.Film(ctx, file, nil); err != nil {
		return none, err
	}
	return result, file.Close()
}

// record evaluates the policy, and writes its steps to a path unless that is "".
func (p *SavedPolicy) record(ctx context.Context, o policy.EvalOptions, path string) (policy.Evaluation, error) {
	if path == "" {
		return p.Evaluate(ctx, o)
	}
	recorder, err := policy.NewRecorder(path)
	if err != nil {
		return policy.Evaluation{}, err
	}
	o.Step = recorder.Step
	result, err := p.Evaluate(ctx, o)
	closeErr := recorder.Close()
	return result, cmp.Or(err, closeErr)
}
