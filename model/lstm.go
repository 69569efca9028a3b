package model

import "github.com/ppotui/ppotui/model/device"

// LSTM is a recurrent layer (Hochreiter and Schmidhuber, 1997). Its gates take the sum of
// Input, applied to the layer's input, and Recurrent, applied to its previous output.
// [device.LSTMStep] has the equations.
type LSTM struct{ Input, Recurrent Dense }

// lstm is the [stage] that runs an [LSTM] on the pass's chunks. Rows are time-major, so
// the input's product is taken for all steps at once, and only the recurrent one is
// inside the loop over time.
type lstm struct {
	*pass
	input, recurrent dense
	// offset is the column of a state at which this layer's h begins. Its c follows.
	offset int

	gates, tanhCell device.Matrix
	// hidden and cell hold the h and c that each step starts from, and then those after the last step.
	hidden, cell device.Matrix
	// These hold one time step.
	recurrentSums, dHidden, dCell device.Matrix
}

func newLSTM(p *pass, index, rows, chunks int) *lstm {
	layer := &p.net.LSTMs[index]
	size := p.net.LSTMSize
	return &lstm{
		pass:          p,
		input:         dense{p, &layer.Input},
		recurrent:     dense{p, &layer.Recurrent},
		offset:        2 * size * index,
		gates:         p.matrix(rows, device.Gates*size),
		tanhCell:      p.matrix(rows, size),
		hidden:        p.matrix(rows+chunks, size),
		cell:          p.matrix(rows+chunks, size),
		recurrentSums: p.matrix(chunks, device.Gates*size),
		dHidden:       p.gradient(chunks, size),
		dCell:         p.gradient(chunks, size),
	}
}

// timeStep returns the operands of the step whose rows begin at start, without its Output.
func (l *lstm) timeStep(start int) device.LSTMStep {
	chunks := l.states.Rows
	end := start + chunks
	return device.LSTMStep{
		Gates:      l.gates.Slice(start, end),
		Cell:       l.cell.Slice(start, end),
		TanhCell:   l.tanhCell.Slice(start, end),
		NextHidden: l.hidden.Slice(end, end+chunks),
		NextCell:   l.cell.Slice(end, end+chunks),
		Continues:  l.continues[start:end],
	}
}

func (l *lstm) forward(y, x device.Matrix) {
	chunks, size := l.states.Rows, y.Cols
	l.device.CopyColumns(l.hidden.Slice(0, chunks), l.states, 0, l.offset, size)
	l.device.CopyColumns(l.cell.Slice(0, chunks), l.states, 0, l.offset+size, size)
	l.input.forward(l.gates.Slice(0, x.Rows), x)
	for start := 0; start < x.Rows; start += chunks {
		step := l.timeStep(start)
		sums := l.recurrentSums.Slice(0, chunks)
		step.Output = y.Slice(start, start+chunks)
		l.recurrent.forward(sums, l.hidden.Slice(start, start+chunks))
		l.device.LSTM(step, sums)
	}
}

// storeState copies the h and c after the last step to the pass's states.
func (l *lstm) storeState() {
	start := l.obs.Rows
	end := start + l.states.Rows
	size := l.hidden.Cols
	l.device.CopyColumns(l.states, l.hidden.Slice(start, end), l.offset, 0, size)
	l.device.CopyColumns(l.states, l.cell.Slice(start, end), l.offset+size, 0, size)
}

// backward is truncated backpropagation through time: the state that a chunk starts from is a constant.
func (l *lstm) backward(grads []float32, dx, dy, x device.Matrix, act device.Activation) {
	chunks := l.states.Rows
	carried := device.LSTMGrads{NextHidden: l.dHidden.Slice(0, chunks), NextCell: l.dCell.Slice(0, chunks), Last: true}
	for start := x.Rows - chunks; start >= 0; start -= chunks {
		step := l.timeStep(start)
		carried.Output = dy.Slice(start, start+chunks)
		l.device.LSTMBackward(step, carried)
		carried.Last = false
		if start > 0 {
			l.recurrent.inputGrad(carried.NextHidden, step.Gates, carried.NextHidden, device.Linear)
		}
	}
	dGates := l.gates.Slice(0, x.Rows)
	l.recurrent.backward(grads, device.Matrix{}, dGates, l.hidden.Slice(0, x.Rows), device.Linear)
	l.input.backward(grads, dx, dGates, x, act)
}
