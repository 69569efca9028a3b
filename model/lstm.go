package model

import "github.com/ppotui/ppotui/model/device"

// lstm is an LSTM layer at work on the pass's chunks (Hochreiter and Schmidhuber,
// 1997). Rows go step by step, so only the product with the last output is left
// inside the loop over time.
type lstm struct {
	*pass
	input, recurrent dense
	// offset is where its h and c lie in a state.
	offset int

	gates, squashed device.Matrix
	// hidden and memory hold what each step starts from, and then what the last leaves.
	hidden, memory device.Matrix
	// These have room for one step.
	sums, dHidden, dMemory device.Matrix
}

func newLSTM(p *pass, index, rows, chunks int) *lstm {
	layer, size := &p.net.LSTMs[index], p.net.LSTMSize
	return &lstm{
		pass: p, input: dense{p.Replica, &layer.Input}, recurrent: dense{p.Replica, &layer.Recurrent}, offset: 2 * size * index,
		gates: p.matrix(rows, device.Gates*size), squashed: p.matrix(rows, size),
		hidden: p.matrix(rows+chunks, size), memory: p.matrix(rows+chunks, size),
		sums: p.matrix(chunks, device.Gates*size), dHidden: p.gradient(chunks, size), dMemory: p.gradient(chunks, size),
	}
}

// cells returns the step whose rows begin at start, without its output.
func (l *lstm) cells(start int) device.LSTMStep {
	end := start + l.states.Rows
	return device.LSTMStep{
		Gates: l.gates.Slice(start, end), Cell: l.memory.Slice(start, end), TanhCell: l.squashed.Slice(start, end),
		NextHidden: l.hidden.Slice(end, 2*end-start), NextCell: l.memory.Slice(end, 2*end-start), Continues: l.continues[start:end],
	}
}

func (l *lstm) forward(y, x device.Matrix) {
	chunks, size := l.states.Rows, y.Cols
	l.device.CopyColumns(l.hidden.Slice(0, chunks), l.states, 0, l.offset, size)
	l.device.CopyColumns(l.memory.Slice(0, chunks), l.states, 0, l.offset+size, size)
	l.input.forward(l.gates.Slice(0, x.Rows), x)
	for start := 0; start < x.Rows; start += chunks {
		cells, sums := l.cells(start), l.sums.Slice(0, chunks)
		cells.Output = y.Slice(start, start+chunks)
		l.recurrent.forward(sums, l.hidden.Slice(start, start+chunks))
		l.device.LSTM(cells, sums)
	}
}

// keepState puts what the last step left in the pass's states.
func (l *lstm) keepState() {
	start, end, size := l.obs.Rows, l.obs.Rows+l.states.Rows, l.hidden.Cols
	l.device.CopyColumns(l.states, l.hidden.Slice(start, end), l.offset, 0, size)
	l.device.CopyColumns(l.states, l.memory.Slice(start, end), l.offset+size, 0, size)
}

// backward stops at each chunk's start, whose stored state is a constant.
func (l *lstm) backward(grads []float32, dx, dy, x device.Matrix, act device.Activation) {
	chunks := l.states.Rows
	carried := device.LSTMGrads{NextHidden: l.dHidden.Slice(0, chunks), NextCell: l.dMemory.Slice(0, chunks), Last: true}
	for start := x.Rows - chunks; start >= 0; start -= chunks {
		cells := l.cells(start)
		carried.Output = dy.Slice(start, start+chunks)
		l.device.LSTMBackward(cells, carried)
		if carried.Last = false; start > 0 {
			l.recurrent.pullBack(carried.NextHidden, cells.Gates, carried.NextHidden, device.Linear)
		}
	}
	dGates := l.gates.Slice(0, x.Rows)
	l.recurrent.backward(grads, device.Matrix{}, dGates, l.hidden.Slice(0, x.Rows), device.Linear)
	l.input.backward(grads, dx, dGates, x, act)
}
