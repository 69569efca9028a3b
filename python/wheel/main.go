// Wheel packs a ppotui binary and the Python package into a wheel. GoReleaser runs it
// from the root of the checkout, after each build.
//
// This package is not part of ppotui's stable API, and may change.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

func main() {
	binary := flag.String("binary", "", "the built ppotui")
	target := flag.String("target", "", "its system and architecture, as in linux/amd64")
	version := flag.String("version", "", "its version, as in 1.2.0-rc.1")
	notices := flag.String("notices", "", "the file with the licences of its libraries")
	out := flag.String("out", ".", "the directory to write the wheel to")
	flag.Parse()
	log.SetFlags(0)

	if err := pack(sources{".", *binary, *notices}, *target, *version, *out); err != nil {
		log.Fatalf("building the wheel: %v", err)
	}
}

// pack writes the wheel of a target and a version into a directory.
func pack(from sources, target, version, out string) error {
	name, err := newName(target, version)
	if err != nil {
		return err
	}
	files, err := contents(from, name)
	if err != nil {
		return err
	}
	data, err := archive(files, name.distInfo()+"/RECORD")
	if err != nil {
		return fmt.Errorf("compressing it: %w", err)
	}
	return os.WriteFile(filepath.Join(out, name.fileName()), data, 0o666)
}
