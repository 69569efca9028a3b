package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"time"
)

// modified is the time of every file, so that the same files always give the same bytes.
var modified = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// archive returns a wheel of some files, and of their record under a path.
func archive(files []file, recordPath string) ([]byte, error) {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for _, f := range append(slices.Clip(files), record(files, recordPath)) {
		header := &zip.FileHeader{Name: f.path, Method: zip.Deflate, Modified: modified}
		header.SetMode(f.mode)
		entry, err := writer.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(f.data); err != nil {
			return nil, err
		}
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return buffer.Bytes(), nil
}

// record returns the list of each file's hash and size, which ends by naming itself.
func record(files []file, path string) file {
	var text []byte
	for _, f := range files {
		hash := sha256.Sum256(f.data)
		text = fmt.Appendf(text, "%s,sha256=%s,%d\n", f.path, base64.RawURLEncoding.EncodeToString(hash[:]), len(f.data))
	}
	return file{path, fmt.Appendf(text, "%s,,\n", path), plainMode}
}
