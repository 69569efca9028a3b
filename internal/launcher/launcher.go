// Package launcher reads the variables with which mpirun, srun and their like tell
// a process that it is a rank, and keeps them from that process's children.
package launcher

import (
	"os"
	"strconv"
)

// Protocol is how a launcher talks to an MPI library.
type Protocol int

const (
	// OpenMPI is the protocol of Open MPI's own mpirun.
	OpenMPI Protocol = iota
	// PMI is usual for MPICH and its relatives.
	PMI
	// PMIx is usual for Open MPI.
	PMIx
)

// Place is what a launcher has told a process.
type Place struct {
	Protocol Protocol
	// Size is the number of ranks. Some launchers leave it at 0 and give Rank
	// instead, and only MPI can then tell the size.
	Size, Rank int
}

// Find returns this process's place, and whether a launcher has started it.
func Find() (Place, bool) { return find(os.Getenv) }

// marker is a variable that shows which launcher has started a process. It gives either
// the size or the rank, and counts only if the variable that it needs, if any, is set too.
type marker struct {
	protocol          Protocol
	size, rank, needs string
}

func find(getenv func(string) string) (Place, bool) {
	slurm := PMI
	if getenv("PMIX_RANK") != "" {
		slurm = PMIx
	}
	// The order matters. A launcher inside a Slurm job has Slurm's variables too, so it comes
	// before Slurm. Slurm also sets PMIX_RANK and PMI_RANK, which say less than its size does.
	markers := []marker{
		{protocol: OpenMPI, size: "OMPI_COMM_WORLD_SIZE"},
		{protocol: PMI, size: "PMI_SIZE"},
		{protocol: PMI, rank: "PMI_ID"}, // mpirun -pmi-port
		{protocol: PMIx, rank: "PMIX_RANK", needs: "PRTE_LAUNCHED"},
		{protocol: slurm, size: "SLURM_STEP_NUM_TASKS"},
		{protocol: PMI, rank: "PALS_RANKID"}, // Cray's mpiexec
		{protocol: PMIx, rank: "PMIX_RANK"},
		{protocol: PMI, rank: "PMI_RANK"},
	}
	for _, m := range markers {
		if m.needs != "" && getenv(m.needs) == "" {
			continue
		}
		if size, err := strconv.Atoi(getenv(m.size)); err == nil && size > 0 {
			return Place{Protocol: m.protocol, Size: size}, true
		}
		if rank, err := strconv.Atoi(getenv(m.rank)); err == nil && rank >= 0 {
			return Place{Protocol: m.protocol, Rank: rank}, true
		}
	}
	return Place{}, false
}
