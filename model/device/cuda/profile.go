package cuda

import (
	"cmp"
	"slices"
	"time"
)

// KernelTime is the time that all launches of one kernel take together.
type KernelTime struct {
	Kernel   string
	Launches int
	Time     time.Duration
}

// Profile calls work, and then times each kernel that it launched, slowest first. It does that by
// replaying the kernel's launches alone, which leaves nonsense in the memory that they write.
func (d *Device) Profile(work func()) ([]KernelTime, error) {
	var all []operation
	d.profiled = &all
	work()
	d.profiled = nil

	byKernel := map[kernel][]operation{}
	for _, op := range all {
		byKernel[op.kernel] = append(byKernel[op.kernel], op)
	}
	var times []KernelTime
	for k, launches := range byKernel {
		total := KernelTime{Kernel: string(k), Launches: len(launches)}
		for some := range slices.Chunk(launches, maxQueue) {
			total.Time += d.timeAlone(some)
		}
		times = append(times, total)
	}
	slices.SortFunc(times, func(a, b KernelTime) int { return cmp.Compare(b.Time, a.Time) })
	return times, d.Wait()
}

// timeAlone returns the time of some launches, as a graph. Few launches are repeated, so that
// starting the graph and waiting for it count for little.
func (d *Device) timeAlone(launches []operation) time.Duration {
	const enoughLaunches = 32
	repeats := ceilDiv(enoughLaunches, len(launches))
	d.mu.Lock()
	defer d.mu.Unlock()
	d.finish()
	d.queue = append(d.queue, slices.Repeat(launches, repeats)...)
	graph := d.record()
	defer d.onThread(func() { d.api.destroyGraph(graph) })

	var took time.Duration
	for range 2 { // The first launch also sends the graph to the GPU.
		d.call(func() error {
			start := time.Now()
			launchErr := d.api.launchGraph(graph)
			waitErr := d.api.wait()
			took = time.Since(start)
			return cmp.Or(launchErr, waitErr)
		})
	}
	return took / time.Duration(repeats)
}
