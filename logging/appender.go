package logging

import "io"

// backlogLimit is how many bytes wait for a disk that is full.
const backlogLimit = 8 << 20

// File is what a log is appended to.
type File interface {
	io.WriteCloser
	Sync() error
}

// appender adds records to a file. After a failed write it carries on from the
// same byte, so a full disk can delay records or cost whole ones, but never
// leaves a torn one in the middle of the file.
type appender struct {
	file    File
	backlog []byte
	failed  bool
	dropped int
	dirty   bool // written, but not synced
}

func (a *appender) append(record []byte) {
	if len(a.backlog) > backlogLimit && !a.failed {
		a.failed = a.write() != nil
	}
	if len(a.backlog) > backlogLimit {
		a.dropped++
		return
	}
	a.backlog = append(a.backlog, record...)
}

func (a *appender) write() error {
	if len(a.backlog) == 0 {
		return nil
	}
	n, err := a.file.Write(a.backlog)
	unwritten := copy(a.backlog, a.backlog[n:])
	a.backlog = a.backlog[:unwritten]
	a.dirty = true
	return err
}

// Flush implements part of [Sink].
func (a *appender) Flush(durable bool) (dropped int, err error) {
	err = a.write()
	if err == nil && durable && a.dirty {
		err = a.file.Sync()
		a.dirty = false
	}
	a.failed = err != nil
	dropped = a.dropped
	a.dropped = 0
	return dropped, err
}

// Close implements part of [Sink].
func (a *appender) Close() error { return a.file.Close() }
