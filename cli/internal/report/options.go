package report

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/ppotui/ppotui/internal/literal"
)

// Options says what a report is about.
type Options struct {
	// Sources are directories to find runs in, each as DIR or NAME=DIR.
	Sources []string
	// Metrics is by default the return alone.
	Metrics []Metric
	// Score is by default the final evaluation if every run has one.
	Score Score
	// Task, if not nil, matches the part of a run's path or environment that names its task.
	Task *regexp.Regexp
	// References are levels of the first metric.
	References []Reference
}

// Score is the number that stands for a run.
type Score string

const (
	// Evaluation is the final policy's evaluation.
	Evaluation Score = "evaluation"
	// Training is the mean of the curve over its last tenth.
	Training Score = "training"
)

// Reference is a figure from elsewhere, such as a published return.
type Reference struct {
	name string
	// task is "" for every task.
	task  string
	value float64
}

// UnmarshalText reads NAME@TASK=VALUE or NAME=VALUE.
func (r *Reference) UnmarshalText(text []byte) error {
	at := strings.LastIndexByte(string(text), '=')
	name, task, _ := strings.Cut(string(text[:max(at, 0)]), "@")
	if clean(name) == "" {
		return errors.New("write NAME@TASK=VALUE, as in SAC@Hopper-v5=3542, or NAME=VALUE for every task")
	}
	value, err := literal.Float(string(text[at+1:]))
	if err != nil {
		return err
	}
	if !isUsable(value) {
		return fmt.Errorf("%g is too large to draw", value)
	}
	*r = Reference{name: clean(name), task: clean(task), value: value}
	return checkName(r.name)
}

func checkName(name string) error {
	const longest = 200
	if len([]rune(name)) > longest {
		return fmt.Errorf("%s is too long for a name; keep to %d characters", literal.Quote(name), longest)
	}
	return nil
}

// isUsable reports whether a value is a number, and small enough that sums of such stay finite.
func isUsable(value float64) bool { return math.Abs(value) <= math.MaxFloat32 }
