package cli

import (
	"archive/zip"
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

func TestCommandsPointAStableBaselines3ModelToImport(t *testing.T) {
	sandbox(t)
	var model bytes.Buffer
	archive := zip.NewWriter(&model)
	_, err := archive.Create("policy.pth")
	testenv.Must(t, err)
	testenv.Must(t, archive.Close())
	testenv.Must(t, os.WriteFile("ppo.zip", model.Bytes(), 0o666))

	for _, command := range []string{
		"--init-from ppo.zip", "--init-from ppo --env CartPole-v1", "eval ppo.zip", "resume ppo.zip",
		"export ppo --onnx ppo.onnx", "attach ppo.zip", "envs verify Hopper-v5 --policy ppo.zip",
	} {
		if o := try(command); o.status != 2 || !strings.Contains(o.stderr, "`ppotui import ppo.zip --env ID") {
			t.Errorf("ppotui %s: %+v", command, o)
		}
	}
}

func TestImportNamesWhatIsMissing(t *testing.T) {
	sandbox(t)
	testenv.Must(t, os.WriteFile("ppo.zip", nil, 0o666))
	for command, cause := range map[string]string{
		"import ppo.zip":                                     "--env is required",
		"import pop.zip --env CartPole-v1":                   "did you mean ppo.zip?",
		"import ppo.zip --env CartPole-v1 --python ./absent": "./absent is not found",
	} {
		if o := try(command); o.status != 2 || !strings.Contains(o.stderr, cause) {
			t.Errorf("ppotui %s: %+v", command, o)
		}
	}
}
