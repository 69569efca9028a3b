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

func find(getenv func(string) string) (Place, bool) {
	slurm := PMI
	if getenv("PMIX_RANK") != "" {
		slurm = PMIx
	}
	// A launcher inside a Slurm job has Slurm's variables too, so it comes first. Slurm
	// sets the last two ranks itself, and its size says more.
	for _, sign := range []struct {
		protocol Protocol
		// A sign is a variable with the size or else one with the rank, and any other that it needs.
		size, rank, needs string
	}{
		{protocol: OpenMPI, size: "OMPI_COMM_WORLD_SIZE"},
		{protocol: PMI, size: "PMI_SIZE"},
		{protocol: PMI, rank: "PMI_ID"}, // mpirun -pmi-port
		{protocol: PMIx, rank: "PMIX_RANK", needs: "PRTE_LAUNCHED"},
		{protocol: slurm, size: "SLURM_STEP_NUM_TASKS"},
		{protocol: PMI, rank: "PALS_RANKID"}, // Cray's mpiexec
		{protocol: PMIx, rank: "PMIX_RANK"},
		{protocol: PMI, rank: "PMI_RANK"},
	} {
		if sign.needs != "" && getenv(sign.needs) == "" {
			continue
		}
		if size, err := strconv.Atoi(getenv(sign.size)); err == nil && size > 0 {
			return Place{Protocol: sign.protocol, Size: size}, true
		}
		if rank, err := strconv.Atoi(getenv(sign.rank)); err == nil && rank >= 0 {
			return Place{Protocol: sign.protocol, Rank: rank}, true
		}
	}
	return Place{}, false
}
