package rundir

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ppotui/ppotui/internal/settings"
)

// configHeading is the first line of every config that a run has written.
const configHeading = "# `ppotui --config FILE` on this file repeats the run.\n"

// WholeHeading marks another file that ppotui has written every setting to. It is read as a run's
// config is, so what it lacks does not come from a later preset.
const WholeHeading = "# No preset adds to these settings.\n"

// checksumLine is the second line. Its checksum is that of all that follows.
const checksumLine = "# `ppotui resume` takes up your edits of this file, which it tells by this checksum: %08x\n"

func withChecksum(body []byte) []byte {
	return slices.Concat([]byte(configHeading), fmt.Appendf(nil, checksumLine, crc32.ChecksumIEEE(body)), body)
}

// isUnedited reports whether a config is as a trainer wrote it.
func isUnedited(config []byte) bool {
	start := len(withChecksum(nil))
	return len(config) >= start && bytes.Equal(withChecksum(config[start:]), config)
}

// WriteConfig writes the config that repeats the run. If the user has edited the
// file since this trainer read it, that version is kept, and its path is returned.
// Only one goroutine at a time may call it.
func (d *Dir) WriteConfig(c *settings.Config) (keptAs string, err error) {
	err = d.write(func(dir string) error {
		path := filepath.Join(dir, ConfigFile)
		config := withChecksum(slices.Concat([]byte("\n"), c.YAML(), settings.CopiesYAML(CopiesOf(dir, c))))
		present, readErr := os.ReadFile(path)
		if readErr == nil && bytes.Equal(config, d.config) {
			return nil // Any edit stays for the next resume.
		}
		if readErr == nil && !bytes.Equal(present, d.config) {
			keptAs = editedConfigPath(dir)
			if err := WriteFile(keptAs, present); err != nil {
				return err
			}
		}
		if err := WriteFile(path, config); err != nil {
			return err
		}
		d.config = config
		return nil
	})
	return keptAs, err
}

// editedConfigPath returns a free name for a user's version of the config.
func editedConfigPath(dir string) string {
	for n := 1; ; n++ {
		path := filepath.Join(dir, fmt.Sprintf("config.edited-%d.yaml", n))
		if !exists(path) {
			return path
		}
	}
}

// ReadConfig reads a run's config.
func ReadConfig(run string) (settings.Config, error) {
	layer, err := ReadLayer(filepath.Join(run, ConfigFile))
	if err != nil {
		return settings.Config{}, err
	}
	return settings.Restore(layer)
}

// ReadEditedConfig reads a run's config if the user may have edited it. It reports
// false if the config is as a trainer wrote it, or is not there.
func ReadEditedConfig(run string) (settings.Layer, bool, error) {
	path := filepath.Join(run, ConfigFile)
	config, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || isUnedited(config) {
		return settings.Layer{}, false, nil
	}
	layer, err := ReadLayer(path)
	return layer.AsStored(), err == nil, err
}

// ReadLayer reads any config file. One that a run wrote comes with that run's
// credentials and copies of files, if it still lies beside them.
func ReadLayer(path string) (settings.Layer, error) {
	data, err := settings.ReadBytes(path)
	if err != nil {
		return settings.Layer{}, err
	}
	layer, err := settings.ParseYAML(path, data)
	if err != nil {
		return layer, err
	}
	has := func(heading string) bool { return bytes.Contains(data, bytes.TrimSpace([]byte(heading))) }
	if has(configHeading) || has(WholeHeading) {
		layer = layer.AsStored()
	}

	dir := filepath.Dir(path)
	if IsRun(dir) {
		layer.Local = localBeside(dir, layer.Local)
		if c, err := settings.Restore(layer); err == nil { // Whoever uses the layer reports an error.
			layer.Local.Records = recordsOf(dir, &c)
		}
	}
	return layer, nil
}
