package device

import "unsafe"

// Memory is where a device's operands live. It is handed out as slices, so that
// code can take parts of it in the usual way, but unless it is local only the
// device may touch their elements.
type Memory interface {
	// Local reports whether the memory is the host's own.
	Local() bool
	// Alloc returns zeroed memory, which lasts as long as the device.
	Alloc(size int) []byte
	// Upload copies from the host. src may change as soon as it returns.
	Upload(dst, src []byte)
	// Download copies to the host, after all the work before it. dst must be left alone until the next Wait.
	Download(dst, src []byte)
	// Wait finishes all work, and returns the device's first failure.
	Wait() error
}

// Element is a type without pointers, which a device can hold.
type Element interface {
	uint8 | float32 | float64 | int32 | int | uint64 | Control
}

// Bytes returns the memory of some values, without reading it.
func Bytes[T Element](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*sizeOf[T]())
}

func sizeOf[T Element]() int {
	var element T
	return int(unsafe.Sizeof(element))
}

// Make returns n zeros in a device's memory.
func Make[T Element](m Memory, n int) []T {
	bytes := m.Alloc(n * sizeOf[T]())
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), n)
}

// MakeMatrix returns a matrix of zeros in a device's memory.
func MakeMatrix(m Memory, rows, cols int) Matrix {
	return Matrix{rows, cols, Make[float32](m, rows*cols)}
}

// Mirror is host values and their copy on a device. In local memory the two are
// one, and Upload and Download do nothing.
type Mirror[T Element] struct {
	Host, Device []T
	memory       Memory
}

// NewMirror returns a mirror of host, which has yet to be uploaded.
func NewMirror[T Element](m Memory, host []T) Mirror[T] {
	if m.Local() {
		return Mirror[T]{host, host, m}
	}
	return Mirror[T]{host, Make[T](m, len(host)), m}
}

// Upload copies the host's values to the device.
func (m *Mirror[T]) Upload() {
	if !m.memory.Local() {
		m.memory.Upload(Bytes(m.Device), Bytes(m.Host))
	}
}

// Download copies the device's values to the host, where they are after the next [Memory.Wait].
func (m *Mirror[T]) Download() {
	if !m.memory.Local() {
		m.memory.Download(Bytes(m.Host), Bytes(m.Device))
	}
}
