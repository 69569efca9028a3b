package onnx

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"google.golang.org/protobuf/proto"

	"github.com/ppotui/ppotui/cli/internal/onnx/pb"
	"github.com/ppotui/ppotui/internal/usage"
)

// largestFile is protobuf's limit on a message, in bytes.
const largestFile = math.MaxInt32

// Save writes the model's file, whole or not at all. It replaces another ONNX
// model or an empty file, but nothing else.
func (m Model) Save(path string) error {
	target, err := destination(path)
	if err != nil {
		return err
	}
	if proto.Size(m.message) > largestFile {
		return usage.Errorf("the policy is larger than the 2 GiB that an ONNX file holds")
	}
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(m.message)
	if err != nil {
		return fmt.Errorf("encoding the model: %w", err)
	}
	file, err := renameio.NewPendingFile(target,
		renameio.WithTempDir(filepath.Dir(target)),
		renameio.WithPermissions(0o666),
		renameio.WithExistingPermissions())
	if err != nil {
		return usage.Errorf("creating %s: %w", path, usage.Cause(err))
	}
	defer func() { _ = file.Cleanup() }() // The write's error is the one to report.
	_, err = file.Write(data)
	if err == nil {
		err = file.CloseAtomicallyReplace()
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, usage.Cause(err))
	}
	return nil
}

// destination returns the file that path leads to, if a model may take its place.
func destination(path string) (string, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return path, nil
	}
	replaceable, err := isModelOrEmpty(path)
	switch {
	case err != nil:
		return "", usage.Errorf("opening %s: %w", path, usage.Cause(err))
	case !replaceable:
		return "", usage.Errorf("%s exists and is not an ONNX model; choose another name for --onnx", path)
	}
	return filepath.EvalSymlinks(path)
}

func isModelOrEmpty(path string) (bool, error) {
	stat, err := os.Stat(path)
	if err != nil || !stat.Mode().IsRegular() || stat.Size() > largestFile {
		return false, err
	}
	if stat.Size() == 0 {
		return true, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()

	// A model opens with the tag of its version, so a large file of another kind is seldom loaded.
	const versionTag = 0x08
	reader := bufio.NewReader(file)
	if start, err := reader.Peek(1); err != nil || start[0] != versionTag {
		return false, err
	}
	data, err := io.ReadAll(reader)
	if err != nil {
		return false, err
	}
	var m pb.Model
	return proto.Unmarshal(data, &m) == nil && m.IrVersion > 0 && len(m.Graph.GetOutput()) > 0, nil
}
