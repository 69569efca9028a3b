// Package supervisor is what the processes of sweeps and tunings, together called studies, have in common.
//
// Such a process holds the lock of its directory, and keeps a record there of how it stands. Viewers only
// read files, so they work from any host, and none can slow a study.
package supervisor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/ppotui/ppotui/train/rundir"
)

const (
	// stopFile asks the process that holds its directory to save and stop.
	stopFile   = ".stop"
	pollPeriod = 100 * time.Millisecond
)

// Start tells viewers that this process trains in a directory: it sends a heartbeat and calls
// record each second, until end is called. The context that it returns also ends at a [Stop],
// or when the directory is moved or removed.
func Start(ctx context.Context, dir *rundir.Dir, record func()) (_ context.Context, end func()) {
	stopPath := filepath.Join(dir.Path(), stopFile)
	_ = os.Remove(stopPath) // It was meant for an earlier process, if it is there.
	dir.Beat(false)
	record()

	ctx, stop := context.WithCancel(ctx)
	ended := make(chan struct{})
	var upkeep sync.WaitGroup
	upkeep.Go(func() {
		polls, beats := time.Tick(pollPeriod), time.Tick(rundir.HeartbeatPeriod)
		for {
			select {
			case <-ended:
				return
			case <-polls:
				if os.Remove(stopPath) == nil {
					stop()
				}
			case <-beats:
				if dir.Verify() != nil {
					stop()
					return
				}
				dir.Beat(false)
				record()
			}
		}
	})
	return ctx, func() {
		stop()
		close(ended)
		upkeep.Wait()
	}
}

// IsLive reports whether a process holds a study, on this host or on another.
func IsLive(dir string) bool {
	if held, sure := rundir.Held(dir); sure {
		return held
	}
	address, err := rundir.ReadAddress(dir)
	return err == nil && time.Since(address.Heartbeat) < rundir.HeartbeatTimeout
}

// Process is the one that trains a study.
type Process struct {
	// PID is nil if there is none. Host is "" unless it is on another.
	PID  *int   `json:"pid"`
	Host string `json:"host,omitempty"`
}

// ProcessOf returns the process that trains the study in a directory.
func ProcessOf(dir string) Process {
	address, err := rundir.ReadAddress(dir)
	switch {
	case err != nil || !IsLive(dir):
		return Process{}
	case address.IsHere():
		return Process{PID: &address.PID}
	}
	return Process{PID: &address.PID, Host: address.Host}
}

// Stop asks a study to save its runs and stop, and waits until it has or ctx ends.
func Stop(ctx context.Context, dir string) error {
	const patience = 2 * time.Minute
	stopPath := filepath.Join(dir, stopFile)
	deadline := time.Now().Add(patience)
	for IsLive(dir) {
		// It asks each time, since a process that is just starting clears the request.
		if err := os.WriteFile(stopPath, nil, 0o666); err != nil {
			return fmt.Errorf("asking %s to stop: %w%s", dir, err, killAdvice(dir))
		}
		if ctx.Err() != nil {
			return fmt.Errorf("%s is still saving its runs, and will then stop", dir)
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%s has not stopped after %v%s", dir, patience, killAdvice(dir))
		}
		time.Sleep(pollPeriod)
	}
	_ = os.Remove(stopPath) // The process may have taken it.
	return nil
}

func killAdvice(dir string) string {
	address, err := rundir.ReadAddress(dir)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("; it is process %d on %s, and `kill` saves and stops it", address.PID, address.Host)
}
