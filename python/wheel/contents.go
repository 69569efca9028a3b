package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// sources are the paths that a wheel's files come from.
type sources struct{ checkout, binary, notices string }

// file is a file in a wheel.
type file struct {
	path string
	data []byte
	mode fs.FileMode
}

const (
	plainMode      = 0o644
	executableMode = 0o755
)

// metadataFormat takes the version.
const metadataFormat = `Metadata-Version: 2.4
Name: ppotui
Version: %s
Summary: A PPO trainer for the terminal, and its policies in Python
License-Expression: MIT
License-File: LICENSE
License-File: NOTICES
Classifier: Typing :: Typed
Requires-Python: >=3.8
Requires-Dist: numpy
Requires-Dist: onnxruntime
`

// contents returns all of a wheel's files but its RECORD, with the metadata last.
func contents(from sources, n name) ([]file, error) {
	packageDir := filepath.Join(from.checkout, "python", "ppotui")
	entries, err := os.ReadDir(packageDir)
	if err != nil {
		return nil, err
	}
	type copied struct {
		source, path string
		mode         fs.FileMode
	}
	var copies []copied
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".py" || entry.Name() == "py.typed" {
			copies = append(copies, copied{filepath.Join(packageDir, entry.Name()), "ppotui/" + entry.Name(), plainMode})
		}
	}
	copies = append(copies,
		copied{from.binary, n.scripts() + "/ppotui", executableMode},
		copied{filepath.Join(from.checkout, "LICENSE"), n.distInfo() + "/licenses/LICENSE", plainMode},
		copied{from.notices, n.distInfo() + "/licenses/NOTICES", plainMode})

	var files []file
	for _, c := range copies {
		data, err := os.ReadFile(c.source)
		if err != nil {
			return nil, fmt.Errorf("reading its %s: %w", c.path, err)
		}
		files = append(files, file{c.path, data, c.mode})
	}
	return append(files,
		file{n.distInfo() + "/METADATA", fmt.Appendf(nil, metadataFormat, n.version), plainMode},
		file{n.distInfo() + "/WHEEL", wheelFile(n), plainMode}), nil
}

// wheelFile returns the file that tells an installer of the wheel's format and tags.
func wheelFile(n name) []byte {
	text := []byte("Wheel-Version: 1.0\nGenerator: ppotui\nRoot-Is-Purelib: false\n")
	for _, platform := range n.platforms {
		text = fmt.Appendf(text, "Tag: %s-%s\n", anyPython, platform)
	}
	return text
}
