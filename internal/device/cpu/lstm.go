package cpu

import "github.com/ppotui/ppotui/internal/device"

func gates(row []float32) (i, f, g, o []float32) {
	n := len(row) / device.Gates
	return row[:n], row[n : 2*n], row[2*n : 3*n], row[3*n:]
}

// LSTM implements [device.Device]. The logistic function is (1 + tanh(x/2))/2.
func (d *Device) LSTM(c device.Cells, recurrent device.Matrix) {
	for row, continues := range c.Continues {
		i, f, g, o := gates(c.Gates.Row(row))
		ri, rf, rg, ro := gates(recurrent.Row(row))
		for j := range i {
			i[j], f[j], g[j], o[j] = (i[j]+ri[j])/2, (f[j]+rf[j])/2, g[j]+rg[j], (o[j]+ro[j])/2
		}
		d.tanh(c.Gates.Row(row), &rationalTanh)
		squashed, nextMemory := c.Squashed.Row(row), c.NextMemory.Row(row)
		for j, memory := range c.Memory.Row(row) {
			i[j], f[j], o[j] = (1+i[j])/2, (1+f[j])/2, (1+o[j])/2
			squashed[j] = f[j]*memory + i[j]*g[j]
			nextMemory[j] = continues * squashed[j]
		}
		d.tanh(squashed, &rationalTanh)
		output, nextHidden := c.Output.Row(row), c.NextHidden.Row(row)
		for j, s := range squashed {
			output[j] = o[j] * s
			nextHidden[j] = continues * output[j]
		}
	}
}

// LSTMBackward implements [device.Device].
func (*Device) LSTMBackward(c device.Cells, grads device.CellGrads) {
	for row, continues := range c.Continues {
		i, f, g, o := gates(c.Gates.Row(row))
		memory, squashed := c.Memory.Row(row), c.Squashed.Row(row)
		dNextHidden, dMemory := grads.NextHidden.Row(row), grads.NextMemory.Row(row)
		for j, dh := range grads.Output.Row(row) {
			var dc float32
			if !grads.Last {
				dh, dc = dh+continues*dNextHidden[j], continues*dMemory[j]
			}
			s := squashed[j]
			dc += dh * o[j] * (1 - s*s)
			dMemory[j] = dc * f[j]
			i[j], f[j], g[j], o[j] = dc*g[j]*i[j]*(1-i[j]), dc*memory[j]*f[j]*(1-f[j]), dc*i[j]*(1-g[j]*g[j]), dh*s*o[j]*(1-o[j])
		}
	}
}
