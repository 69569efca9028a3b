package ranks

import (
	"os"
	"runtime"
	"strings"

	"github.com/ppotui/ppotui/internal/sysinfo"
)

// Host describes a rank among those on the same machine.
type Host struct {
	// Rank is its number among the machine's Ranks.
	Rank, Ranks int
	// Cores is its share of the cores, and at least 1.
	Cores int
}

// Host returns this rank's place on its machine.
func (g *Group) Host() Host {
	if g == nil {
		return Host{Ranks: 1, Cores: runtime.GOMAXPROCS(0)}
	}
	return g.host
}

// findHost finds the ranks on this machine. Those that a launcher has bound to the same
// cores, or to none, divide the cores between them.
func (g *Group) findHost() (h Host) {
	name, _ := os.Hostname() // Machines without names count as one.
	machine := name + "\n"
	sharers := 0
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
