package model

import (
	"math"

	"github.com/ppotui/ppotui/model/device"
)

// Network holds the parameters of an actor and a critic. [Spec] describes their layers, and
// pass.go chains those. Many goroutines may read it at once, each through its own [Actor].
type Network struct {
	Spec
	Layout
	// Params is every parameter. Call Refresh after changing any.
	Params []float32

	host *Replica
	// constantCells holds the values that [Network.DisconnectInput] was given for elements of grids.
	constantCells map[int]float64
}

// NewNetwork returns a network whose parameters are all zero. host must be a local device.
func NewNetwork(spec Spec, host device.Device) *Network {
	layout := spec.Layout()
	n := &Network{Spec: spec, Layout: layout, Params: make([]float32, layout.Size)}
	n.host = n.On(host)
	return n
}

// Clone returns a copy that later training leaves alone.
func (n *Network) Clone() *Network {
	clone := NewNetwork(n.Spec, n.host.device)
	copy(clone.Params, n.Params)
	copy(clone.host.transposed, n.host.transposed)
	return clone
}

// Refresh makes changes to Params take effect on the host.
func (n *Network) Refresh() { n.host.transpose(n.DenseLayers) }

// MeanStd returns the mean standard deviation of the continuous actions, or NaN
// if there are none.
func (n *Network) MeanStd() float64 {
	sum := 0.0
	for _, logStd := range n.LogStd.Of(n.Params) {
		sum += math.Exp(float64(logStd))
	}
	return sum / float64(n.Continuous)
}
