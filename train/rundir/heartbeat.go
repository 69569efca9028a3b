package rundir

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/usage"
)

// On many cluster file systems a lock binds only its own host. Other hosts go by a
// heartbeat: the trainer touches its address file each HeartbeatPeriod, and counts
// as live until HeartbeatTimeout after the last touch.
const (
	HeartbeatPeriod  = time.Second
	HeartbeatTimeout = 30 * time.Second
)

// Address says where a run's trainer is.
type Address struct {
	PID  int    `json:"pid"`
	Host string `json:"host"`
	// Socket is where it listens, or "" if it takes no commands.
	Socket string `json:"socket"`
	Paused bool   `json:"paused,omitempty"`
	// Heartbeat is when the file was last touched.
	Heartbeat time.Time `json:"-"`
}

// IsHere reports whether the address is on this host.
func (a Address) IsHere() bool { return a.Host == "" || a.Host == hostname() }

func hostname() string {
	host, _ := os.Hostname() // Both sides then agree on "".
	return host
}

// ReadAddress returns the address that a run's latest trainer has left.
func ReadAddress(run string) (a Address, err error) {
	// NFS may answer a stat from its cache, but asks the server when a file is opened.
	file, err := os.Open(filepath.Join(run, AddressFile))
	if err != nil {
		return a, err
	}
	defer file.Close()
	stat, err := file.Stat()
	if err != nil {
		return a, err
	}
	a.Heartbeat = stat.ModTime()
	err = json.NewDecoder(file).Decode(&a)
	return a, err
}

// Elsewhere returns the address of a run's trainer, if it is live on another host.
func Elsewhere(run string) (Address, bool) {
	a, err := ReadAddress(run)
	return a, err == nil && !a.IsHere() && time.Since(a.Heartbeat).Abs() < HeartbeatTimeout
}

// refuseIfBeating returns an error if a run has a trainer that its lock does not
// show. locked says that this process has the lock, as it cannot on some file systems.
func refuseIfBeating(run string, locked bool) error {
	a, err := ReadAddress(run)
	if err != nil {
		return nil // No trainer has left an address.
	}
	if a.IsHere() && (locked || errors.Is(unix.Kill(a.PID, 0), unix.ESRCH)) {
		return nil
	}
	if time.Since(a.Heartbeat).Abs() >= HeartbeatTimeout {
		if alive := awaitHeartbeat(run, a); !alive {
			return nil
		}
	}
	return usage.Errorf("%s %w, on the host %s; see it with `ppotui attach %s`; "+
		"if that trainer has just died, try again in %v", run, ErrInUse, a.Host, format.ShellPath(run), HeartbeatTimeout)
}

// awaitHeartbeat reports whether a new heartbeat comes, since one may look old only because the hosts'
// clocks differ.
func awaitHeartbeat(run string, last Address) bool {
	time.Sleep(3 * HeartbeatPeriod)
	a, err := ReadAddress(run)
	return err == nil && !a.Heartbeat.Equal(last.Heartbeat)
}

// Announce writes this process's address, with the socket that it listens on.
func (d *Dir) Announce(socket string) error {
	d.addressMu.Lock()
	defer d.addressMu.Unlock()
	return d.writeAddress(Address{PID: os.Getpid(), Host: hostname(), Socket: socket})
}

func (d *Dir) writeAddress(a Address) error {
	data, err := json.Marshal(a)
	if err != nil {
		return err
	}
	err = d.write(func(path string) error { return WriteFile(filepath.Join(path, AddressFile), data) })
	if err == nil {
		d.address = a
	}
	return err
}

// Beat tells other hosts that the trainer is alive. A beat that fails is made up for
// by the next.
func (d *Dir) Beat(paused bool) {
	d.addressMu.Lock()
	defer d.addressMu.Unlock()
	err := d.write(func(path string) error { return unix.Utimes(filepath.Join(path, AddressFile), nil) })
	if errors.Is(err, fs.ErrNotExist) || d.address.PID == 0 || d.address.Paused != paused {
		_ = d.writeAddress(Address{PID: os.Getpid(), Host: hostname(), Socket: d.address.Socket, Paused: paused})
	}
}

// Withdraw removes this process's address, if it has written one.
func (d *Dir) Withdraw() {
	d.addressMu.Lock()
	defer d.addressMu.Unlock()
	if d.address.PID != 0 {
		// One that stays is like a crashed trainer's, which readers see through.
		_ = d.write(func(path string) error { return os.Remove(filepath.Join(path, AddressFile)) })
	}
	d.address = Address{}
}
