package sb3

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

// among moves a test to a directory with some empty files.
func among(t *testing.T, files string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for file := range strings.FieldsSeq(files) {
		testenv.Must(t, os.MkdirAll(filepath.Dir(file), 0o777))
		testenv.Must(t, os.WriteFile(file, nil, 0o666))
	}
}

func TestAModelIsFoundWithoutItsExtension(t *testing.T) {
	among(t, "logs/Ant-v5.zip logs/Ant-v5/config.yml")
	if got, err := findModel("logs/Ant-v5/"); got != "logs/Ant-v5.zip" {
		t.Errorf("found %q (%v)", got, err)
	}
	for typed, want := range map[string]string{
		"logs":            "is a directory; name the .zip that model.save wrote, such as logs/Ant-v5.zip",
		"logs/Ant-v4.zip": "did you mean logs/Ant-v5.zip?",
	} {
		if _, err := findModel(typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", typed, err)
		}
	}
}

func TestOnlyAModelsOwnNormalizerIsFound(t *testing.T) {
	const zoo = "Ant.zip Ant/config.yml Ant/vecnormalize.pkl"
	for _, tt := range []struct{ name, model, others, want string }{
		{"a checkpoint", "a_b_20_steps.zip", "a_b_vecnormalize_20_steps.pkl", "a_b_vecnormalize_20_steps.pkl"},
		{"another step's", "a_20_steps.zip", "a_vecnormalize_10_steps.pkl", ""},
		{"the Zoo's last model", "Ant.zip", zoo, "Ant/vecnormalize.pkl"},
		{"the Zoo's best model", "best_model.zip", zoo, "Ant/vecnormalize.pkl"},
		{"the Zoo's checkpoint", "rl_model_20_steps.zip", zoo, "Ant/vecnormalize.pkl"},
		{"a stranger in the Zoo", "mine.zip", zoo, ""},
		{"another experiment's", "best_model.zip", "second/vecnormalize.pkl", ""},
		{"the only model", "logs/a.zip", "logs/vec_normalize.pkl", "logs/vec_normalize.pkl"},
		{"one of two models", "a.zip", "b.zip vec_normalize.pkl", ""},
		{"two files", "a.zip", "vecnormalize.pkl vec_normalize.pkl", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			among(t, tt.model+" "+tt.others)
			if got := findNormalizer(tt.model); got != tt.want {
				t.Errorf("found %q", got)
			}
		})
	}
}

func TestANormalizerIsNeitherForgottenNorImposed(t *testing.T) {
	with, without := &model{Steps: 1, HadNormalizer: true}, &model{Steps: 1}
	for _, tt := range []struct {
		name                string
		model               *model
		files, typed        string
		want, refusal, warn string
	}{
		{name: "found", model: with, files: "vec_normalize.pkl", want: "vec_normalize.pkl"},
		{name: "forgotten", model: with, files: "stats.pkl", refusal: "such as stats.pkl"},
		{name: "declined", model: with, files: "vec_normalize.pkl", typed: "none"},
		{name: "mistyped", model: with, files: "stats.pkl", typed: "stat.pkl", refusal: "did you mean stats.pkl?"},
		{name: "another's", model: without, files: "vec_normalize.pkl"},
		{name: "insisted on", model: without, files: "s.pkl", typed: "s.pkl", want: "s.pkl", warn: "no sign"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			among(t, "a.zip "+tt.files)
			var refusal, warning string
			got, err := chooseNormalizer(tt.model, "a.zip", tt.typed, func(text string) { warning = text })
			if err != nil {
				refusal = err.Error()
			}
			if got != tt.want || !says(refusal, tt.refusal) || !says(warning, tt.warn) {
				t.Errorf("got %q, the error %q and the warning %q", got, refusal, warning)
			}
		})
	}
}

// says reports whether a text has a wanted part, or is empty if none is wanted.
func says(text, wanted string) bool {
	return strings.Contains(text, wanted) && (text == "") == (wanted == "")
}
