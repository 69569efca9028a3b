package history

import (
	"cmp"
	"math"
	"strings"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/tfevents"
	"github.com/ppotui/ppotui/logging/tfevents/pb"
)

// ImportCurves replaces the run's curves with those up to a step in a source
// for [tfevents.Curves].
func (r *Run) ImportCurves(source string, until int64) error {
	r.Curves, r.Clock = nil, Series{}
	im := importer{run: r}
	return tfevents.Curves(source, until, im.add)
}

// stableBaselinesTags gives Stable-Baselines3's tags the names that ours and
// CleanRL's have, so that their curves share charts.
var stableBaselinesTags = map[string]string{
	"rollout/ep_rew_mean":        protocol.TagReturn,
	"rollout/ep_len_mean":        protocol.TagLength,
	"rollout/success_rate":       "env/success_rate",
	"time/fps":                   protocol.TagSPS,
	"train/approx_kl":            protocol.TagKL,
	"train/clip_fraction":        protocol.TagClipFraction,
	"train/explained_variance":   protocol.TagExplainedVariance,
	"train/std":                  protocol.TagActionStd,
	"train/learning_rate":        "charts/learning_rate",
	"train/loss":                 "losses/loss",
	"train/policy_gradient_loss": "losses/policy_loss",
	"train/policy_loss":          "losses/policy_loss",
	"train/value_loss":           "losses/value_loss",
	"eval/mean_reward":           protocol.TagEvalReturn,
	"eval/mean_ep_length":        protocol.TagEvalLength,
	"eval/success_rate":          "eval/env/success_rate",
}

// translate returns another trainer's tag and value as we would have logged them.
func translate(tag string, value float64) (string, float64) {
	if tag == "train/entropy_loss" { // Stable-Baselines3 logs the entropy's negative.
		return protocol.TagEntropy, -value
	}
	return OurTag(tag), value
}

// OurTag returns our name for another trainer's tag that means the same, and otherwise the tag itself.
func OurTag(tag string) string { return cmp.Or(stableBaselinesTags[tag], tag) }

// importer turns TensorBoard's events into a run's curves.
type importer struct {
	run       *Run
	restarted bool
	// tooManyTags says that some were left out.
	tooManyTags bool
	// These are of the last point on the clock.
	step              int64
	seconds, wallTime float64
}

func (im *importer) add(event *pb.Event) {
	if tfevents.IsRestart(event) {
		im.restart(event.GetStep())
	}
	if im.wallTime == 0 {
		im.wallTime = event.GetWallTime()
	}

	sps := math.NaN()
	var hasScalar, fromOurTrainer bool
	for _, v := range event.GetSummary().GetValue() {
		tag := v.GetTag()
		value, ok := tfevents.Number(v)
		if !ok || strings.HasPrefix(tag, "_hparams_/") || strings.HasPrefix(tag, "hyper/") {
			continue
		}
		hasScalar = true
		switch tag {
		case protocol.TagSPS:
			sps = value
		case "charts/collection_time":
			fromOurTrainer = true
		}
		tag, value = translate(tag, value)
		added := im.run.Add(tag, event.GetStep(), value)
		im.tooManyTags = im.tooManyTags || !added
	}
	if !hasScalar || event.GetStep() <= im.step {
		return
	}

	// Our own runs' time is training time, as on their live screen. Other trainers' is wall time.
	elapsed := event.GetWallTime() - im.wallTime
	if fromOurTrainer {
		elapsed = float64(event.GetStep()-im.step) / sps
	}
	if elapsed > 0 && !math.IsInf(elapsed, 0) {
		im.seconds += elapsed
	}
	im.step = event.GetStep()
	im.wallTime = event.GetWallTime()
	im.run.Clock.Add(im.step, im.seconds)
}

// restart discards the points from a step on. As in TensorBoard, a run's first restart discards nothing.
func (im *importer) restart(step int64) {
	if im.restarted {
		im.run.Truncate(step - 1)
		im.step = min(im.step, step-1)
		im.seconds = im.run.Clock.Interpolate(float64(im.step))
	}
	im.restarted = true
}
