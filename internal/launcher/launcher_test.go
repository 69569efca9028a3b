package launcher

import (
	"slices"
	"strings"
	"testing"
)

func setAll(t *testing.T, variables string) {
	t.Helper()
	for variable := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

func TestEachLauncherIsRecognised(t *testing.T) {
	for variables, want := range map[string]*Place{
		"":                              nil,
		"SLURM_NTASKS=8 SLURM_PROCID=0": nil, // a batch script, without srun
		"PMI_ID=mine PMI_SIZE=0":        nil,

		"OMPI_COMM_WORLD_SIZE=2 PMIX_RANK=1":            {Protocol: OpenMPI, Size: 2},
		"OMPI_COMM_WORLD_SIZE=1 SLURM_STEP_NUM_TASKS=4": {Protocol: OpenMPI, Size: 1},
		"PMI_SIZE=2 PMI_RANK=1":                         {Protocol: PMI, Size: 2},
		"SLURM_STEP_NUM_TASKS=2":                        {Protocol: PMI, Size: 2},
		"SLURM_STEP_NUM_TASKS=1 PMIX_RANK=0":            {Protocol: PMIx, Size: 1},
		"SLURM_STEP_NUM_TASKS=1 PALS_RANKID=0":          {Protocol: PMI, Size: 1},

		"PMI_ID=0":                        {Protocol: PMI},
		"PMI_ID=3 SLURM_STEP_NUM_TASKS=1": {Protocol: PMI, Rank: 3},
		"PMI_RANK=3":                      {Protocol: PMI, Rank: 3},
		"PALS_RANKID=3 PMIX_RANK=3":       {Protocol: PMI, Rank: 3},
		"PMIX_RANK=3":                     {Protocol: PMIx, Rank: 3},
		"PMIX_RANK=3 PRTE_LAUNCHED=1 SLURM_STEP_NUM_TASKS=1": {Protocol: PMIx, Rank: 3},
	} {
		t.Run(variables, func(t *testing.T) {
			setAll(t, variables)
			got, launched := Find()
			if launched != (want != nil) || launched && got != *want {
				t.Errorf("got %+v, %v", got, launched)
			}
		})
	}
}

func TestAChildGetsAllButALaunchersVariables(t *testing.T) {
	for _, tt := range []struct{ hidden, kept string }{
		{"", "OMPI_MCA_btl=self SLURM_PROCID=0"},
		{"PMI_ID=1 PMI_PORT=node:1 HYDI_CONTROL_FD=7 MPI_LOCALRANKID=1", "MPICH_DIR=/opt PMIN=1"},
		{"OMPI_COMM_WORLD_SIZE=1 OMPI_MCA_ess=pmi PMIX_NAMESPACE=job", "OMP_NUM_THREADS=2"},
		{
			"SLURM_STEP_NUM_TASKS=2 SLURM_STEP_ID=0 SLURM_PROCID=1 PALS_APID=9",
			"SLURM_JOB_ID=7 SLURM_LOCALID=1 CUDA_VISIBLE_DEVICES=1",
		},
	} {
		t.Run(tt.hidden, func(t *testing.T) {
			setAll(t, tt.hidden+" "+tt.kept)
			var got []string
			for variable := range strings.FieldsSeq(tt.hidden + " " + tt.kept) {
				if slices.Contains(ChildEnviron(), variable) {
					got = append(got, variable)
				}
			}
			if strings.Join(got, " ") != tt.kept {
				t.Errorf("a child gets %v", got)
			}
		})
	}
}
