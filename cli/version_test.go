package cli

import (
	"regexp"
	"runtime/debug"
	"testing"
)

func TestTheVersionIsPpotuisInAnyProgram(t *testing.T) {
	const module = "github.com/ppotui/ppotui"
	own := func(version string) *debug.BuildInfo {
		return &debug.BuildInfo{Path: module, Main: debug.Module{Path: module, Version: version}}
	}
	users := func(replace *debug.Module) *debug.BuildInfo {
		return &debug.BuildInfo{
			Path: "example.com/puck", Main: debug.Module{Path: "example.com/puck", Version: "v7.0.0"},
			Deps: []*debug.Module{
				{Path: module, Version: "v0.3.0", Replace: replace},
				{Path: "gonum.org/v1/gonum", Version: "v0.17.0"},
			},
		}
	}
	for _, tt := range []struct {
		linked string
		info   *debug.BuildInfo
		want   string
	}{
		{"1.2.3", own("v0.3.0"), "1.2.3"},
		{"", own("v0.3.0+dirty"), "0.3.0+dirty"},
		{"", own("(devel)"), "(devel)"},
		{"", new(debug.BuildInfo), "(devel)"},
		{"", users(nil), "0.3.0 in example.com/puck"},
		{"", users(&debug.Module{Path: "../ppotui", Version: "(devel)"}), "(devel) in example.com/puck"},
	} {
		if got := versionIn(tt.linked, tt.info); got != tt.want {
			t.Errorf("got %q, want %q", got, tt.want)
		}
	}
	if got := ppotui(t, "--version"); !regexp.MustCompile(`^ppotui \S+, go\S+, \w+/\w+\n$`).MatchString(got) {
		t.Errorf("--version prints %q", got)
	}
}
