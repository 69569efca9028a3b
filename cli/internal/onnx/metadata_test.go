package onnx

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/ppotui/ppotui/cli/internal/onnx/pb"
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
)

func TestAModelHoldsNoPathAndNoCredential(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"map", "/home/ada/my maps (2)/ring.yaml", "map=ring.yaml"},
		{"data", "~/data/prices.csv", "data=prices.csv"},
		{"data", "../ada/prices.csv", "data=prices.csv"},
		{"files", `["/home/ada/a.csv", "/home/ada/b c/d.csv"]`, `files=["a.csv", "d.csv"]`},
		{"files", "/home/ada/a.csv,/home/ada/b.csv", "files=b.csv"},
		{"store", "sqlite:////home/ada/a.db", "store=a.db"},
		{"options", "{'scene': '/home/ada/a.xml', 'dt': 0.1}", "options={'scene': 'a.xml', 'dt': 0.1}"},
		{"robot", "arm@/home/ada/arm.xml", "robot=arm@arm.xml"},
		{"scene", "a:/home/ada/b.xml", "scene=a:b.xml"},
		{"module_dir", "/home/ada", ""},
		{"api_token", "open-sesame", "api_token=<hidden>"},
		{"game", "ALE/Pong-v5", "game=ALE/Pong-v5"},
		{"server", "https://sim.test/v1", "server=https://sim.test/v1"},
	} {
		var config settings.Config
		config.SetEnvArg(envs.Arg{Key: c.key, Value: c.value})
		if got := portableArgs(&config); got != c.want {
			t.Errorf("%s gives %q, want %q", c.value, got, c.want)
		}
	}
}

func TestAModelHoldsWhatItsEnvironmentSays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy.onnx")
	_, _, err := WriteFiles(randomTeam(t, "share-policy=true .entry=joints"), 7, path, nil)
	testenv.Must(t, err)
	data, err := os.ReadFile(path)
	testenv.Must(t, err)
	var model pb.Model
	testenv.Must(t, proto.Unmarshal(data, &model))
	var entries []string
	for _, property := range model.MetadataProps {
		entries = append(entries, property.Key+": "+property.Value)
	}
	const want = "env: Noise-v0; env_args: entry=joints; step: 7; " +
		`spaces: {"agents":["agent_0","agent_1"],"values":2,"choices":[3,2]}; joints: hip,knee; units: SI`
	if got := strings.Join(entries, "; "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	_, _, err = WriteFiles(randomTeam(t, ".entry=step"), 7, path, nil)
	if err == nil || !strings.Contains(err.Error(), "the key step") {
		t.Errorf("a key that is taken gives %v", err)
	}
}
