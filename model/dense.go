package model

import "github.com/ppotui/ppotui/model/device"

// Dense is the layer y = Activation(x·Weightᵀ + Bias), in PyTorch's layout.
type Dense struct {
	In, Out      int
	Weight, Bias Tensor
	Activation   device.Activation
	// gain scales the orthogonal matrix that the weights start as.
	gain float64
}

// weights returns the layer's Out × In matrix, from a vector laid out like the parameters.
func (d *Dense) weights(flat []float32) device.Matrix {
	return device.Matrix{Rows: d.Out, Cols: d.In, Data: flat[d.Weight.Offset:][:d.In*d.Out]}
}

// transposed returns the same part of a vector as an In × Out matrix.
func (d *Dense) transposed(flat []float32) device.Matrix {
	return device.Matrix{Rows: d.In, Cols: d.Out, Data: flat[d.Weight.Offset:][:d.In*d.Out]}
}

// dense is the [stage] that runs a [Dense] in a pass.
type dense struct {
	*pass
	*Dense
}

func (d dense) forward(y, x device.Matrix) {
	w := d.transposed(d.Replica.transposed)
	bias := d.Bias.Of(d.params.Device)
	if d.training {
		d.device.DenseForward(y, x, w, bias, d.Activation)
	} else {
		d.device.Dense(y, x, w, bias, d.Activation)
	}
}

func (d dense) backward(grads []float32, dx, dy, x device.Matrix, act device.Activation) {
	d.device.AddDenseGrads(d.weights(grads), d.Bias.Of(grads), dy, x)
	if dx.Rows > 0 {
		d.inputGrad(dx, dy, x, act)
	}
}

// inputGrad is the part of backward that sets dx.
func (d dense) inputGrad(dx, dy, x device.Matrix, act device.Activation) {
	d.device.DenseBackward(dx, dy, d.weights(d.params.Device), x, act)
}
