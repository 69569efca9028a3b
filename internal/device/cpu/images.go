package cpu

import "github.com/ppotui/ppotui/internal/device"

// GatherImages implements [device.Device].
func (*Device) GatherImages(dst device.Matrix, src device.Images, rows []int32) {
	for i, row := range rows {
		out := dst.Row(i)
		for j, value := range src.Row(int(row)) {
			out[j] = float32(value) * (1.0 / 255)
		}
	}
}

// eachLine visits each line of each patch, with its offsets in the patches and in the images.
func eachLine(images int, w device.Window, visit func(inPatches, inImages, length int)) {
	down, across := w.Stops()
	at, length, line := 0, w.Side*w.Channels, w.Width*w.Channels
	for image := range images {
		for y := range down {
			for x := range across {
				corner := image*w.ImageSize() + w.Stride*(y*line+x*w.Channels)
				for k := range w.Side {
					visit(at, corner+k*line, length)
					at += length
				}
			}
		}
	}
}

// Unfold implements [device.Device].
func (*Device) Unfold(patches, x device.Matrix, w device.Window) {
	eachLine(x.Rows, w, func(to, from, length int) { copy(patches.Data[to:to+length], x.Data[from:]) })
}

// Fold implements [device.Device].
func (d *Device) Fold(dx, dPatches, x device.Matrix, w device.Window) {
	clear(dx.Data)
	eachLine(x.Rows, w, func(from, to, length int) {
		for j, grad := range dPatches.Data[from : from+length] {
			dx.Data[to+j] += grad
		}
	})
	d.activateBackward(dx.Data, x.Data, device.ReLU)
}
