package mpi

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/launcher"
	"github.com/ppotui/ppotui/internal/usage"
)

func TestOnlyALauncherOfSeveralRanksCounts(t *testing.T) {
	for variables, want := range map[string]*family{
		"":                                      nil,
		"OMPI_COMM_WORLD_SIZE=1":                nil,
		"OMPI_COMM_WORLD_SIZE=2 PPOTUI_MPI=off": nil,
		"PMI_ID=1 PPOTUI_MPI=off":               nil,
		"OMPI_COMM_WORLD_SIZE=2":                openMPI,
		"PMIX_RANK=0":                           openMPI,
		"PMI_SIZE=2":                            mpich,
		"PMI_ID=0":                              mpich,
		"PALS_RANKID=0":                         mpich,
	} {
		t.Run(variables, func(t *testing.T) {
			for variable := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			launch, ok := Launched()
			if ok != (want != nil) || ok && launch.families[0] != want {
				t.Errorf("got %+v, %v", launch, ok)
			}
		})
	}
}

func TestAMissingLibraryIsNamed(t *testing.T) {
	for named, want := range map[string]string{
		"":                   "an MPI library, such as Absent MPI's libabsent",
		"/nowhere/libmpi.so": "/nowhere/libmpi.so",
	} {
		t.Setenv(Variable, named)
		_, err := Launch{launcher.Place{Size: 2}, []*family{{"Absent MPI", []string{"libabsent"}, 1}}}.Join(nil)
		if !usage.Is(err) || !strings.Contains(err.Error(), want) || errors.Is(err, ErrNoLibrary) != (named == "") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestALibraryMustAgreeWithTheLauncher(t *testing.T) {
	for _, tt := range []struct {
		told       launcher.Place
		rank, size int
		agrees     bool
	}{
		{launcher.Place{Size: 2}, 1, 2, true},
		{launcher.Place{Size: 2}, 0, 1, false},
		{launcher.Place{Rank: 1}, 1, 2, true},
		{launcher.Place{Rank: 1}, 0, 1, false},
		{launcher.Place{Rank: 0}, 0, 1, true},
	} {
		err := Launch{place: tt.told}.confirm("libmpi", tt.rank, tt.size)
		if (err == nil) != tt.agrees {
			t.Errorf("%+v: got %v", tt, err)
		}
	}
}

func TestCraysLibrariesAreFound(t *testing.T) {
	for _, library := range []string{"libmpi_cray", "libmpi_gnu", "libmpi_gnu_123", "libmpi_nvidia"} {
		for variable, subdirectory := range map[string]string{"CRAY_MPICH_DIR": "lib", "LD_LIBRARY_PATH": ""} {
			t.Run(library+" in "+variable, func(t *testing.T) {
				dir := filepath.Join(t.TempDir(), "mpich[8]")
				file := filepath.Join(dir, subdirectory, fileName(library, 12))
				if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, nil, 0o600)); err != nil {
					t.Fatal(err)
				}
				t.Setenv(variable, dir)
				files := Launch{families: []*family{mpich}}.candidates()
				own := slices.Index(files, file)
				systems := slices.Index(files, fileName("libmpi", 12))
				if own < 0 || own > systems {
					t.Errorf("the candidates are %v", files)
				}
			})
		}
	}
}
