package session

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/run"
)

// Job is a run to train: a new one, or one to resume.
type Job struct {
	// Config is a new run's settings.
	Config settings.Config
	// Resume, if not empty, is the run or the checkpoint to go on from, with Changes to its settings.
	Resume  string
	Changes settings.Layer
	// RunDir is where a new run or a fork goes.
	RunDir string

	// These are as in [run.Mode].
	Paused, OnDemand bool
	Deadline         time.Time
}

// Open prepares the job's run for training. The group is as for [run.New].
func (j *Job) Open(group *ranks.Group) (*run.Run, error) {
	if j.Resume != "" {
		return run.Resume(j.Resume, j.Changes, j.RunDir, group)
	}
	return run.New(j.Config, j.RunDir, group)
}

// Mode returns how the job's run begins and ends.
func (j *Job) Mode() run.Mode {
	return run.Mode{Paused: j.Paused, OnDemand: j.OnDemand, Deadline: j.Deadline}
}

// CheckSameAsRankZero refuses a job that differs from rank 0's. Every rank must call it.
func (j *Job) CheckSameAsRankZero(group *ranks.Group) error {
	own := j.lines()
	all := group.Gather([]byte(strings.Join(own, "\n")))
	rankZero := strings.Split(string(all[0]), "\n")
	if slices.Equal(own, rankZero) {
		return nil
	}
	return usage.Errorf("its settings differ from rank 0's (%s, against %s); give every rank the same command",
		firstExtraLine(own, rankZero), firstExtraLine(rankZero, own))
}

// lines describes all of a job that a user can vary.
func (j *Job) lines() []string {
	lines := []string{fmt.Sprintf("resume: %q", j.Resume), fmt.Sprintf("run-dir: %q", j.RunDir)}
	if j.Resume == "" {
		config := j.Config
		config.Python = "" // Each host finds its own.
		return append(lines, strings.Split(string(config.YAML()), "\n")...)
	}
	for _, a := range j.Changes.Values {
		lines = append(lines, fmt.Sprintf("%s: %q", a.Name, a.Value))
	}
	return lines
}

// firstExtraLine returns the first of some lines that the others lack.
func firstExtraLine(lines, others []string) string {
	for _, line := range lines {
		if line != "" && !slices.Contains(others, line) {
			return strings.TrimSpace(line)
		}
	}
	return "no such setting"
}
