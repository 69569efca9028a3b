package tune

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/settings"
)

// task is what the default space depends on.
type task struct {
	*settings.Config
	spec envs.Spec
}

func (t task) isContinuous() bool { return len(t.spec.Action.Low) > 0 }

func (t task) hasPictures() bool {
	return t.spec.Observation.Image != envs.ImageShape{} || len(t.spec.Observation.Grids()) > 0
}

func (t task) isFromScratch() bool { return t.InitFrom == "" }

func (t task) minibatchSize() int { return int(t.BatchSize()) / t.NumMinibatches }

// defaultAxis is a setting that is searched, if it applies to a task, over values in the form of --vary.
type defaultAxis struct {
	name    string
	applies bool
	values  string
}

// defaultSpace returns the axes around a task's baseline. Each includes the baseline's own value.
func defaultSpace(t task) []defaultAxis {
	const always = true
	usualEntropy := 0.01
	if t.isContinuous() { // Its entropy is a sum over the action's values, and has no upper bound.
		usualEntropy = 0.003
	}
	highestRate := 8 * t.LearningRate
	if t.Optimizer == settings.SOAP { // Its presets' rates are already several times Adam's.
		highestRate = 3 * t.LearningRate
	}
	return []defaultAxis{
		{settings.LearningRate, t.LearningRate > 0, logRange(t.LearningRate/5, min(highestRate, 1))},
		{"desired-kl", t.DesiredKL > 0, logRange(t.DesiredKL/3, 3*t.DesiredKL)},
		{numSteps, always, counts(t.NumSteps, min(t.NumSteps, 8), 0.25, 0.5, 1, longestRollout)},
		{settings.MinibatchSize, always, counts(t.minibatchSize(), min(t.minibatchSize(), 64), 0.25, 0.5, 1, 2, 4)},
		{"update-epochs", always, counts(t.UpdateEpochs, 1, 0.5, 0.75, 1, 1.5, 2)},
		{"gamma", always, discounts(t.Gamma, 5, 2, 1, 0.5, 0.2)},
		{"gae-lambda", always, discounts(t.GAELambda, 4, 2, 1, 0.4, 0.2)},
		{"clip-coef", always, numbers(t.ClipCoef, t.ClipCoef, 0.5, 1, 1.5)},
		{"ent-coef", always, numbers(t.EntCoef, max(t.EntCoef, usualEntropy), 0, 0.1, 0.3, 1, 3)},
		{"log-std-init", t.isContinuous() && t.isFromScratch(), uniformRange(t.LogStdInit-1, t.LogStdInit+1)},
		{"log-std-fall", t.isContinuous() && t.LogStdFall > 0, numbers(t.LogStdFall, t.LogStdFall, 0.5, 0.75, 1, 1.5, 2)},
		{"hidden", len(t.Hidden) > 0 && !t.hasPictures() && t.isFromScratch(), widths(t.Hidden)},
		{"seq-len", t.LSTMSize > 0 && t.SeqLen > 0, counts(t.SeqLen, min(t.SeqLen, 4), 0.5, 1, 2)},
		{settings.KLCoef, t.KLCoef > 0, logRange(t.KLCoef/10, 3*t.KLCoef)},
	}
}

const (
	numSteps = "num-steps"
	// longestRollout is the largest multiple of the baseline's num-steps that is tried.
	longestRollout = 2
)

// rounded drops the digits that arithmetic leaves at a number's end.
func rounded(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 10, 64), 64) // It was a number.
	return x
}

func logRange(low, high float64) string {
	return "log:" + literal.FormatFloat(rounded(low)) + ":" + literal.FormatFloat(rounded(high))
}

func uniformRange(low, high float64) string {
	return "uniform:" + literal.FormatFloat(rounded(low)) + ":" + literal.FormatFloat(rounded(high))
}

// list writes some values in order, with the baseline's in place of any that is all but the same.
func list(baseline float64, values []float64) string {
	values = slices.DeleteFunc(values, func(value float64) bool { return value == rounded(baseline) })
	var texts []string
	for _, value := range slices.Compact(slices.Sorted(slices.Values(append(values, baseline)))) {
		texts = append(texts, literal.FormatFloat(value))
	}
	return strings.Join(texts, ",")
}

// numbers lists multiples of a scale.
func numbers(baseline, scale float64, factors ...float64) string {
	var values []float64
	for _, factor := range factors {
		values = append(values, rounded(factor*scale))
	}
	return list(baseline, values)
}

// counts lists whole multiples of the baseline's value, from least up.
func counts(baseline, least int, factors ...float64) string {
	var values []float64
	for _, factor := range factors {
		if value := math.Round(factor * float64(baseline)); value >= float64(least) {
			values = append(values, value)
		}
	}
	return list(float64(baseline), values)
}

// discounts lists values whose distances from 1 are multiples of the baseline's, since that sets their horizon.
func discounts(baseline float64, factors ...float64) string {
	distance := 1 - baseline
	if distance == 0 {
		distance = 0.01
	}
	var values []float64
	for _, factor := range factors {
		values = append(values, max(rounded(1-factor*distance), 0))
	}
	return list(baseline, values)
}

// widths lists the baseline's layers, and those twice as wide or, if they are wide already, half as wide.
func widths(baseline []int) string {
	const wide = 256
	var own, other []string
	for _, width := range baseline {
		own = append(own, strconv.Itoa(width))
		if baseline[0] >= wide {
			other = append(other, strconv.Itoa((width+1)/2))
		} else {
			other = append(other, strconv.Itoa(2*width))
		}
	}
	return "[" + strings.Join(own, ",") + "],[" + strings.Join(other, ",") + "]"
}
