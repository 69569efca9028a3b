package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/ppotui/ppotui/internal/dynlib"
)

// CuBLASVariable is the environment variable that names cuBLAS's file, or is "off".
const CuBLASVariable = "PPOTUI_CUBLAS"

// ErrNoCuBLAS is the cause when cuBLAS is turned off, or none is found that the driver can run.
var ErrNoCuBLAS = errors.New("cuBLAS is not used")

const (
	// oldestCuBLAS is the first release that has TF32.
	oldestCuBLAS    = 11
	cublasFunctions = `cublasGetProperty cublasCreate_v2 cublasDestroy_v2
		cublasSetStream_v2 cublasSetWorkspace_v2 cublasSetMathMode cublasSgemm_v2`
)

// cublasLibrary is cuBLAS, loaded at run time.
type cublasLibrary struct {
	functions map[string]uintptr
	version   string
}

// loadCuBLAS opens the cuBLAS that the user names, or else the newest that the driver can run.
var loadCuBLAS = sync.OnceValues(func() (*cublasLibrary, error) {
	named := os.Getenv(CuBLASVariable)
	if named == "off" {
		return nil, fmt.Errorf("%w: %s is off", ErrNoCuBLAS, CuBLASVariable)
	}
	if named != "" {
		return openCuBLAS(named)
	}
	api, err := newDriver()
	if err != nil {
		return nil, err
	}
	driverVersion, err := api.version()
	if err != nil {
		return nil, err
	}
	for release := driverVersion / 1000; release >= oldestCuBLAS; release-- {
		for _, file := range cublasFiles(release) {
			if library, err := openCuBLAS(file); err == nil {
				return library, nil
			}
		}
	}
	return nil, fmt.Errorf("%w: none is found; %s can name its file", ErrNoCuBLAS, CuBLASVariable)
})

// cublasFiles lists where a release may be: on the loader's path, in the CUDA toolkit, or in the
// environment of the python3 on the PATH, where conda or PyTorch's wheels put it.
func cublasFiles(release int) []string {
	name := fmt.Sprint("libcublas.so.", release)
	toolkit := cmp.Or(os.Getenv("CUDA_HOME"), "/usr/local/cuda")
	files := []string{name, filepath.Join(toolkit, "lib64", name)}
	python, err := exec.LookPath("python3")
	if err != nil {
		return files
	}
	lib := filepath.Join(filepath.Dir(python), "..", "lib")
	files = append(files, filepath.Join(lib, name))
	inWheels, _ := fs.Glob(os.DirFS(lib), "python3*/*-packages/nvidia/*/lib/"+name) // The pattern is valid.
	for _, file := range inWheels {
		files = append(files, filepath.Join(lib, file))
	}
	return files
}

func openCuBLAS(file string) (*cublasLibrary, error) {
	loaded, err := dynlib.Open(file, purego.RTLD_NOW)
	if err != nil {
		return nil, err
	}
	l := &cublasLibrary{functions: map[string]uintptr{}}
	for name := range strings.FieldsSeq(cublasFunctions) {
		l.functions[name], err = purego.Dlsym(loaded, name)
		if err != nil {
			return nil, fmt.Errorf("%s has no %s, so it is not cuBLAS %d or later", file, name, oldestCuBLAS)
		}
	}
	const majorProperty, minorProperty = 0, 1
	var major, minor int32
	majorErr := l.call("cublasGetProperty", majorProperty, uintptr(unsafe.Pointer(&major)))
	minorErr := l.call("cublasGetProperty", minorProperty, uintptr(unsafe.Pointer(&minor)))
	l.version = fmt.Sprintf("%d.%d", major, minor)
	return l, cmp.Or(majorErr, minorErr)
}
