package cpu

import (
	"unsafe"

	"github.com/ppotui/ppotui/model/device"
)

const brightnessLanes = 16

// GatherImages implements [device.Device].
func (d *Device) GatherImages(dst device.Matrix, src device.Images, rows []int32) {
	mustAgree(dst.Cols == src.Cols)
	whole := src.Cols &^ (brightnessLanes - 1)
	for i, row := range rows {
		out := dst.Row(i)
		in := src.Row(int(row))
		d.brightness(out, in[:whole])
		brightnessGo(out[whole:], in[whole:])
	}
}

// GatherCenteredImages implements [device.Device].
func (*Device) GatherCenteredImages(dst device.Matrix, src device.Images, rows []int32, channels int) {
	mustAgree(dst.Cols == src.Cols)
	for i, row := range rows {
		in := src.Row(int(row))
		out := dst.Row(i)[:len(in)]
		for channel := range channels {
			sum := 0
			for j := channel; j < len(in); j += channels {
				sum += int(in[j])
			}
			mean := float32(sum) / float32(len(in)/channels)
			brightness := mean/255 - 0.5
			for j := channel; j < len(in); j += channels {
				// The conversion forbids a fused multiply-add.
				out[j] = float32((float32(in[j])-mean)*(device.Contrast/255.0)) + brightness
			}
		}
	}
}

func brightnessGo(dst []float32, src []uint8) {
	for i, value := range src {
		dst[i] = float32(value) * (1.0 / 255)
	}
}

// A patchKernel works on count patches, whose corners are step floats apart in the
// image. Each has some lines of one length, which are lineStride apart there.
type patchKernel func(patches, image *float32, count, step, lines, length, lineStride int)

// eachPatchRow runs a kernel on each row of the window's positions in each image.
func eachPatchRow(kernel patchKernel, patches, images device.Matrix, w device.Window) {
	mustAgree(images.Cols == w.ImageSize(), images)
	mustAgree(patches.Rows == images.Rows*w.Patches() && patches.Cols == w.PatchSize(), patches)
	down, across := w.OutputSize()
	lineStride := w.Width * w.Channels
	step, length := w.Stride*w.Channels, w.Side*w.Channels
	for i := range images.Rows {
		for y := range down {
			firstPatch := &patches.Row((i*down + y) * across)[0]
			corner := &images.Row(i)[y*w.Stride*lineStride]
			kernel(firstPatch, corner, across, step, w.Side, length, lineStride)
		}
	}
}

// Unfold implements [device.Device].
func (d *Device) Unfold(patches, x device.Matrix, w device.Window) {
	eachPatchRow(d.unfold, patches, x, w)
}

// Fold implements [device.Device].
func (d *Device) Fold(dx, dPatches, x device.Matrix, w device.Window) {
	clear(dx.Data)
	eachPatchRow(d.fold, dPatches, dx, w)
	d.activateBackward(dx.Data, x.Data, device.ReLU)
}

// eachLine returns the portable kernel that visits each line of each patch.
func eachLine(visit func(inPatch, inImage []float32)) patchKernel {
	return func(patchesp, imagep *float32, count, step, lines, length, lineStride int) {
		patches := unsafe.Slice(patchesp, count*lines*length)
		image := unsafe.Slice(imagep, (count-1)*step+(lines-1)*lineStride+length)
		for i := range count {
			for k := range lines {
				visit(patches[(i*lines+k)*length:][:length], image[i*step+k*lineStride:][:length])
			}
		}
	}
}

var (
	unfoldGo = eachLine(func(inPatch, inImage []float32) { copy(inPatch, inImage) })
	foldGo   = eachLine(func(inPatch, inImage []float32) {
		for j, grad := range inPatch {
			inImage[j] += grad
		}
	})
)
