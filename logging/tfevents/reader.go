package tfevents

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/ppotui/ppotui/logging/tfevents/pb"
)

// largestRecord is the most that is read into memory. A larger record holds
// another trainer's video or graph, and is passed over.
const largestRecord = 16 << 20

var (
	// ErrCut says that a file ends within a record, as it does while one is
	// being written and after a crash.
	ErrCut = errors.New("it ends in the middle of a record")
	// ErrCorrupt says that a file cannot be read any further.
	ErrCorrupt = errors.New("it is corrupt")
)

// Scan calls visit for each event of the size bytes in r, starting at an offset.
// It returns where the next scan should start.
func Scan(r io.ReaderAt, offset, size int64, visit func(*pb.Event)) (int64, error) {
	in := bufio.NewReaderSize(io.NewSectionReader(r, offset, size-offset), 1<<16)
	var header [headerSize]byte
	var record []byte
	for offset < size {
		if _, err := io.ReadFull(in, header[:]); err != nil {
			return offset, cutOr(err)
		}
		length := binary.LittleEndian.Uint64(header[:])
		left := size - offset - headerSize - checksumSize
		switch {
		case binary.LittleEndian.Uint32(header[lengthSize:]) != maskedChecksum(header[:lengthSize]):
			return offset, fmt.Errorf("%w at byte %d", ErrCorrupt, offset)
		case length > 1<<40:
			return offset, fmt.Errorf("%w at byte %d: a record claims %d bytes", ErrCorrupt, offset, length)
		case int64(length) > left:
			return offset, ErrCut
		}

		next := offset + headerSize + int64(length) + checksumSize
		if length > largestRecord {
			offset = next
			in.Reset(io.NewSectionReader(r, offset, size-offset))
			continue
		}
		record = slices.Grow(record[:0], int(length)+checksumSize)[:length+checksumSize]
		if _, err := io.ReadFull(in, record); err != nil {
			return offset, cutOr(err)
		}
		data := record[:length]
		if binary.LittleEndian.Uint32(record[length:]) != maskedChecksum(data) {
			return offset, fmt.Errorf("%w at byte %d", ErrCorrupt, offset)
		}
		event := new(pb.Event)
		if err := proto.Unmarshal(data, event); err != nil {
			return offset, fmt.Errorf("%w at byte %d", ErrCorrupt, offset)
		}
		visit(event)
		offset = next
	}
	return offset, nil
}

func cutOr(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCut
	}
	return err
}

// ScanFile is [Scan] on a file as it stands.
func ScanFile(path string, offset int64, visit func(*pb.Event)) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return offset, err
	}
	defer file.Close()
	stat, err := file.Stat()
	if err != nil {
		return offset, err
	}
	offset, err = Scan(file, offset, stat.Size(), visit)
	if err != nil {
		err = fmt.Errorf("event file %s: %w", path, err)
	}
	return offset, err
}

// Curves calls visit, in order, for the scalars, histograms and videos up to a step
// that no restart has discarded. The source is a run directory or one file. What
// follows a cut or a corrupt record in a file is left out, as in TensorBoard.
func Curves(source string, until int64, visit func(*pb.Event)) error {
	paths := []string{source}
	stat, err := os.Stat(source)
	if err == nil && stat.IsDir() {
		paths, err = Files(source)
	}
	if err != nil {
		return err
	}
	// The second pass stops where the first did, though a file may have grown.
	counts := make([]int, len(paths))
	var limits []int64
	for i, path := range paths {
		_, err := ScanFile(path, 0, func(event *pb.Event) {
			counts[i]++
			if IsRestart(event) {
				limits = append(limits, event.GetStep())
			}
		})
		if err != nil && !errors.Is(err, ErrCut) && !errors.Is(err, ErrCorrupt) {
			return err
		}
	}
	// An event counts if it lies before every later restart.
	limits = append(limits, until+1)
	for i := len(limits) - 2; i >= 0; i-- {
		limits[i] = min(limits[i], limits[i+1])
	}
	for i, path := range paths {
		_, _ = ScanFile(path, 0, func(event *pb.Event) { // The first pass has seen its errors.
			counts[i]--
			switch {
			case counts[i] < 0:
			case IsRestart(event):
				limits = limits[1:]
			case event.GetStep() < limits[0] && isCurve(event):
				visit(event)
			}
		})
	}
	return nil
}

func isCurve(event *pb.Event) bool {
	values := event.GetSummary().GetValue()
	return len(values) > 0 && values[0].GetTensor() == nil
}
