//go:build linux || darwin

package cpu

import (
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"syscall"
	"testing"
	"unsafe"

	"github.com/ppotui/ppotui/model/device"
)

// A trial makes operands that are the same on every processor, and checksums the kernels' results.
type trial struct {
	rng *rand.Rand
	// Each buffer lies between two pages that fault. An operand is at its start, or else its end.
	buffers [][]byte
	atStart bool
	// extreme mixes zeros, subnormal numbers, infinities and NaN into the operands.
	extreme  bool
	operands [][]float32
	used     int
	checksum uint32
}

func guardedBuffers(t *testing.T) (buffers [][]byte) {
	t.Helper()
	const count, size = 12, 1 << 18
	page := os.Getpagesize()
	all, err := syscall.Mmap(-1, 0, page+count*(size+page), syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(all) })
	for i := range count {
		buffers = append(buffers, all[page+i*(size+page):][:size])
		if err := syscall.Mprotect(buffers[i], syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
			t.Fatal(err)
		}
	}
	return buffers
}

func (r *trial) bytes(n int) []byte {
	buffer := r.buffers[r.used]
	r.used++
	if r.atStart {
		return buffer[:n]
	}
	return buffer[len(buffer)-n:]
}

// floats draws bits, since arithmetic in Go may be fused on one processor and not on another.
func (r *trial) floats(n int) []float32 {
	extremes := [...]uint32{0, 1, 0x007fffff, 0x7f7fffff, 0x7f800000, 0x7fc00000}
	xs := unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(r.bytes(4*n)))), n)
	for i := range xs {
		const sign, fraction = 1 << 31, 1<<23 - 1
		random := r.rng.Uint32()
		magnitude := (123+random>>23&7)<<23 | random&fraction // from 1/16 to 16
		if r.extreme && r.rng.IntN(8) == 0 {
			magnitude = extremes[r.rng.IntN(len(extremes))]
		}
		xs[i] = math.Float32frombits(random&sign | magnitude)
	}
	r.operands = append(r.operands, xs)
	return xs
}

func (r *trial) matrix(rows, cols int) device.Matrix {
	return device.Matrix{Rows: rows, Cols: cols, Data: r.floats(rows * cols)}
}

// record adds the operands to the checksum, and frees their buffers. Processors differ in which NaN they make.
func (r *trial) record() {
	for _, xs := range r.operands {
		for i, x := range xs {
			if math.IsNaN(float64(x)) {
				xs[i] = math.Float32frombits(0x7fc00000)
			}
		}
		r.checksum = crc32.Update(r.checksum, crc32.IEEETable, device.Bytes(xs))
	}
	r.operands, r.used = nil, 0
}

// eachShape reaches every tile with every ragged edge, and then the blocks of depth.
func eachShape(run func(d *Device, r *trial, m, k, n int)) func(*Device, *trial) {
	return func(d *Device, r *trial) {
		shapes := [][3]int{{21, 140, 131}, {5, 140, 131}}
		for _, m := range []int{1, 4, 8, 15} {
			for _, k := range []int{1, 3, 4, 9} {
				for _, n := range []int{1, 2, 3, 4, 8, 16, 29, 64, 95} {
					shapes = append(shapes, [3]int{m, k, n})
				}
			}
		}
		for _, shape := range shapes {
			run(d, r, shape[0], shape[1], shape[2])
			r.record()
		}
	}
}

func eachLength(run func(d *Device, r *trial, n int)) func(*Device, *trial) {
	return func(d *Device, r *trial) {
		for n := 1; n <= 40; n++ {
			run(d, r, n)
			r.record()
		}
	}
}

// No processor runs both AVX2 and NEON, so both are held to these checksums, which are AVX2's.
// A kernel that changes how it rounds must change in both generators.
var trials = []struct {
	name     string
	checksum uint32
	run      func(d *Device, r *trial)
}{
	{"product", 0xcc1c3d51, eachShape(func(d *Device, r *trial, m, k, n int) {
		a, b := r.matrix(m, k), r.matrix(k, n)
		d.Dense(r.matrix(m, n), a, b, nil, device.Linear)
		d.Dense(r.matrix(m, n), a, b, r.floats(n), device.Linear)
	})},
	{"transposed product", 0x8eef0c2c, eachShape(func(d *Device, r *trial, m, k, n int) {
		b := r.matrix(k, n)
		d.AddTransposedMatMul(r.matrix(m, n), r.matrix(k, m), b)
		d.AddRows(r.floats(n), b)
	})},
	{"transpose", 0xba081962, eachLength(func(d *Device, r *trial, n int) {
		d.Transpose(r.matrix(n, 48-n), r.matrix(48-n, n))
	})},
	{"tanh", 0x5d72de95, eachLength(func(d *Device, r *trial, n int) {
		d.activate(r.floats(n), device.Tanh)
		d.activateBackward(r.floats(n), r.floats(n), device.Tanh)
	})},
	{"relu", 0x5e90c2d9, eachLength(func(d *Device, r *trial, n int) {
		d.activate(r.floats(n), device.ReLU)
		d.activateBackward(r.floats(n), r.floats(n), device.ReLU)
	})},
	{"elu", 0x6103ed61, eachLength(func(d *Device, r *trial, n int) {
		d.activate(r.floats(n), device.ELU)
		d.activateBackward(r.floats(n), r.floats(n), device.ELU)
	})},
	{"sumSquares", 0x48449434, eachLength(func(d *Device, r *trial, n int) {
		d.sumSquares((*[sumLanes]float32)(r.floats(sumLanes)), r.floats(n%4*sumLanes))
	})},
	{"adamW", 0x7882c236, eachLength(func(d *Device, r *trial, n int) {
		c := adamCoefficients{0.7, 0.9, 0.1, 0.99, 0.01, 0.98, 0.1, 3, 0.01, momentFlush, varianceFloor}
		d.adamW(r.floats(n), r.floats(n), r.floats(n), r.floats(n), &c)
	})},
	{"lstm", 0x98a3f0c8, eachLength(func(d *Device, r *trial, n int) {
		cells := func() device.Matrix { return r.matrix(2, n) }
		c := device.LSTMStep{
			Continues: []float32{float32(n % 2), 1}, Gates: r.matrix(2, device.Gates*n),
			Cell: cells(), TanhCell: cells(), Output: cells(), NextHidden: cells(), NextCell: cells(),
		}
		d.LSTM(c, r.matrix(2, device.Gates*n))
		d.LSTMBackward(c, device.LSTMGrads{Output: cells(), NextHidden: cells(), NextCell: cells()})
	})},
	{"brightness", 0xce3356e1, eachLength(func(d *Device, r *trial, n int) {
		pixels := r.bytes(8 * n)
		for i := range pixels {
			pixels[i] = uint8(n + 7*i)
		}
		d.GatherImages(r.matrix(1, 8*n), device.Images{Rows: 1, Cols: 8 * n, Data: pixels}, []int32{0})
	})},
	{"patches", 0x9133207c, eachLength(func(d *Device, r *trial, n int) {
		w := device.Window{Height: 5, Width: 7, Channels: n, Side: 3, Stride: 2}
		x := r.matrix(1, w.ImageSize())
		d.Unfold(r.matrix(w.Patches(), w.PatchSize()), x, w)
		d.Fold(r.matrix(1, x.Cols), r.matrix(w.Patches(), w.PatchSize()), x, w)
	})},
}

func TestAssemblyGivesTheSameBitsAndStaysInItsSlices(t *testing.T) {
	buffers := guardedBuffers(t)
	for _, k := range accelerated() {
		for _, tt := range trials {
			t.Run(k.name+"/"+tt.name, func(t *testing.T) {
				r := trial{rng: rand.New(rand.NewPCG(1, 2)), buffers: buffers}
				for _, extreme := range []bool{false, true} {
					for _, atStart := range []bool{false, true} {
						r.extreme, r.atStart = extreme, atStart
						tt.run(&Device{kernels: k}, &r)
					}
				}
				if r.checksum != tt.checksum {
					t.Errorf("the checksum is %#08x, want %#08x", r.checksum, tt.checksum)
				}
			})
		}
	}
}
