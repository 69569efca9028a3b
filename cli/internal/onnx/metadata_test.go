package onnx

import (
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/settings"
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
