package onnx

import (
	"path/filepath"
	"regexp"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/settings"
)

// directories matches what comes before a file's name in a path from the root, a home or
// the working directory, even within a list or a dict. Its group is the character before that.
var directories = regexp.MustCompile(`(^|[\s,;=\[({"'])(?:\w+://|~[\w.-]*|\.\.?)?/(?:[^,;"']*/)?`)

// labelledDirectories is the same after a label, as in scene:/a/b.xml. It leaves a URL alone.
var labelledDirectories = regexp.MustCompile(`([:@])/[^/,;"'][^,;"']*/`)

// portableArgs returns the environment's arguments for a file that leaves this machine.
// A path is cut down to its file's name.
func portableArgs(c *settings.Config) string {
	var portable settings.Config
	for _, arg := range c.EnvArgs {
		if arg.Key != gym.ModuleDirArg {
			portable.EnvArgs = append(portable.EnvArgs, envs.Arg{Key: arg.Key, Value: withoutDirectories(arg.Value)})
		}
	}
	return portable.EnvArgsText()
}

func withoutDirectories(value string) string {
	if filepath.IsAbs(value) {
		return filepath.Base(value)
	}
	value = directories.ReplaceAllString(value, "$1")
	return labelledDirectories.ReplaceAllString(value, "$1")
}
