package cuda

import (
	"cmp"
	"errors"
	"math"

	"github.com/ppotui/ppotui/model/device"
)

// These match the constants of the kernels.
const (
	threads       = 256
	transposeSide = 32
	lossTerms     = 9
	stepSize      = 40
	maxArgs       = 22
)

// partsSize is the bytes of scratch memory for partial sums. A block of the largest tile has one more
// for each of its rows, for a bias.
const partsSize = 4 * mostSplitBlocks * 128 * (128 + 1)

// kernel is the name of a function in the PTX.
type kernel string

// The kernels, but for those of the tiles.
const (
	finishParts           kernel = "finishParts"
	finishSums            kernel = "finishSums"
	addParts              kernel = "addParts"
	sumRows               kernel = "sumRows"
	add                   kernel = "add"
	transpose             kernel = "transpose"
	gather                kernel = "gather"
	gatherColumns         kernel = "gatherColumns"
	copyColumns           kernel = "copyColumns"
	gatherImages          kernel = "gatherImages"
	gatherCenteredImages  kernel = "gatherCenteredImages"
	unfold                kernel = "unfold"
	fold                  kernel = "fold"
	lstm                  kernel = "lstm"
	lstmBackward          kernel = "lstmBackward"
	standardizeAdvantages kernel = "standardizeAdvantages"
	loss                  kernel = "loss"
	addLossParts          kernel = "addLossParts"
	squareParts           kernel = "squareParts"
	planStep              kernel = "planStep"
	adamW                 kernel = "adamW"
)

func allKernels() []kernel {
	all := []kernel{
		finishParts, finishSums, addParts, sumRows, add, transpose, gather, gatherColumns, copyColumns,
		gatherImages, gatherCenteredImages, unfold, fold, lstm, lstmBackward,
		standardizeAdvantages, loss, addLossParts, squareParts, planStep, adamW,
	}
	for _, t := range tiles {
		all = append(all, t.multiply, t.addTransposed)
	}
	return all
}

// ptr and num convert a kernel's arguments, each of which is eight bytes.
func ptr[T any](values []T) uint64 { return uint64(addressOf(values)) }
func num(n int) uint64             { return uint64(n) }

func activation(act device.Activation) uint64 {
	switch act {
	case device.Tanh:
		return 1
	case device.ReLU:
		return 2
	case device.ELU:
		return 3
	default:
		return 0
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// each returns a grid with a thread for each of n elements.
func each(n int) [3]int { return [3]int{ceilDiv(n, threads), 1, 1} }

// eachInImages returns a grid with a thread for each of n elements of every image.
func eachInImages(images, n int) [3]int { return [3]int{images, ceilDiv(n, threads), 1} }

func (d *Device) launch(k kernel, blocks [3]int, args ...uint64) {
	op := operation{kernel: k, blocks: blocks, arity: len(args)}
	copy(op.args[:len(args)], args)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.enqueue(op)
}

// needParts fails the device if some bytes of partial sums do not fit.
func (d *Device) needParts(size int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if size > partsSize {
		d.err = cmp.Or(d.err, errors.New("the action has too many values for the CUDA kernels"))
	}
}

// Transpose implements [device.Device].
func (d *Device) Transpose(dst, src device.Matrix) {
	blocks := [3]int{ceilDiv(src.Rows, transposeSide), ceilDiv(src.Cols, transposeSide), 1}
	d.launch(transpose, blocks, ptr(dst.Data), ptr(src.Data), num(src.Rows), num(src.Cols))
}

// Gather implements [device.Device].
func (d *Device) Gather(dst, src device.Matrix, rows []int32) {
	d.launch(gather, each(len(rows)*src.Cols), ptr(dst.Data), ptr(src.Data), ptr(rows), num(len(rows)), num(src.Cols))
}

// GatherColumns implements [device.Device].
func (d *Device) GatherColumns(dst, src device.Matrix, shift []float32, rows, columns []int32) {
	d.launch(gatherColumns, each(len(rows)*len(columns)),
		ptr(dst.Data), ptr(src.Data), ptr(shift), ptr(rows), ptr(columns),
		num(len(rows)), num(len(columns)), num(src.Cols))
}

// CopyColumns implements [device.Device].
func (d *Device) CopyColumns(dst, src device.Matrix, to, from, count int) {
	d.launch(copyColumns, each(dst.Rows*count),
		ptr(dst.Data[to:]), ptr(src.Data[from:]),
		num(dst.Rows), num(count), num(dst.Cols), num(src.Cols))
}

// Add implements [device.Device].
func (d *Device) Add(sum, x []float32) {
	d.launch(add, each(len(sum)), ptr(sum), ptr(x), num(len(sum)))
}

// GatherImages implements [device.Device].
func (d *Device) GatherImages(dst device.Matrix, src device.Images, rows []int32) {
	const perThread = 8
	d.launch(gatherImages, eachInImages(len(rows), ceilDiv(src.Cols, perThread)),
		ptr(dst.Data), ptr(src.Data), ptr(rows), num(src.Cols))
}

// GatherCenteredImages implements [device.Device].
func (d *Device) GatherCenteredImages(dst device.Matrix, src device.Images, rows []int32, channels int) {
	d.launch(gatherCenteredImages, [3]int{len(rows), channels, 1}, ptr(dst.Data), ptr(src.Data), ptr(rows), num(src.Cols))
}

// Unfold implements [device.Device].
func (d *Device) Unfold(patches, x device.Matrix, w device.Window) {
	down, across := w.OutputSize()
	d.launch(unfold, eachInImages(x.Rows, down*w.PatchSize()), ptr(patches.Data), ptr(x.Data),
		num(w.ImageSize()), num(w.Width), num(w.Channels), num(w.Side), num(w.Stride), num(down), num(across))
}

// Fold implements [device.Device].
func (d *Device) Fold(dx, dPatches, x device.Matrix, w device.Window) {
	down, across := w.OutputSize()
	d.launch(fold, eachInImages(dx.Rows, w.ImageSize()), ptr(dx.Data), ptr(dPatches.Data), ptr(x.Data),
		num(w.ImageSize()), num(w.Width), num(w.Channels), num(w.Side), num(w.Stride), num(down), num(across))
}

// LSTM implements [device.Device].
func (d *Device) LSTM(c device.LSTMStep, recurrent device.Matrix) {
	d.launch(lstm, each(len(c.Cell.Data)),
		ptr(c.Gates.Data), ptr(c.TanhCell.Data), ptr(c.Output.Data), ptr(c.NextHidden.Data), ptr(c.NextCell.Data),
		ptr(recurrent.Data), ptr(c.Cell.Data), ptr(c.Continues),
		num(c.Cell.Rows), num(c.Cell.Cols))
}

// LSTMBackward implements [device.Device].
func (d *Device) LSTMBackward(c device.LSTMStep, grads device.LSTMGrads) {
	var last uint64
	if grads.Last {
		last = 1
	}
	d.launch(lstmBackward, each(len(c.Cell.Data)),
		ptr(c.Gates.Data), ptr(grads.NextCell.Data), ptr(grads.Output.Data), ptr(grads.NextHidden.Data),
		ptr(c.Cell.Data), ptr(c.TanhCell.Data), ptr(c.Continues),
		num(c.Cell.Rows), num(c.Cell.Cols), last)
}

// StandardizeAdvantages implements [device.Device].
func (d *Device) StandardizeAdvantages(batch *device.Minibatch) {
	d.launch(standardizeAdvantages, each(1),
		ptr(batch.Control), ptr(batch.Advantages), ptr(batch.SampleWeights), ptr(batch.Rows), num(len(batch.Rows)))
}

// Loss implements [device.Device], with the kernels in kernels/loss.cuh.
func (d *Device) Loss(grads, outputs *device.Heads, batch *device.Minibatch) {
	blocks := each(len(batch.Rows))
	continuous := len(outputs.LogStd)
	d.needParts(8 * blocks[0] * (lossTerms + continuous))
	var frozen uint64 // An empty matrix may have an address too.
	if batch.Frozen.Cols > 0 {
		frozen = ptr(batch.Frozen.Data)
	}
	d.launch(loss, blocks, ptr(grads.Policy.Data), ptr(grads.Values), uint64(d.parts), ptr(batch.Control),
		ptr(outputs.Policy.Data), ptr(outputs.Values), ptr(outputs.LogStd), ptr(outputs.Choices),
		ptr(batch.Actions.Data), ptr(batch.LogProbs), ptr(batch.Values), ptr(batch.Advantages), ptr(batch.Returns),
		ptr(batch.SampleWeights), frozen, ptr(batch.Bounds), ptr(batch.Rows),
		num(len(batch.Rows)), num(continuous), num(len(outputs.Choices)), num(outputs.Policy.Cols),
		math.Float64bits(batch.Weight))
	d.launch(addLossParts, each(lossTerms+continuous),
		ptr(batch.Control), ptr(grads.LogStd), uint64(d.parts), num(continuous), num(blocks[0]))
}

// AdamW implements [device.Device], with the kernels in kernels/adamw.cuh.
func (d *Device) AdamW(p *device.Parameters, control []device.Control) {
	const perThread = 16
	size := len(p.Values)
	blocks := each(min(ceilDiv(size, perThread), threads*threads))
	d.launch(squareParts, blocks, uint64(d.parts), ptr(p.Grads), num(size))
	d.launch(planStep, each(1), uint64(d.step), ptr(control), uint64(d.parts), num(blocks[0]))
	d.launch(adamW, each(size),
		ptr(p.Values), ptr(p.Grads), ptr(p.M), ptr(p.V), uint64(d.step), num(size),
		ptr(p.LogStd), num(len(p.LogStd)), num(p.ActorStart), num(p.ActorEnd))
}
