package model

import "github.com/ppotui/ppotui/model/device"

// Replica is a copy of a network's weights on a device. On a local device it shares
// the network's memory.
type Replica struct {
	net    *Network
	device device.Device
	params device.Mirror[float32]
	// transposed holds each weight matrix transposed, as the forward pass reads it. The
	// backward pass reads params.
	transposed []float32
}

// On returns a replica of the network on a device. Call [Replica.Upload] before using it.
func (n *Network) On(dev device.Device) *Replica {
	r := &Replica{net: n, device: dev, params: device.NewMirror(dev, n.Params)}
	if dev.Local() && n.host != nil {
		r.transposed = n.host.transposed
	} else {
		r.transposed = device.Make[float32](dev, n.Size)
	}
	return r
}

// Upload copies the network's parameters to the device.
func (r *Replica) Upload() {
	r.params.Upload()
	r.transpose(r.net.DenseLayers)
}

// transpose brings transposed up to date for some layers.
func (r *Replica) transpose(layers []Dense) {
	for i := range layers {
		layer := &layers[i]
		r.device.Transpose(layer.transposed(r.transposed), layer.weights(r.params.Device))
	}
}
