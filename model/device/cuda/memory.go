package cuda

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/ppotui/ppotui/internal/format"
)

// stagingSize is the pinned memory that every copy goes through.
const stagingSize = 16 << 20

// memory is what a device has allocated.
type memory struct {
	allocations []address
	allocated   int
	// The first staged bytes of staging are in use by queued copies.
	staging []byte
	staged  int
	// downloads are on their way to staging.
	downloads []pendingDownload
}

// pendingDownload is where a download goes from pinned memory, once it has arrived there.
type pendingDownload struct{ dst, pinned []byte }

func addressOf[T any](values []T) address {
	return address(uintptr(unsafe.Pointer(unsafe.SliceData(values))))
}

// Local implements [device.Memory].
func (*Device) Local() bool { return false }

// Alloc implements [device.Memory]. A device's addresses are reserved in the
// process's own address space, so Go's collector leaves the slices alone.
func (d *Device) Alloc(size int) []byte {
	if size == 0 {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	// After a failure this is a dummy address, since callers still slice what they get.
	at := address(1 << 60)
	d.call(func() error {
		got, err := d.api.alloc(size)
		if errors.Is(err, outOfMemory) {
			free, _ := d.api.freeMemory() // It only adds to the message.
			available := format.Bytes(float64(free) + float64(d.allocated))
			return fmt.Errorf("%w: the run needs more than the %s that is free", err, available)
		}
		if err != nil {
			return err
		}
		at = got
		d.allocations = append(d.allocations, got)
		d.allocated += size
		return d.api.zero(at, size)
	})
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&at)), size)
}

// stage returns pinned memory for a copy, and waits for earlier ones if there is too little.
func (d *Device) stage(size int) []byte {
	if d.staged+size > len(d.staging) {
		d.finish()
	}
	if d.err != nil {
		return nil
	}
	d.staged += size
	return d.staging[d.staged-size : d.staged]
}

// Upload implements [device.Memory].
func (d *Device) Upload(dst, src []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	at := addressOf(dst[:len(src)])
	for chunk := range slices.Chunk(src, stagingSize) {
		pinned := d.stage(len(chunk))
		copy(pinned, chunk)
		d.enqueue(operation{kind: upload, at: at, host: pinned})
		at += address(len(chunk))
	}
}

// Download implements [device.Memory].
func (d *Device) Download(dst, src []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	at := addressOf(src[:len(dst)])
	for chunk := range slices.Chunk(dst, stagingSize) {
		pinned := d.stage(len(chunk))
		d.enqueue(operation{kind: download, at: at, host: pinned})
		d.downloads = append(d.downloads, pendingDownload{chunk, pinned})
		at += address(len(chunk))
	}
}

// deliverDownloads empties staging, after a wait.
func (d *Device) deliverDownloads() {
	if d.err == nil {
		for _, download := range d.downloads {
			copy(download.dst, download.pinned)
		}
	}
	d.downloads = d.downloads[:0]
	d.staged = 0
}
