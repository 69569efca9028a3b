// Package mpi joins the ranks that mpirun or srun has started. It opens Open MPI or
// MPICH at run time, so the binary needs neither until then.
package mpi

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
)

// Variable names the library to load, or is [Off].
const Variable = "PPOTUI_MPI"

// Off leaves each process that a launcher starts to train a run of its own.
const Off = "off"

// Launch is what a launcher has told this process.
type Launch struct {
	Size int
	// families lists the libraries that can talk to the launcher, the likeliest first.
	families []*family
}

// Launched reports whether this process is one of several ranks.
func Launched() (Launch, bool) { return launched(os.Getenv) }

func launched(getenv func(string) string) (Launch, bool) {
	slurm := []*family{mpich, openMPI}
	if getenv("PMIX_RANK") != "" {
		slurm = []*family{openMPI, mpich}
	}
	// An mpirun inside a Slurm job has Slurm's variables too, so Slurm comes last.
	for _, launcher := range []struct {
		size     string
		families []*family
	}{
		{"OMPI_COMM_WORLD_SIZE", []*family{openMPI}},
		{"PMI_SIZE", []*family{mpich, openMPI}},
		{"SLURM_STEP_NUM_TASKS", slurm},
	} {
		if size, err := strconv.Atoi(getenv(launcher.size)); err == nil {
			return Launch{size, launcher.families}, size > 1 && getenv(Variable) != Off
		}
	}
	return Launch{}, false
}

// candidates lists the files to try: those installed with the launcher, which
// the loader may know nothing of, and then whatever it does know.
func (l Launch) candidates() (files []string) {
	if named := os.Getenv(Variable); named != "" {
		return []string{named}
	}
	parent := fmt.Sprintf("/proc/%d/exe", os.Getppid())
	onPath, _ := exec.LookPath("mpirun") // srun may have none.
	var dirs []string
	for _, program := range []string{parent, onPath} {
		if file, err := filepath.EvalSymlinks(program); err == nil && program != "" {
			prefix := filepath.Dir(filepath.Dir(file))
			dirs = append(dirs, filepath.Join(prefix, "lib"), filepath.Join(prefix, "lib64"))
		}
	}
	for _, f := range l.families {
		for _, dir := range append(dirs[:len(dirs):len(dirs)], "") {
			for _, name := range f.libraries {
				files = append(files, filepath.Join(dir, fileName(name, f.version)))
			}
		}
	}
	return files
}

func fileName(library string, version int) string {
	if runtime.GOOS == "darwin" {
		return fmt.Sprintf("%s.%d.dylib", library, version)
	}
	return fmt.Sprintf("%s.so.%d", library, version)
}
