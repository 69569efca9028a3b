package cuda

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

func TestCuBLASIsSoughtInTheToolkitAndInPythonsEnvironment(t *testing.T) {
	environment := filepath.Join(t.TempDir(), "my [env]")
	inWheel := filepath.Join(environment, "lib/python3.12/site-packages/nvidia/cublas/lib/libcublas.so.12")
	for _, file := range []string{inWheel, filepath.Join(environment, "bin/python3")} {
		testenv.Must(t, os.MkdirAll(filepath.Dir(file), 0o700))
		testenv.Must(t, os.WriteFile(file, nil, 0o700))
	}
	t.Setenv("PATH", filepath.Join(environment, "bin"))
	t.Setenv("CUDA_HOME", "/toolkit")
	want := []string{
		"libcublas.so.12", "/toolkit/lib64/libcublas.so.12", filepath.Join(environment, "lib/libcublas.so.12"), inWheel,
	}
	if got := cublasFiles(12); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
