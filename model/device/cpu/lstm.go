package cpu

import "github.com/ppotui/ppotui/model/device"

// An lstmKernel takes one row of a [device.LSTMStep].
type lstmKernel func(
	cell, gates, recurrent, tanhCell, output, nextHidden, nextCell []float32, continues float32, c *tanhCoefficients,
)

// An lstmBackwardKernel is its backward pass.
type lstmBackwardKernel func(cell, gates, tanhCell, dOutput, dNextHidden, dCell []float32, continues float32)

// LSTM implements [device.Device].
func (d *Device) LSTM(c device.LSTMStep, recurrent device.Matrix) {
	mustMatch(c.Cell, 1, c.TanhCell, c.Output, c.NextHidden, c.NextCell)
	mustMatch(c.Cell, device.Gates, c.Gates, recurrent)
	for i, continues := range c.Continues {
		d.lstm(c.Cell.Row(i), c.Gates.Row(i), recurrent.Row(i), c.TanhCell.Row(i), c.Output.Row(i),
			c.NextHidden.Row(i), c.NextCell.Row(i), continues, &rationalTanh)
	}
}

// LSTMBackward implements [device.Device].
func (d *Device) LSTMBackward(c device.LSTMStep, grads device.LSTMGrads) {
	mustMatch(c.Cell, 1, c.TanhCell, grads.Output, grads.NextHidden, grads.NextCell)
	mustMatch(c.Cell, device.Gates, c.Gates)
	if grads.Last {
		clear(grads.NextHidden.Data)
		clear(grads.NextCell.Data)
	}
	for i, continues := range c.Continues {
		d.lstmBackward(c.Cell.Row(i), c.Gates.Row(i), c.TanhCell.Row(i), grads.Output.Row(i),
			grads.NextHidden.Row(i), grads.NextCell.Row(i), continues)
	}
}

// mustMatch requires some matrices to have the cells' rows, and a multiple of their columns.
func mustMatch(cells device.Matrix, multiple int, matrices ...device.Matrix) {
	for i := range matrices {
		mustAgree(matrices[i].Rows == cells.Rows && matrices[i].Cols == multiple*cells.Cols)
	}
}

// splitGates returns the input, forget, candidate and output gates of a row.
func splitGates(row []float32) (i, f, g, o []float32) {
	n := len(row) / device.Gates
	return row[:n], row[n : 2*n], row[2*n : 3*n], row[3*n:]
}

// lstmGo takes the logistic function as (1 + tanh(x/2))/2.
func lstmGo(
	cell, gates, recurrent, tanhCell, output, nextHidden, nextCell []float32, continues float32, c *tanhCoefficients,
) {
	i, f, g, o := splitGates(gates)
	ri, rf, rg, ro := splitGates(recurrent)
	for j := range cell {
		i[j] = (i[j] + ri[j]) / 2
		f[j] = (f[j] + rf[j]) / 2
		g[j] += rg[j]
		o[j] = (o[j] + ro[j]) / 2
	}
	tanhGo(gates, c)
	for j := range cell {
		i[j], f[j], o[j] = (1+i[j])/2, (1+f[j])/2, (1+o[j])/2
		tanhCell[j] = f[j]*cell[j] + i[j]*g[j]
		nextCell[j] = continues * tanhCell[j]
	}
	tanhGo(tanhCell, c)
	for j, s := range tanhCell {
		output[j] = o[j] * s
		nextHidden[j] = continues * output[j]
	}
}

func lstmBackwardGo(cell, gates, tanhCell, dOutput, dNextHidden, dCell []float32, continues float32) {
	i, f, g, o := splitGates(gates)
	for j, s := range tanhCell {
		dh := dOutput[j] + continues*dNextHidden[j]
		dc := dh*o[j]*(1-s*s) + continues*dCell[j]
		dCell[j] = dc * f[j]
		di := dc * g[j] * i[j] * (1 - i[j])
		dg := dc * i[j] * (1 - g[j]*g[j])
		i[j], g[j] = di, dg
		f[j] = dc * cell[j] * f[j] * (1 - f[j])
		o[j] = dh * s * o[j] * (1 - o[j])
	}
}
