package mpi

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ebitengine/purego"

	"github.com/ppotui/ppotui/internal/dynlib"
	"github.com/ppotui/ppotui/internal/usage"
)

// ErrNoLibrary is the cause when a machine has no MPI library for the launcher.
var ErrNoLibrary = errors.New("it cannot find an MPI library")

// libraryVariables are set before a library loads, whatever the user's are.
var libraryVariables = map[string]string{
	// These libraries take over signals as they load, where Go needs its own handlers.
	"UCX_ERROR_SIGNALS": "", "UCX_DEBUG_SIGNO": "0", "IPATH_NO_BACKTRACE": "1", "HFI_NO_BACKTRACE": "1",
	// With this on, Cray's MPI aborts a program that is not linked to its GPU transport.
	// Ranks exchange only the host's memory.
	"MPICH_GPU_SUPPORT_ENABLED": "0",
}

// library is the addresses of MPI's functions, and the values of its constants.
type library struct {
	file string

	initThread, finalize, abort, commRank, commSize uintptr
	allreduce, iallreduce, test, allgatherv         uintptr
	send, iprobe, recv                              uintptr

	world, byte, float, double, sum, inPlace, ignoreStatus uintptr
}

// load opens the first library that it finds.
func (l Launch) load() (*library, error) {
	for name, value := range libraryVariables {
		_ = os.Setenv(name, value) // The names are valid.
	}
	var problem error
	named := os.Getenv(Variable) != ""
	for _, file := range l.candidates() {
		handle, err := dynlib.Open(file, purego.RTLD_NOW|purego.RTLD_GLOBAL) // Its plug-ins need its symbols.
		if err == nil {
			return bind(file, handle)
		}
		if _, statErr := os.Stat(file); named || statErr == nil {
			problem = cmp.Or(problem, fmt.Errorf("its MPI library cannot be loaded (%w)", err))
		}
	}
	var wanted []string
	for _, f := range l.families {
		wanted = append(wanted, f.name+"'s "+fileName(f.libraries[0], f.version))
	}
	problem = cmp.Or(problem, fmt.Errorf("%w, such as %s", ErrNoLibrary, strings.Join(wanted, " or ")))
	return nil, usage.Errorf(
		"%s, but %w; load your MPI module, or set %s to the library's path, or to %s for separate runs",
		l.describe(), problem, Variable, Off)
}

// bind looks up MPI's functions and constants in an open library.
func bind(file string, handle uintptr) (*library, error) {
	var missing string
	find := func(name string) uintptr {
		address, err := purego.Dlsym(handle, name)
		if err != nil {
			missing = cmp.Or(missing, name)
		}
		return address
	}
	lib := &library{
		file: file,

		initThread: find("MPI_Init_thread"),
		finalize:   find("MPI_Finalize"),
		abort:      find("MPI_Abort"),
		commRank:   find("MPI_Comm_rank"),
		commSize:   find("MPI_Comm_size"),
		allreduce:  find("MPI_Allreduce"),
		iallreduce: find("MPI_Iallreduce"),
		test:       find("MPI_Test"),
		allgatherv: find("MPI_Allgatherv"),
		send:       find("MPI_Send"),
		iprobe:     find("MPI_Iprobe"),
		recv:       find("MPI_Recv"),

		// MPICH's constants are fixed numbers.
		world:        0x44000000,
		byte:         0x4c00010d,
		float:        0x4c00040a,
		double:       0x4c00080b,
		sum:          0x58000003,
		inPlace:      ^uintptr(0),
		ignoreStatus: 1,
	}
	// Most of Open MPI's are the addresses of objects.
	if world, err := purego.Dlsym(handle, "ompi_mpi_comm_world"); err == nil {
		lib.world = world
		lib.byte = find("ompi_mpi_byte")
		lib.float = find("ompi_mpi_float")
		lib.double = find("ompi_mpi_double")
		lib.sum = find("ompi_mpi_op_sum")
		lib.inPlace = 1
		lib.ignoreStatus = 0
	}
	if missing != "" {
		return nil, usage.Errorf("%s is not a library of Open MPI or MPICH: it has no %s; set %s to one that is",
			file, missing, Variable)
	}
	return lib, nil
}

// Exit ends the process. A rank calls C's exit, because only then does MPICH tell its launcher
// that the rank has ended normally. A launcher that is not told kills the other ranks.
func Exit(status int) {
	if _, launched := Launched(); launched {
		if exit, err := purego.Dlsym(purego.RTLD_DEFAULT, "exit"); err == nil {
			purego.SyscallN(exit, uintptr(status))
		}
	}
	os.Exit(status)
}
