package report

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/cli/internal/figure"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

// manifestFile lists what a report has written in its folder, as sha256sum would.
const manifestFile = ".ppotui-report"

type file struct {
	name string
	data []byte
}

// entry is the file's line in a manifest.
func (f file) entry() string { return fmt.Sprintf("%x  %s\n", sha256.Sum256(f.data), f.name) }

// Write puts the report's files in a folder, and returns how many there are. It replaces or removes
// only what an earlier report wrote there, and nobody has changed since.
func (r *Report) Write(dir string, fonts *figure.Fonts) (int, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return 0, usage.Errorf("--out: %s cannot be a folder: %w", dir, usage.Cause(err))
	}
	files, err := r.figureFiles(fonts) // They come first, since they may add notes.
	if err != nil {
		return 0, err
	}
	files = append(files, file{"table.md", r.markdown()}, file{"table.tex", r.latex()})
	files = append(files, r.csvFiles()...)
	return len(files), replaceFiles(dir, files)
}

func replaceFiles(dir string, files []file) error {
	manifestPath := filepath.Join(dir, manifestFile)
	manifest, _ := readRegular(manifestPath) // Without one, nothing there is ours.
	earlier := slices.Collect(strings.Lines(string(manifest)))
	isUnchanged := func(name string) bool {
		data, err := readRegular(filepath.Join(dir, name))
		return err == nil && slices.Contains(earlier, file{name, data}.entry())
	}

	var entries, inTheWay []string
	for _, f := range files {
		entries = append(entries, f.entry())
		data, err := readRegular(filepath.Join(dir, f.name))
		isSame := err == nil && bytes.Equal(data, f.data)
		if !errors.Is(err, fs.ErrNotExist) && !isSame && !isUnchanged(f.name) {
			inTheWay = append(inTheWay, f.name)
		}
	}
	if len(inTheWay) > 0 {
		return usage.Errorf("%s holds %s, which you have made or changed and a report would overwrite; "+
			"move that away, or choose another --out", dir, some(inTheWay, 5, ", "))
	}

	// Until all is written the manifest lists both reports, so that an interrupted one can be repeated.
	if err := rundir.WriteFile(manifestPath, []byte(strings.Join(slices.Concat(entries, earlier), ""))); err != nil {
		return err
	}
	for _, entry := range earlier {
		_, name, _ := strings.Cut(strings.TrimSuffix(entry, "\n"), "  ")
		isStale := !slices.ContainsFunc(files, func(f file) bool { return f.name == name })
		if isStale && name == filepath.Base(name) && isUnchanged(name) {
			if err := os.Remove(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	for _, f := range files {
		if err := rundir.WriteFile(filepath.Join(dir, f.name), f.data); err != nil {
			return err
		}
	}
	return rundir.WriteFile(manifestPath, []byte(strings.Join(entries, "")))
}

// readRegular reads a file that is not a link, a folder or a pipe.
func readRegular(path string) ([]byte, error) {
	stat, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	if !stat.Mode().IsRegular() {
		return nil, fs.ErrInvalid
	}
	return os.ReadFile(path)
}
