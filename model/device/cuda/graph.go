package cuda

import (
	"cmp"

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
	if d.profiled != nil {
		queue()
		return
	}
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
		d.recordings[key.Params] = recording{key, d.record()}
	}
	d.enqueue(operation{kind: launchGraph, graph: d.recordings[key.Params].graph})
}

// record turns the queue into a graph, without running it. After a failure the graph may be 0.
func (d *Device) record() (graph handle) {
	d.call(func() error {
		err := d.api.beginCapture()
		if err != nil {
			return err
		}
		submitErr := d.submit()
		graph, err = d.api.endCapture()
		return cmp.Or(submitErr, err)
	})
	d.queue = d.queue[:0]
	return graph
}
