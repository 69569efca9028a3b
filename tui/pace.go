package tui

import (
	"io"
	"os"
	"sync"
	"time"
)

// bytesPerCell is the traffic a second that each cell of the window may cause:
// 16 KB/s at 120×40.
const bytesPerCell = 16_000.0 / (120 * 40)

// drivingAllowance multiplies that while the user drives. A walking robot changes most of the
// picture in every frame, and cannot be steered at the three frames a second that it would get.
const drivingAllowance = 3

// pacer holds updates back while the screen is over its traffic budget, so a busy
// page gets fewer frames and a slow link stays responsive. Keys are never held.
type pacer struct {
	updates <-chan Update
	hurried chan struct{}

	mu   sync.Mutex
	rate float64 // bytes a second
	// drainedAt is when a link of that rate will have carried the bytes written so far.
	drainedAt time.Time
}

func newPacer(updates <-chan Update) *pacer {
	p := &pacer{updates: updates, hurried: make(chan struct{}, 1)}
	p.setBudget(0, false)
	return p
}

func (p *pacer) setBudget(cells int, driving bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rate = bytesPerCell * float64(max(cells, 120*40))
	if driving {
		p.rate *= drivingAllowance
	}
}

// spend counts bytes that were written. The backlog is capped, so that a burst of
// keys cannot freeze the charts for long.
func (p *pacer) spend(bytes int) {
	const longestBacklog = time.Second
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	backlog := max(p.drainedAt.Sub(now), 0) + time.Duration(float64(bytes)/p.rate*float64(time.Second))
	p.drainedAt = now.Add(min(backlog, longestBacklog))
}

func (p *pacer) backlog() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Until(p.drainedAt)
}

// hurry lets through what is being held, since the user is waiting for it.
func (p *pacer) hurry() {
	select {
	case p.hurried <- struct{}{}:
	default:
	}
}

// next waits for an update, and gathers more until the budget allows a frame.
func (p *pacer) next() []Update {
	batch := []Update{<-p.updates}
	for p.backlog() > 0 {
		select {
		case u := <-p.updates:
			batch = append(batch, u)
		case <-time.After(p.backlog()):
		case <-p.hurried:
			return batch
		}
	}
	return batch
}

// meteredFile is a terminal whose output counts against a pacer's budget.
type meteredFile struct {
	terminalFile
	pacer *pacer
}

// terminalFile is what Bubble Tea needs of a terminal.
type terminalFile interface {
	io.ReadWriteCloser
	Fd() uintptr
}

func (f meteredFile) Write(b []byte) (int, error) {
	f.pacer.spend(len(b))
	return f.terminalFile.Write(b)
}

func (p *pacer) meter(t Terminal) Terminal {
	if file, ok := t.Out.(*os.File); ok {
		t.Out = meteredFile{file, p}
	}
	return t
}
