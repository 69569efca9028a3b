package mpi

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// family is the libraries that share a binary interface. Intel MPI, MVAPICH and
// Cray's MPI have MPICH's.
type family struct {
	name string
	// libraries are names without their endings, which may have a * in them.
	libraries []string
	version   int
}

var (
	openMPI = &family{"Open MPI", []string{"libmpi"}, 40}
	mpich   = &family{"MPICH", []string{
		"libmpi", "libmpich",
		// Cray builds one for each compiler, and for some versions of it, such as libmpi_gnu_123.
		"libmpi_cray", "libmpi_gnu*", "libmpi_intel", "libmpi_nvidia", "libmpi_amd", "libmpi_aocc",
	}, 12}
)

const (
	// askLoader stands for a directory, and leaves the search to the system's loader.
	askLoader = ""
	// crayDefaults has a Cray's default libraries. The loader knows it, but takes no pattern.
	crayDefaults = "/opt/cray/pe/lib64"
)

// candidates lists the files to try, in order.
func (l Launch) candidates() (files []string) {
	if named := os.Getenv(Variable); named != "" {
		return []string{named}
	}
	dirs := searchPath()
	for _, f := range l.families {
		for _, dir := range dirs {
			for _, library := range f.libraries {
				files = append(files, matches(dir, fileName(library, f.version))...)
			}
		}
	}
	return files
}

// searchPath lists the directories to search. It begins with those of the launcher's own
// installation, which the system's loader may not know.
func searchPath() []string {
	dirs := libraryDirsOf(fmt.Sprintf("/proc/%d/exe", os.Getppid()))
	if module := os.Getenv("CRAY_MPICH_DIR"); module != "" {
		dirs = append(dirs, filepath.Join(module, "lib"))
	}
	if mpirun, err := exec.LookPath("mpirun"); err == nil {
		dirs = append(dirs, libraryDirsOf(mpirun)...)
	}
	listed := filepath.SplitList(os.Getenv("LD_LIBRARY_PATH"))
	listed = slices.DeleteFunc(listed, func(dir string) bool { return dir == "" })
	return slices.Concat(dirs, listed, []string{askLoader, crayDefaults})
}

// libraryDirsOf returns the directories beside a program's own.
func libraryDirsOf(program string) []string {
	file, err := filepath.EvalSymlinks(program)
	if err != nil {
		return nil
	}
	prefix := filepath.Dir(filepath.Dir(file))
	return []string{filepath.Join(prefix, "lib"), filepath.Join(prefix, "lib64")}
}

// matches returns the files of a directory whose names fit a pattern.
func matches(dir, pattern string) (files []string) {
	if dir == askLoader {
		return []string{strings.ReplaceAll(pattern, "*", "")}
	}
	names, _ := fs.Glob(os.DirFS(dir), pattern) // The patterns are valid.
	for _, name := range names {
		files = append(files, filepath.Join(dir, name))
	}
	return files
}

func fileName(library string, version int) string {
	if runtime.GOOS == "darwin" {
		return fmt.Sprintf("%s.%d.dylib", library, version)
	}
	return fmt.Sprintf("%s.so.%d", library, version)
}
