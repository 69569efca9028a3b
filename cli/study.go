package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/cli/internal/tune"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
	"github.com/ppotui/ppotui/train/session"
	"github.com/ppotui/ppotui/tui"
)

// A study is a sweep or a tuning. This file starts one, and study_view.go shows it.

// studyOptions are the flags of every command that starts a study.
type studyOptions struct {
	Jobs   *integer `arg:"--jobs" placeholder:"N"`
	Detach bool     `arg:"--detach"`
	uiOption
	asciiOption
}

func (studyOptions) help() flagHelp {
	return flagHelp{
		"jobs":   "Runs that train at a time; by default one a core, each with one worker",
		"detach": "Train in the background with no screen, and print the directory",
	}
}

func (o *studyOptions) wantsScreen(a app) bool {
	return a.wantsScreen(&launchOptions{uiOption: o.uiOption, Detach: o.Detach})
}

func (o *studyOptions) check(a app) error {
	const mostJobs = 4096
	if o.wantsScreen(a) && !a.onTerminal() {
		return usage.Errorf("--ui tui needs a terminal (with ssh, add -t); use --ui plain or --detach")
	}
	return o.Jobs.checkCount("--jobs", mostJobs)
}

func (a app) printer(mode ui) supervisor.Printer {
	return supervisor.Printer{Out: a.stdout, JSON: mode == jsonUI}
}

const oneAtATimeWarning = "one run trains at a time, since one-instance is on; " +
	"if the environment allows several instances, start again with --no-one-instance"

// studyVariable marks a process that has been detached to train a study.
const studyVariable = "PPOTUI_DETACHED_STUDY"

// studyJob is a study to train, which its directory already holds.
type studyJob struct {
	Dir  string
	Jobs int
	// Deadline, unless it is zero, is when it is saved and stopped.
	Deadline time.Time
	// Secrets are its credentials, which not every file system can store.
	Secrets secret.Values
}

// lockedStudy is a study that this process alone may write.
type lockedStudy interface {
	Dir() string
	RenewSecrets(secret.Values) error
	Train(ctx context.Context, jobs int) error
	Close()
}

// trainHere trains a study in this process. show follows it until its context ends, and
// the study is stopped if it returns sooner.
func (j *studyJob) trainHere(s lockedStudy, show func(training context.Context) error) error {
	ctx, stop := stopOnSignals()
	defer stop()
	if !j.Deadline.IsZero() {
		defer time.AfterFunc(time.Until(j.Deadline), stop).Stop()
	}
	var trainErr error
	training, ended := context.WithCancel(context.Background())
	go func() {
		defer ended()
		trainErr = s.Train(ctx, j.Jobs)
	}()
	showErr := show(training)
	stop()
	<-training.Done()
	return cmp.Or(trainErr, showErr)
}

// detachStudy trains a study in a process that outlives this one, and shows it unless the options say otherwise.
func (a app) detachStudy(job studyJob, o *studyOptions) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	process, err := session.DetachAs(ctx, studyVariable, job, []string{studyCommand(job.Dir), job.Dir})
	stop()
	if err != nil {
		return err
	}
	process.Release()
	if !o.Detach {
		return a.viewStudy(job.Dir, tui.SweepOptions{Terminal: o.terminal(a)}, true)
	}
	if o.UI == jsonUI {
		return a.ctlStudy(job.Dir, statusAction)
	}
	fmt.Fprintf(a.stderr, "training in the background, as process %d\n\n%s\n", process.PID, detachedHints(job.Dir))
	_, err = fmt.Fprintln(a.stdout, format.Printable(job.Dir))
	return err
}

// studyCommand returns the command that trains the study in a directory.
func studyCommand(dir string) string {
	if rundir.IsTuning(dir) {
		return "tune"
	}
	return "sweep"
}

func isDetachedStudy() bool { return os.Getenv(studyVariable) != "" }

// serveStudy is the main function of a process that [app.detachStudy] has started.
func serveStudy() error {
	var job studyJob
	starter, err := session.ReceiveJob(studyVariable, &job)
	if err != nil {
		return err
	}
	s, err := lockStudy(job.Dir)
	if err != nil {
		return starter.Refuse(err)
	}
	defer s.Close()
	if err := s.RenewSecrets(job.Secrets); err != nil {
		return starter.Refuse(err)
	}
	removeEmptyLog := session.RedirectOutput(s.Dir, len(job.Secrets) > 0)
	err = job.trainHere(s, func(training context.Context) error {
		starter.Accept(s.Dir())
		<-training.Done()
		return nil
	})
	if err == nil { // An error is about to be printed in the log.
		removeEmptyLog()
	}
	return err
}

func lockStudy(dir string) (lockedStudy, error) {
	if rundir.IsTuning(dir) {
		return tune.Open(dir)
	}
	return sweep.Open(dir)
}

// sleep waits for a while, or reports that ctx has ended.
func sleep(ctx context.Context, d time.Duration) (ended bool) {
	select {
	case <-time.After(d):
		return false
	case <-ctx.Done():
		return true
	}
}
