package launcher

import (
	"os"
	"slices"
	"strings"
)

// rankPrefixes begin the variables by which an MPI library finds its launcher and its rank.
var rankPrefixes = []string{
	"PMI_", "PMIX_", "PALS_", "FLUX_PMI_",
	"OMPI_", "ORTE_", "PRTE_",
	"HYDI_", "MPI_LOCAL", "MPIRUN_", "MV2_COMM_WORLD_",
	"SLURM_STEP", "SLURM_PROCID", "SLURM_NPROCS", "SLURM_NTASKS", "SLURM_SRUN_COMM_", "SLURM_PMI", "SLURM_MPI_TYPE",
}

// ChildEnviron is [os.Environ] without a launcher's variables. A child that starts
// MPI, as importing mpi4py does, would take this rank's place with them and end the job.
func ChildEnviron() []string {
	if _, launched := Find(); !launched {
		return os.Environ() // Any such variables are the user's own settings.
	}
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc(rankPrefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
}
