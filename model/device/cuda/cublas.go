package cuda

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/ebitengine/purego"
)

// CuBLASUse says which of a training pass's products go to cuBLAS.
type CuBLASUse int

const (
	// LargeProducts go to it, and are taken in TF32 on tensor cores.
	LargeProducts CuBLASUse = iota
	// EveryProduct goes to it in float32, so that a check can be small and strict.
	EveryProduct
)

// A product is large if it has LargeProduct multiplications, and no side under minSide. These are
// estimates of where it pays, given that it needs a second kernel for the bias and the activation.
const (
	LargeProduct = 1 << 27
	minSide      = 32
)

// workspaceSize is what NVIDIA advises for an H100. cuBLAS cannot allocate while a graph is recorded.
const workspaceSize = 32 << 20

// cublas is a handle of NVIDIA's library of matrix products, on one device's stream.
type cublas struct {
	*cublasLibrary
	handle uintptr
	use    CuBLASUse
	// cuBLAS reads its coefficients through pointers.
	zero, one float32
}

// gemm is a call of cuBLAS. It sets c = a·b, or adds aᵀ·b to c.
type gemm struct {
	shape
	addsTransposed bool
	c, a, b        address
}

// UseCuBLAS has cuBLAS take some products from now on. If it fails, our own kernels go on taking
// them all. The cause is [ErrNoCuBLAS] if the machine has no cuBLAS to use.
func (d *Device) UseCuBLAS(use CuBLASUse) error {
	library, err := loadCuBLAS()
	if err != nil {
		return err
	}
	workspace := addressOf(d.Alloc(workspaceSize))
	if err := d.Wait(); err != nil {
		return err
	}
	c := &cublas{cublasLibrary: library, use: use, one: 1}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.onThread(func() {
		err = c.open(d.api.streamHandle(), workspace)
		if err == nil {
			err = cmp.Or(c.warmUp(d.parts), d.api.wait())
		}
		if err != nil {
			c.close()
		}
	})
	if err == nil {
		d.cublas = c
	}
	return err
}

// takes reports whether a product goes to cuBLAS. c may be nil.
func (c *cublas) takes(s shape) bool {
	isLarge := s.rows*s.cols*s.depth >= LargeProduct && min(s.rows, s.cols, s.depth) >= minSide
	return c != nil && (isLarge || c.use == EveryProduct)
}

func (d *Device) launchGEMM(g gemm) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.enqueue(operation{kind: callCuBLAS, kernel: "cuBLAS", gemm: g})
}

func (c *cublas) open(stream handle, workspace address) error {
	const tf32 = 3 // CUBLAS_TF32_TENSOR_OP_MATH
	if err := c.call("cublasCreate_v2", uintptr(unsafe.Pointer(&c.handle))); err != nil {
		return err
	}
	// Setting the stream discards the workspace, so it comes first.
	if err := c.call("cublasSetStream_v2", c.handle, uintptr(stream)); err != nil {
		return err
	}
	if err := c.call("cublasSetWorkspace_v2", c.handle, uintptr(workspace), workspaceSize); err != nil {
		return err
	}
	if c.use == EveryProduct {
		return nil
	}
	return c.call("cublasSetMathMode", c.handle, tf32)
}

// warmUp takes a product in scratch memory, so that what cuBLAS sets up at its first call is not done
// while a graph is recorded.
func (c *cublas) warmUp(scratch address) error {
	const side = 64
	return c.multiply(gemm{shape: shape{side, side, side}, a: scratch, b: scratch, c: scratch + 4*side*side})
}

func (c *cublas) close() {
	if c.handle != 0 {
		_ = c.call("cublasDestroy_v2", c.handle) // Nothing more can be done about it.
	}
}

// multiply queues a product. cuBLAS's matrices go by columns, so it sees each of ours
// transposed, and is asked for cᵀ = bᵀ·aᵀ.
func (c *cublas) multiply(g gemm) error {
	const asItIs, transposed = 0, 1
	layoutOfA, strideOfA, keep := asItIs, g.depth, &c.zero
	if g.addsTransposed {
		layoutOfA, strideOfA, keep = transposed, g.rows, &c.one
	}
	return c.call("cublasSgemm_v2", c.handle, asItIs, uintptr(layoutOfA),
		uintptr(g.cols), uintptr(g.rows), uintptr(g.depth),
		uintptr(unsafe.Pointer(&c.one)), uintptr(g.b), uintptr(g.cols), uintptr(g.a), uintptr(strideOfA),
		uintptr(unsafe.Pointer(keep)), uintptr(g.c), uintptr(g.cols))
}

// call calls a function of cuBLAS's. The directive keeps memory that the arguments
// point to in place, provided that they are converted to uintptr in the call itself.
//
//go:uintptrescapes
func (l *cublasLibrary) call(name string, args ...uintptr) error {
	status, _, _ := purego.SyscallN(l.functions[name], args...)
	if int32(status) != 0 {
		return fmt.Errorf("%s gives cuBLAS error %d", name, int32(status))
	}
	return nil
}
