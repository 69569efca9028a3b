package cli

import (
	"errors"
	"io"
	"strings"

	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/mpi"
	"github.com/ppotui/ppotui/train/ppo"
)

// startRank is start for one of the processes of an MPI job.
func (a app) startRank(launch mpi.Launch, parseRequest requestParser) error {
	world, err := launch.Join(a.fail)
	switch {
	case errors.Is(err, mpi.ErrNoLibrary) && launch.MayBeAlone():
		// Any other ranks refuse to train, so no run is trained twice.
		a.warn("this process trains alone: " + err.Error())
		return a.startAlone(parseRequest)
	case err != nil:
		return err
	case world.Size() == 1:
		world.Leave()
		return a.startAlone(parseRequest)
	}
	defer world.Leave()
	return a.trainTogether(ranks.Join(world), parseRequest)
}

// trainTogether has rank 0 train the job, and the others follow. Only rank 0 prints,
// and only its exit status tells of a failure, so that an error appears once.
func (a app) trainTogether(group *ranks.Group, parseRequest requestParser) error {
	a.stdin = strings.NewReader("") // No rank has a terminal to itself.
	if group.Rank() != 0 {
		a.stdout, a.stderr = io.Discard, io.Discard
	}
	r, err := a.agreeOnRequest(group, parseRequest)
	switch {
	case group.Rank() == 0 && err == nil:
		defer ppo.Dismiss(group)
		return a.trainHere(r.options.UI, r.job, group)
	case group.Rank() == 0:
		return err
	case err == nil:
		ctx, stop := stopOnSignals()
		defer stop()
		ppo.Follow(ctx, group)
	}
	return nil
}

// agreeOnRequest parses this rank's command line. Every rank gets an error if any rank's is bad,
// or is not the same as rank 0's.
func (a app) agreeOnRequest(group *ranks.Group, parseRequest requestParser) (request, error) {
	r, err := parseRequest(a)
	needsBackground := r.options.UI == tuiUI || r.options.Detach || len(r.options.Compare) > 0
	if err == nil && needsBackground {
		err = usage.Errorf("ranks train in the foreground, so leave out --ui tui, --detach and --compare; " +
			"for the screen, run `ppotui attach` on rank 0's machine")
	}
	if err := group.Agree(err); err != nil {
		return r, err
	}
	return r, group.Agree(r.job.CheckSameAsRankZero(group))
}
