package mpi

import (
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/usage"
)

func TestOnlyALauncherOfSeveralRanksCounts(t *testing.T) {
	for variables, want := range map[string]*family{
		"": nil,
		"OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=1": openMPI,
		"OMPI_COMM_WORLD_SIZE=2 PPOTUI_MPI=off":         nil,
		"OMPI_COMM_WORLD_SIZE=1 SLURM_STEP_NUM_TASKS=4": nil,
		"PMI_SIZE=2":                         mpich,
		"SLURM_NTASKS=8 SLURM_PROCID=0":      nil, // a batch script, without srun
		"SLURM_STEP_NUM_TASKS=2":             mpich,
		"SLURM_STEP_NUM_TASKS=2 PMIX_RANK=0": openMPI,
	} {
		launch, ok := launched(func(name string) string {
			_, rest, _ := strings.Cut(variables, name+"=")
			value, _, _ := strings.Cut(rest, " ")
			return value
		})
		if ok != (want != nil) || ok && (launch.families[0] != want || launch.Size != 2) {
			t.Errorf("%s: got %+v, %v", variables, launch, ok)
		}
	}
}

func TestAMissingLibraryIsNamed(t *testing.T) {
	for named, want := range map[string]string{"": "it cannot find Absent MPI's libabsent", "/nowhere/libmpi.so": "/nowhere/libmpi.so"} {
		t.Setenv(Variable, named)
		_, err := Launch{2, []*family{{"Absent MPI", []string{"libabsent"}, 1}}}.Join(nil)
		if !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
