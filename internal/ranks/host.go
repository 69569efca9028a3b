package ranks

import (
	"os"
	"runtime"
	"strings"

	"github.com/ppotui/ppotui/internal/sysinfo"
)

// Host is a rank's place on its machine.
type Host struct {
	// Rank is its number among the machine's Ranks.
	Rank, Ranks int
	// Cores is how many it has to itself, or 1 if that is none.
	Cores int
}

// Host returns this rank's place on its machine.
func (g *Group) Host() Host {
	if g == nil {
		return Host{Ranks: 1, Cores: runtime.GOMAXPROCS(0)}
	}
	return g.host
}

// findNeighbours divides the cores among the ranks that a launcher has bound to the
// same ones, or to none.
func (g *Group) findNeighbours() (h Host) {
	name, _ := os.Hostname() // Machines without names count as one.
	machine, sharers := name+"\n", 0
	own := machine + sysinfo.Affinity()
	for rank, place := range g.Gather([]byte(own)) {
		if rank == g.Rank() {
			h.Rank = h.Ranks
		}
		if strings.HasPrefix(string(place), machine) {
			h.Ranks++
		}
		if string(place) == own {
			sharers++
		}
	}
	h.Cores = max(1, runtime.GOMAXPROCS(0)/sharers)
	return h
}
