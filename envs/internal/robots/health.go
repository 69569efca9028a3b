package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
)

// health says when a robot has fallen, and whether that ends the episode.
type health struct {
	terminates bool
	// zRange is for the height of the root.
	zRange interval
}

func readHealth(args *envs.Args, zRange interval) health {
	return health{
		terminates: args.Bool("terminate_when_unhealthy", true),
		zRange:     args.Range("healthy_z_range", zRange),
	}
}

// planarHealth also limits a planar robot's pitch and joints.
type planarHealth struct {
	health
	angleRange interval
	// stateRange is for every position and velocity but the root's x and z.
	stateRange interval
}

func (h *planarHealth) isHealthy(qpos, qvel []float64) bool {
	z, angle := qpos[1], qpos[2]
	return h.zRange.contains(z) && h.angleRange.contains(angle) &&
		h.stateRange.contains(qpos[2:]...) && h.stateRange.contains(qvel...)
}

// interval is a range of values, lowest first.
type interval [2]float64

func unbounded() interval { return interval{math.Inf(-1), math.Inf(1)} }

// contains reports whether all the values lie strictly inside.
func (r interval) contains(values ...float64) bool {
	for _, v := range values {
		if v <= r[0] || v >= r[1] {
			return false
		}
	}
	return true
}

func (r interval) clip(v float64) float64 { return min(max(v, r[0]), r[1]) }
