package sb3

import (
	"cmp"
	"context"
	_ "embed" // for the Python source
	"encoding/json"
	"os"
	"strings"

	"github.com/ppotui/ppotui/internal/python"
	"github.com/ppotui/ppotui/internal/usage"
)

var (
	//go:embed python/read.py
	readSource string
	//go:embed python/ppotui_pickles.py
	picklesSource string
	//go:embed python/ppotui_saved_spaces.py
	spacesSource string
	//go:embed python/ppotui_saved_policy.py
	policySource string
)

// reader reads Stable-Baselines3's files in a Python, which is "" for the usual one.
type reader struct{ python string }

func (r reader) model(path string) (*model, error) {
	m := new(model)
	if err := r.read("model", path, m); err != nil {
		return nil, err
	}
	inputs := 0
	for _, p := range m.Observation {
		inputs += p.size()
	}
	if err := cmp.Or(checkLayers(m.Actor, inputs), checkLayers(m.Critic, inputs)); err != nil {
		return nil, usage.Errorf("%s is damaged: %w", path, err)
	}
	return m, nil
}

func (r reader) normalizer(path string) (*normalizer, error) {
	n := new(normalizer)
	if err := r.read("normalizer", path, n); err != nil {
		return nil, err
	}
	for _, p := range n.Observation {
		if s := p.Statistics; s != nil && (len(s.Mean) != p.size() || len(s.Var) != p.size()) {
			return nil, usage.Errorf("%s is damaged: its statistics do not fit its observation", path)
		}
	}
	return n, nil
}

// read has python/read.py describe a file of some kind, and decodes that into contents.
func (r reader) read(kind, path string, contents any) error {
	file, err := os.Open(path)
	if err != nil {
		return usage.Errorf("reading %s: %w", path, usage.Cause(err))
	}
	_ = file.Close() // It was opened only for a clearer error than Python's.

	var out strings.Builder
	program := python.Program{
		Source: readSource,
		Modules: []python.Module{
			{Name: "ppotui_pickles", Source: picklesSource},
			{Name: "ppotui_saved_spaces", Source: spacesSource},
			{Name: "ppotui_saved_policy", Source: policySource},
		},
		Needs:  "NumPy",
		Args:   []string{kind, path},
		Stdout: &out,
	}
	if err := python.Run(context.Background(), r.python, program); err != nil {
		return err
	}

	description := []byte(python.LastLine(out.String()))
	var verdict struct{ Refusal string }
	if err := cmp.Or(json.Unmarshal(description, &verdict), json.Unmarshal(description, contents)); err != nil {
		return usage.Errorf("%s is damaged: %w", path, err)
	}
	if verdict.Refusal != "" {
		return usage.Errorf("%s %s", path, verdict.Refusal)
	}
	return nil
}
