package cuda

import (
	"errors"

	"github.com/ppotui/ppotui/model/device"
)

// recording is an epoch as a CUDA graph.
type recording struct {
	key   device.GraphKey
	graph handle
}

// Replay implements [device.Device], with a CUDA graph. Nothing else may use the
// device meanwhile.
func (d *Device) Replay(key device.GraphKey, queue func()) {
	r, recorded := d.recordings[key.Params]
	if !recorded || key != r.key {
		if recorded {
			d.finish()
			d.onThread(func() { d.api.destroyGraph(r.graph) })
			delete(d.recordings, key.Params)
		}
		d.flush(false)
		before := d.flushes
		queue()
		if d.flushes != before {
			return // The epoch overflowed the queue, so it has been launched without a graph.
		}
		d.call(func() error { return d.capture(key) })
		d.queue = d.queue[:0]
	}
	d.enqueue(operation{kind: launchGraph, graph: d.recordings[key.Params].graph})
}

// capture records the queue as a graph, without running it.
func (d *Device) capture(key device.GraphKey) error {
	if err := d.api.beginCapture(); err != nil {
		return err
	}
	submitErr := d.submit()
	graph, err := d.api.endCapture()
	if graph != 0 {
		d.recordings[key.Params] = recording{key, graph}
	}
	return errors.Join(submitErr, err)
}
