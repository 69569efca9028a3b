package gym

import (
	"fmt"
	"sync"
)

// probes remembers whether a reset gives an action mask, for each [probeKey]. Only the first
// instance is reset to find out. If the first in each process were, the number of processes
// would matter to an environment that carries anything from one episode to the next.
var probes sync.Map

type probeKey struct {
	config workerConfig
	recipe string
}

func newProbeKey(config workerConfig, r recipe) probeKey {
	return probeKey{config, fmt.Sprintf("%q %q", r.Args, r.Wrappers)}
}

// recall returns what was found, or nil.
func (k probeKey) recall() *bool {
	found, _ := probes.Load(k)
	hasMask, _ := found.(*bool)
	return hasMask
}

func (k probeKey) remember(hasMask *bool) {
	if hasMask != nil {
		probes.Store(k, hasMask)
	}
}
