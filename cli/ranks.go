package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/mpi"
	"github.com/ppotui/ppotui/train/ppo"
)

// startRank is start for one of the processes of an MPI job.
func (a app) startRank(launch mpi.Launch, read jobReader) error {
	world, err := launch.Join(a.fail)
	switch {
	case errors.Is(err, mpi.ErrNoLibrary) && launch.MayBeAlone():
		// Any other ranks refuse to train, so no run is trained twice.
		a.warn("this process trains alone: " + err.Error())
		return a.startAlone(read)
	case err != nil:
		return err
	case world.Size() == 1:
		world.Leave()
		return a.startAlone(read)
	}
	defer world.Leave()
	return a.trainTogether(ranks.Join(world), read)
}

// trainTogether has rank 0 train the job, and the others follow. Only rank 0 prints,
// and only its exit status tells of a failure, so that an error appears once.
func (a app) trainTogether(group *ranks.Group, read jobReader) error {
	if a.stdin = strings.NewReader(""); group.Rank() != 0 { // No rank has a terminal to itself.
		a.stdout, a.stderr = io.Discard, io.Discard
	}
	var o launchOptions
	j, err := read(a, &o)
	if j.Paused = o.Paused; err == nil && (o.UI == tuiUI || o.Detach || len(o.Compare) > 0) {
		err = usage.Errorf("ranks train in the foreground, so leave out --ui tui, --detach and --compare; " +
			"for the screen, run `ppotui attach` on rank 0's machine")
	}
	if err = group.Agree(err); err == nil {
		err = group.Agree(compareJobs(group, &j))
	}

	switch {
	case group.Rank() == 0 && err == nil:
		defer ppo.Dismiss(group)
		return a.trainHere(o.UI, j, group)
	case group.Rank() == 0:
		return err
	case err == nil:
		ctx, stop := stopOnSignals()
		defer stop()
		ppo.Follow(ctx, group)
	}
	return nil
}

// compareJobs refuses a job that is not rank 0's.
func compareJobs(group *ranks.Group, j *job) error {
	own := j.lines()
	leader := strings.Split(string(group.Gather([]byte(strings.Join(own, "\n")))[0]), "\n")
	if slices.Equal(own, leader) {
		return nil
	}
	firstExtra := func(lines, others []string) string {
		extra := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
		return strings.TrimSpace(cmp.Or(append(extra, "no such setting")...))
	}
	return usage.Errorf("its settings differ from rank 0's (%s, against %s); give every rank the same command",
		firstExtra(own, leader), firstExtra(leader, own))
}

// lines describes all of a job that a user can vary.
func (j *job) lines() []string {
	lines := []string{fmt.Sprintf("resume: %q", j.Resume), fmt.Sprintf("run-dir: %q", j.RunDir)}
	if j.Resume == "" {
		return append(lines, strings.Split(string(j.Config.YAML()), "\n")...)
	}
	for _, a := range j.Changes.Values {
		lines = append(lines, fmt.Sprintf("%s: %q", a.Name, a.Value))
	}
	return lines
}
