package session

import (
	"context"
	"time"

	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/run"
)

// pollPeriod is how often a viewer reads the files of a run that trains on another host.
const pollPeriod = time.Second

// followOtherHost returns a run that trains on another host, and keeps a viewer's copy of
// it current. The caller holds mu.
func (c *Client) followOtherHost() (*history.Run, error) {
	observer := run.NewObserver(c.Dir())
	first, err := observer.Poll()
	if err != nil {
		return nil, err
	}
	if c.options.Watch && first.Done == nil {
		ctx, stop := context.WithCancel(context.Background())
		c.stopPolling = stop
		go c.poll(ctx, observer)
	}
	return first, nil
}

func (c *Client) poll(ctx context.Context, observer *run.Observer) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollPeriod):
		}
		now, err := observer.Poll()
		if err != nil {
			c.options.OnLost(err)
			return
		}
		ended := now.Done != nil
		c.options.OnChange(history.Delta{Reset: now}) // The viewer owns it from here.
		if ended {
			return
		}
	}
}
