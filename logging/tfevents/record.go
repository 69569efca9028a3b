// Package tfevents reads and writes TensorBoard's event files.
//
// This package is not part of ppotui's stable API, and may change.
package tfevents

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/ppotui/ppotui/logging/tfevents/pb"
)

// A record is a length, its checksum, the data, and the data's checksum.
const (
	lengthSize   = 8
	checksumSize = 4
	headerSize   = lengthSize + checksumSize
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func maskedChecksum(data []byte) uint32 {
	c := crc32.Checksum(data, castagnoli)
	return (c>>15 | c<<17) + 0xa282ead8
}

// AppendRecord appends an event to b, framed as a record.
func AppendRecord(b []byte, event *pb.Event) ([]byte, error) {
	start := len(b)
	b, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend(append(b, make([]byte, headerSize)...), event)
	if err != nil {
		return b[:start], err
	}
	header, data := b[start:start+headerSize], b[start+headerSize:]
	binary.LittleEndian.PutUint64(header, uint64(len(data)))
	binary.LittleEndian.PutUint32(header[lengthSize:], maskedChecksum(header[:lengthSize]))
	return binary.LittleEndian.AppendUint32(b, maskedChecksum(data)), nil
}

// IsEventFile reports whether TensorBoard reads a file of this name.
func IsEventFile(name string) bool {
	return strings.Contains(filepath.Base(name), "tfevents") && !strings.HasSuffix(name, ".profile-empty")
}

// Files returns a directory's event files in the order that TensorBoard reads them.
func Files(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if !entry.IsDir() && IsEventFile(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, err
}

// NextPath returns the path for a new event file. It sorts after the directory's
// others even if the clock has gone back, since TensorBoard never returns to an
// earlier name.
func NextPath(dir string, now time.Time) (string, error) {
	const prefix = "events.out.tfevents."
	paths, err := Files(dir)
	seconds := now.Unix()
	for _, path := range paths {
		var earlier int64
		if _, err := fmt.Sscanf(filepath.Base(path), prefix+"%10d", &earlier); err == nil {
			seconds = max(seconds, earlier+1)
		}
	}
	host, _ := os.Hostname() // It only tells files apart.
	name := fmt.Sprintf("%s%010d.%s.%d.0", prefix, seconds, strings.ReplaceAll(host, "/", "_"), os.Getpid())
	return filepath.Join(dir, name), err
}
