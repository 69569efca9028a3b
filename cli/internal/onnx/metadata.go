package onnx

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/cli/internal/onnx/pb"
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/policy"
)

// ownKeys are those of the metadata that an environment's entries cannot have.
var ownKeys = []string{"env", "env_args", "step", "observation", "agent", "spaces"}

// metadata returns a model's entries. The environment's come last, in the order of their keys.
func metadata(p *policy.Policy, member int, env Description, step int64) ([]*pb.Model_Property, error) {
	properties := []*pb.Model_Property{
		{Key: "env", Value: p.Config.ShortEnv()},
		{Key: "env_args", Value: portableArgs(&p.Config)},
		{Key: "step", Value: strconv.FormatInt(step, 10)},
	}
	if lines := layout(p.Spec.Of(member).Observation); len(lines) > 0 {
		properties = append(properties, &pb.Model_Property{Key: "observation", Value: strings.Join(lines, "\n")})
	}
	if len(p.Members) > 1 {
		properties = append(properties, &pb.Model_Property{Key: "agent", Value: strconv.Itoa(member)})
	}
	spaces, err := encodeSpaces(p, member, env)
	if err != nil {
		return nil, err
	}
	properties = append(properties, &pb.Model_Property{Key: "spaces", Value: spaces})
	for _, key := range slices.Sorted(maps.Keys(env.Metadata)) {
		if slices.Contains(ownKeys, key) {
			return nil, usage.Errorf("%s gives the model's metadata the key %s, which export has a use for; rename it",
				p.Config.ShortEnv(), key)
		}
		properties = append(properties, &pb.Model_Property{Key: key, Value: env.Metadata[key]})
	}
	return properties, nil
}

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
