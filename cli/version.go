package cli

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
)

const (
	versionFlag  = "--version"
	versionAbout = "Print the version"
)

// version is a release's, which the linker sets.
var version string

func (a app) printVersion() error {
	_, err := fmt.Fprintln(a.stdout, describeBuild())
	return err
}

func describeBuild() string {
	info, _ := debug.ReadBuildInfo()
	if info == nil {
		info = new(debug.BuildInfo)
	}
	return fmt.Sprintf("ppotui %s, %s, %s/%s", versionIn(version, info), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// versionIn returns ppotui's version in a build. In a user's own program the main
// module is theirs, and its version is not ppotui's.
func versionIn(linked string, info *debug.BuildInfo) string {
	ours := path.Dir(reflect.TypeFor[app]().PkgPath())
	found, host := info.Main.Version, ""
	for _, dep := range info.Deps {
		if dep.Path == ours {
			found = cmp.Or(dep.Replace, dep).Version
			host = " in " + info.Path
		}
	}
	return strings.TrimPrefix(cmp.Or(linked, found, "(devel)"), "v") + host
}
