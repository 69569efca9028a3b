package model

import "github.com/ppotui/ppotui/model/device"

// Replica is a network's weights on a device. In local memory it is the network
// itself.
type Replica struct {
	net    *Network
	device device.Device
	params device.Mirror[float32]
	// transposed holds the weights as the forward pass reads them. Both
	// products of the backward pass read them as they are.
	transposed []float32
}

// On returns the network's replica on a device, which has yet to be uploaded.
func (n *Network) On(dev device.Device) *Replica {
	r := &Replica{net: n, device: dev, params: device.NewMirror(dev, n.Params)}
	if dev.Local() && n.host != nil {
		r.transposed = n.host.transposed
	} else {
		r.transposed = device.Make[float32](dev, n.Size)
	}
	return r
}

// Upload makes the replica follow the network's parameters.
func (r *Replica) Upload() {
	r.params.Upload()
	r.transpose(r.net.DenseLayers)
}

// download makes the network follow the replica.
func (r *Replica) download() {
	if !r.device.Local() {
		r.params.Download()
		r.net.Refresh()
	}
}

func (r *Replica) transpose(layers []Dense) {
	for i := range layers {
		layer := &layers[i]
		r.device.Transpose(layer.transposed(r.transposed), layer.weights(r.params.Device))
	}
}
