package history

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/tfevents"
	"github.com/ppotui/ppotui/logging/tfevents/pb"
)

// stableBaselines gives Stable-Baselines3's tags the names that ours and
// CleanRL's have, so that their curves share charts.
var stableBaselines = map[string]string{
	"rollout/ep_rew_mean":        protocol.TagReturn,
	"rollout/ep_len_mean":        protocol.TagLength,
	"time/fps":                   protocol.TagSPS,
	"train/approx_kl":            protocol.TagKL,
	"train/clip_fraction":        protocol.TagClipFraction,
	"train/explained_variance":   protocol.TagExplainedVariance,
	"train/std":                  protocol.TagActionStd,
	"train/learning_rate":        "charts/learning_rate",
	"train/loss":                 "losses/loss",
	"train/policy_gradient_loss": "losses/policy_loss",
	"train/value_loss":           "losses/value_loss",
	"eval/mean_reward":           protocol.TagEvalReturn,
	"eval/mean_ep_length":        protocol.TagEvalLength,
}

// importer turns TensorBoard's events into a run's curves.
type importer struct {
	run       *Run
	restarted bool
	// tooManyTags says that some were left out.
	tooManyTags bool
	// These are of the last point on the clock.
	step          int64
	seconds, wall float64
}

func (im *importer) add(event *pb.Event) {
	step := event.GetStep()
	if tfevents.IsRestart(event) {
		if im.restarted { // TensorBoard ignores the first, and so do other writers' files.
			im.run.Truncate(step - 1)
			im.step = min(im.step, step-1)
			im.seconds = im.run.Clock.Interpolate(float64(im.step))
		}
		im.restarted = true
	}
	sps, ours, counted := math.NaN(), false, false
	for _, v := range event.GetSummary().GetValue() {
		tag := v.GetTag()
		value, ok := tfevents.Number(v)
		if !ok || strings.HasPrefix(tag, "_hparams_/") || strings.HasPrefix(tag, "hyper/") {
			continue
		}
		if tag == protocol.TagSPS {
			sps = value
		}
		ours, counted = ours || tag == "charts/collection_time", true
		im.tooManyTags = !im.run.Add(cmp.Or(stableBaselines[tag], tag), step, value) || im.tooManyTags
	}

	// Our own runs' time is training time, as on their live screen. Others' is the wall's.
	wall := event.GetWallTime()
	if im.wall == 0 {
		im.wall = wall
	}
	if elapsed := wall - im.wall; counted && step > im.step {
		if ours {
			elapsed = float64(step-im.step) / sps
		}
		if elapsed > 0 && !math.IsInf(elapsed, 0) {
			im.seconds += elapsed
		}
		im.step, im.wall = step, wall
		im.run.Clock.Add(step, im.seconds)
	}
}

// ImportCurves replaces the run's curves with those up to a step in a source
// for [tfevents.Curves].
func (r *Run) ImportCurves(source string, until int64) error {
	r.Curves, r.Clock = nil, Series{}
	im := importer{run: r}
	return tfevents.Curves(source, until, im.add)
}

// Tail follows the event files of one directory, whoever writes them.
type Tail struct {
	dir     string
	offsets map[string]int64
	importer
}

// NewTail returns a tail that has read nothing yet.
func NewTail(dir, name string) *Tail {
	return &Tail{dir: dir, offsets: map[string]int64{}, importer: importer{run: &Run{Name: name}}}
}

// Run returns a copy of what has been read.
func (t *Tail) Run() *Run { return t.run.Clone() }

// Poll reads what is new, and reports whether there was any. Problems name the
// files that could not be read to their ends.
func (t *Tail) Poll() (changed bool, problems []string) {
	paths, err := tfevents.Files(t.dir)
	if err != nil {
		problems = append(problems, err.Error())
	}
	for _, path := range paths {
		offset, err := tfevents.ScanFile(path, t.offsets[path], t.add)
		moved := offset != t.offsets[path]
		changed, t.offsets[path] = changed || moved, offset
		// A file that is being written often ends within a record, but does not stay so.
		if err != nil && (!moved || !errors.Is(err, tfevents.ErrCut)) {
			problems = append(problems, err.Error()+"; showing what comes before")
		}
	}
	if t.tooManyTags {
		problems = append(problems, fmt.Sprintf("%s has more than %d tags; showing the first", t.dir, mostTags))
	}
	return changed, problems
}
