// Package mpi joins the ranks that mpirun or srun has started. It opens Open MPI or
// MPICH at run time, so the binary needs neither until then.
//
// This package is not part of ppotui's stable API, and may change.
package mpi

import (
	"fmt"
	"os"

	"github.com/ppotui/ppotui/internal/launcher"
	"github.com/ppotui/ppotui/internal/usage"
)

// Variable is the environment variable that names the library to load, or is [Off].
const Variable = "PPOTUI_MPI"

// Off leaves each process that a launcher starts to train a run of its own.
const Off = "off"

// Launch is what a launcher has told this process.
type Launch struct {
	place launcher.Place
	// families lists the libraries that can talk to the launcher, the likeliest first.
	families []*family
}

var familiesFor = map[launcher.Protocol][]*family{
	launcher.OpenMPI: {openMPI},
	launcher.PMI:     {mpich, openMPI},
	launcher.PMIx:    {openMPI, mpich},
}

// Launched reports whether this process is, or may be, one of several ranks.
func Launched() (Launch, bool) {
	place, found := launcher.Find()
	severalRanks := found && place.Size != 1 && os.Getenv(Variable) != Off
	return Launch{place, familiesFor[place.Protocol]}, severalRanks
}

// MayBeAlone reports whether the launcher has left open that there are other ranks.
func (l Launch) MayBeAlone() bool { return l.place.Size == 0 && l.place.Rank == 0 }

// describe begins a message with what the launcher has said.
func (l Launch) describe() string {
	if l.place.Size == 0 {
		return fmt.Sprintf("ppotui was started as rank %d of a job", l.place.Rank)
	}
	return fmt.Sprintf("ppotui was started as %d ranks", l.place.Size)
}

// confirm refuses a library that contradicts the launcher. One that cannot talk to
// it takes each process for the only rank.
func (l Launch) confirm(file string, rank, size int) error {
	sizeAgrees := l.place.Size == size
	rankAgrees := l.place.Size == 0 && l.place.Rank == rank
	if sizeAgrees || rankAgrees {
		return nil
	}
	return usage.Errorf("%s, but %s makes it rank %d of %d; use the mpirun that came with that library, "+
		"or give srun its --mpi=pmix or --mpi=pmi2, or set %s=%s for separate runs",
		l.describe(), file, rank, size, Variable, Off)
}
