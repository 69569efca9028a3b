package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fakeSources returns a checkout in which every file holds "abc".
func fakeSources(t *testing.T) sources {
	t.Helper()
	files := fstest.MapFS{}
	for _, path := range []string{
		"LICENSE", "NOTICES", "built",
		"python/ppotui/__init__.py", "python/ppotui/py.typed", "python/ppotui/__pycache__/stale.pyc",
	} {
		files[path] = &fstest.MapFile{Data: []byte("abc")}
	}
	dir := t.TempDir()
	must(t, os.CopyFS(dir, files))
	return sources{dir, filepath.Join(dir, "built"), filepath.Join(dir, "NOTICES")}
}

// packed returns the name and the bytes of a wheel.
func packed(t *testing.T, from sources, target, version string) (string, []byte) {
	t.Helper()
	out := t.TempDir()
	must(t, pack(from, target, version, out))
	entries, err := os.ReadDir(out)
	must(t, err)
	data, err := os.ReadFile(filepath.Join(out, entries[0].Name()))
	must(t, err)
	return entries[0].Name(), data
}

func TestAWheelIsNamedForItsVersionAndPlatform(t *testing.T) {
	for _, tt := range []struct{ target, version, want string }{
		{"linux/amd64", "1.2.0", "1.2.0-py3-none-manylinux_2_17_x86_64.manylinux2014_x86_64"},
		{"linux/arm64", "1.2.0-rc.1", "1.2.0rc1-py3-none-manylinux_2_17_aarch64.manylinux2014_aarch64"},
		{"darwin/amd64", "1.2.0-beta2", "1.2.0b2-py3-none-macosx_12_0_x86_64"},
		{"darwin/arm64", "0.0.1-dev.20260102030405.g0abc", "0.0.1.dev20260102030405+g0abc-py3-none-macosx_12_0_arm64"},
	} {
		if got, _ := packed(t, fakeSources(t), tt.target, tt.version); got != "ppotui-"+tt.want+".whl" {
			t.Errorf("got %s, want %s", got, tt.want)
		}
	}
}

func TestAWheelHoldsThePackageTheCommandAndTheirRecord(t *testing.T) {
	_, data := packed(t, fakeSources(t), "linux/amd64", "1.2.0")
	wheel, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	const info, command = "ppotui-1.2.0.dist-info/", "ppotui-1.2.0.data/scripts/ppotui"
	copied := []string{
		"ppotui/__init__.py", "ppotui/py.typed", command, info + "licenses/LICENSE", info + "licenses/NOTICES",
	}

	var paths []string
	for _, f := range wheel.File {
		paths = append(paths, f.Name)
		if isExecutable := f.Mode()&0o111 != 0; isExecutable != (f.Name == command) {
			t.Errorf("%s has the mode %v", f.Name, f.Mode())
		}
	}
	if want := append(slices.Clip(copied), info+"METADATA", info+"WHEEL", info+"RECORD"); !slices.Equal(paths, want) {
		t.Errorf("got %q, want %q", paths, want)
	}

	// This is FIPS 180's digest of "abc", ba7816bf…, in base 64.
	const ofABC = ",sha256=ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0,3\n"
	for _, tt := range []struct{ path, holds string }{
		{"RECORD", strings.Join(copied, ofABC) + ofABC + info + "METADATA,sha256="},
		{"RECORD", "\n" + info + "RECORD,,\n"},
		{"METADATA", "\nVersion: 1.2.0\n"},
		{"WHEEL", "\nTag: py3-none-manylinux_2_17_x86_64\nTag: py3-none-manylinux2014_x86_64\n"},
	} {
		text, err := fs.ReadFile(wheel, info+tt.path)
		if err != nil || !strings.Contains(string(text), tt.holds) {
			t.Errorf("%s lacks %q: %v\n%s", tt.path, tt.holds, err, text)
		}
	}
}

func TestTheSameFilesGiveTheSameBytes(t *testing.T) {
	_, first := packed(t, fakeSources(t), "linux/amd64", "1.2.0")
	other := fakeSources(t)
	must(t, os.Chtimes(other.binary, time.Time{}, time.Unix(1e9, 0)))
	must(t, os.Chmod(other.notices, 0o700))
	if _, second := packed(t, other, "linux/amd64", "1.2.0"); !bytes.Equal(first, second) {
		t.Error("the wheels differ")
	}
}

func TestWhatCannotBePackedIsNamed(t *testing.T) {
	whole := fakeSources(t)
	for _, tt := range []struct {
		from                  sources
		target, version, want string
	}{
		{whole, "windows/amd64", "1.2.0", `"windows/amd64" has no platform tag`},
		{whole, "linux/amd64", "1.2.0-final", `"1.2.0-final" is not like 1.2.0`},
		{sources{whole.checkout, "nothing", whole.notices}, "linux/amd64", "1.2.0", "scripts/ppotui: open nothing"},
	} {
		if err := pack(tt.from, tt.target, tt.version, t.TempDir()); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("got %v, want %q", err, tt.want)
		}
	}
}
