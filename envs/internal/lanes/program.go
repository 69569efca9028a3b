package lanes

import (
	"math"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Target is a way to run a graph.
type Target struct {
	Name  string
	Lanes int

	registers int
	// emit is nil for the interpreter.
	emit func([]instruction) []byte
}

var interpreter = &Target{Name: "interpreter", Lanes: interpreterLanes}

// Targets returns those that this processor can run: the interpreter, and then its own, narrowest first.
func Targets() []*Target { return append([]*Target{interpreter}, nativeTargets()...) }

// BestTarget returns the fastest target for some number of problems at once.
func BestTarget(problems int) *Target {
	best := interpreter
	for _, target := range nativeTargets() {
		if best == interpreter || problems > best.Lanes {
			best = target
		}
	}
	return best
}

// Program is a compiled graph. Any number of goroutines may run it, each on a [Frame] of its own.
type Program struct {
	// Target is the interpreter, whichever was asked for, if memory cannot be made executable.
	Target *Target

	slots     int32
	constants map[int32]uint64
	// A program has one of these.
	code        []byte
	interpreted interpreted
}

// Compile returns the graph as a program.
func (g *Graph) Compile(target *Target) *Program {
	nodes := g.optimized()
	if target.emit != nil {
		allocated := allocate(nodes, g.ports, target.registers)
		code, err := mapExecutable(target.emit(allocated.instructions))
		if err == nil {
			p := &Program{Target: target, slots: allocated.slots, constants: allocated.constants, code: code}
			runtime.AddCleanup(p, unmap, code)
			return p
		}
	}
	p := &Program{Target: interpreter}
	p.interpreted, p.slots, p.constants = newInterpreted(nodes, g.ports)
	return p
}

// protect is a variable so that a test can stand in for a system that refuses it.
var protect = unix.Mprotect

// mapExecutable copies code to new pages, which are never writable and executable at once.
func mapExecutable(code []byte) ([]byte, error) {
	pages, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	copy(pages, code)
	if err := protect(pages, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		unmap(pages)
		return nil, err
	}
	return pages, nil
}

func unmap(pages []byte) { _ = unix.Munmap(pages) } // It fails only for pages that are not mapped.

// Frame is the memory that a program runs in.
type Frame struct {
	program *Program
	lanes   int
	// values has all the lanes of each slot in turn, and starts on a cache line.
	values []float64
}

// NewFrame returns a frame whose ports hold zeros.
func (p *Program) NewFrame() *Frame {
	const cacheLine, valueBytes = 64, 8
	lanes := p.Target.Lanes
	values := make([]float64, int(p.slots)*lanes+2*cacheLine/valueBytes)
	misalignment := uintptr(unsafe.Pointer(&values[0])) % cacheLine
	values = values[(cacheLine-misalignment)/valueBytes:]
	for slot, bits := range p.constants {
		for lane := range lanes {
			values[int(slot)*lanes+lane] = math.Float64frombits(bits)
		}
	}
	return &Frame{program: p, lanes: lanes, values: values}
}

// Lanes returns how many problems the frame holds.
func (f *Frame) Lanes() int { return f.lanes }

// Write sets one lane of some ports, from the first on.
func (f *Frame) Write(lane, first int, values []float64) {
	at := first*f.lanes + lane
	for _, value := range values {
		f.values[at] = value
		at += f.lanes
	}
}

// Read gets one lane of some ports, from the first on.
func (f *Frame) Read(lane, first int, values []float64) {
	at := first*f.lanes + lane
	for i := range values {
		values[i] = f.values[at]
		at += f.lanes
	}
}

// Run runs the program. Only the first used lanes need results, but machine code computes
// all, and takes any branch that one of them does.
func (f *Frame) Run(used int) {
	p := f.program
	if p.code == nil {
		p.interpreted.run(f.values, used)
		return
	}
	call(&p.code[0], &f.values[0])
	runtime.KeepAlive(p)
}
