package ppo

import (
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/sysinfo"
	"github.com/ppotui/ppotui/model/placement"
)

// speedMeter adds up some updates, and the time that they took.
type speedMeter struct {
	updates, steps       float64
	collecting, learning float64 // seconds
}

// add counts an update, after multiplying what came before by decay.
func (m *speedMeter) add(decay float64, steps int64, update *updateStats) {
	m.updates = decay*m.updates + 1
	m.steps = decay*m.steps + float64(steps)
	m.collecting = decay*m.collecting + update.collectionTime.Seconds()
	m.learning = decay*m.learning + update.learningTime.Seconds()
}

// sps returns the steps per second, or 0 before the first update.
func (m *speedMeter) sps() float64 {
	if m.steps == 0 {
		return 0
	}
	return m.steps / (m.collecting + m.learning)
}

// cpuMeter measures the cores in use, over a second or more.
type cpuMeter struct {
	since time.Time
	used  time.Duration
	cores float64
}

func (m *cpuMeter) read(now time.Time) float64 {
	wall := now.Sub(m.since)
	if wall < time.Second {
		return m.cores
	}
	used := sysinfo.CPUTime()
	if !m.since.IsZero() {
		m.cores = float64(used-m.used) / float64(wall)
	}
	m.since, m.used = now, used
	return m.cores
}

// gpuMeter asks for a GPU's load once a second at most.
type gpuMeter struct {
	at   time.Time
	load *protocol.GPULoad
}

func (m *gpuMeter) read(now time.Time, p *placement.Placement) *protocol.GPULoad {
	if now.Sub(m.at) >= time.Second {
		m.at = now
		m.load = (*protocol.GPULoad)(p.GPULoad())
	}
	return m.load
}
