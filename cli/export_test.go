package cli

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

func TestExport(t *testing.T) {
	sandbox(t)
	ppotui(t, tiny+"--total-timesteps 256 --no-clip-actions --run-dir run")
	const want = "run/checkpoints/final.safetensors on Hopper-v5, step 256\n" +
		"wrote a.onnx: obs float32[batch, 11] -> action float32[batch, 3]\n"
	o := try("export run --onnx a.onnx")
	warned := strings.Contains(o.stderr, "warning: the policy was trained without clip-actions")
	if o.status != 0 || o.stdout != want || !warned {
		t.Fatalf("got %+v", o)
	}
	first, err := os.ReadFile("a.onnx")
	testenv.Must(t, err)
	for words, same := range map[string]bool{
		"run/checkpoints/final.safetensors":  true,
		"run/checkpoints/step-0.safetensors": false,
		"run --python no-such-python":        true,
	} {
		ppotui(t, "export --onnx a.onnx "+words)
		if again, err := os.ReadFile("a.onnx"); err != nil || bytes.Equal(again, first) != same {
			t.Errorf("%s: the same bytes should be %v; %v", words, same, err)
		}
	}

	for words, want := range map[string]string{
		"run":                   "--onnx is required; the usage is: ppotui export RUN|CHECKPOINT --onnx FILE",
		"run --onnx -":          "needs a file's name",
		"nothing --onnx b.onnx": "there is no run or checkpoint at nothing",
		"run --onnx run/checkpoints/final.safetensors":                                 "is not an ONNX model",
		"run --onnx b.onnx --env-arg exclude_current_positions_from_observation=false": "does not fit",
	} {
		if o := try("export " + words); o.status != 2 || o.stdout != "" || !strings.Contains(o.stderr, want) {
			t.Errorf("%s: got %+v, want %q", words, o, want)
		}
	}
}

func TestExportOfATeam(t *testing.T) {
	sandbox(t)
	const team = "--env " + testenv.Relay + " --ui json --num-envs 1 --num-steps 16 " +
		"--num-minibatches 1 --total-timesteps 16 "
	ppotui(t, team+"--run-dir apart")
	ppotui(t, team+"--run-dir shared --share-policy")
	read := func(path string) string {
		data, _ := os.ReadFile(path)
		return string(data)
	}

	got := ppotui(t, "export apart --onnx team.onnx")
	if !strings.Contains(got, "wrote team.agent_0.onnx: ") || !strings.Contains(got, "wrote team.agent_1.onnx: ") {
		t.Errorf("got %s", got)
	}
	ppotui(t, "export apart --onnx one.onnx --agent 1")
	if one := read("one.onnx"); one != read("team.agent_1.onnx") || one == read("team.agent_0.onnx") {
		t.Error("--agent 1 does not give agent 1's model")
	}
	ppotui(t, "export apart --onnx named.onnx --agent agent_1")
	if read("named.onnx") != read("one.onnx") {
		t.Error("a name does not give its agent's model")
	}
	ppotui(t, "export shared --onnx both.onnx")
	ppotui(t, "export shared --onnx one.onnx --agent 1")
	if read("one.onnx") != read("both.onnx") {
		t.Error("a shared policy has two models")
	}

	testenv.Must(t, os.WriteFile("b.agent_1.onnx", []byte("my notes"), 0o666))
	for words, want := range map[string]string{
		"b.onnx":           "b.agent_1.onnx exists and is not an ONNX model",
		"b.onnx --agent 2": "--agent: 2 is out of range (0 to 1)",
		"b.onnx --agent x": `--agent: there is no agent "x"; the agents are agent_0, agent_1`,
		"apart/":           "is a directory",
	} {
		o := try("export apart --onnx " + words)
		if o.status != 2 || !strings.Contains(o.stderr, want) || read("b.agent_0.onnx") != "" {
			t.Errorf("%s: got %+v, want %q and no file", words, o, want)
		}
	}
}
