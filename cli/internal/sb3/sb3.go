// Package sb3 converts a Stable-Baselines3 model, and its VecNormalize file, to a policy that a run can
// start with. The user's Python reads the files, with the source in python/, and runs no code from them.
package sb3

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/ppo"
)

// Request names the files to convert.
type Request struct {
	// Model may lack its .zip.
	Model string
	// Normalizer is the VecNormalize file, or "none", or "" to look for it.
	Normalizer string
	// Flags are the user's settings, which name the environment.
	Flags settings.Layer
}

// Converted is a model as a run takes it.
type Converted struct {
	ppo.Imported
	// RecentReturns are those of the model's last training episodes, if it has them.
	RecentReturns []float64
}

// Convert reads a model, and fits it to an environment. It writes nothing.
func Convert(request Request, warn func(string)) (*Converted, error) {
	modelPath, err := findModel(request.Model)
	if err != nil {
		return nil, err
	}
	r := reader{python: settings.NamedPython(request.Flags)}
	m, err := r.model(modelPath)
	if err != nil {
		return nil, err
	}
	notes := []string{fmt.Sprintf("imported %s, with %s steps of %s", modelPath, format.Count(m.Steps), m.Algorithm)}

	normalizerPath, err := chooseNormalizer(m, modelPath, request.Normalizer, warn)
	if err != nil {
		return nil, err
	}
	n := new(normalizer) // This one leaves everything as it is.
	if normalizerPath != "" {
		n, err = r.normalizer(normalizerPath)
		if err != nil {
			return nil, err
		}
		if err := checkNormalizer(n, m.Observation); err != nil {
			return nil, usage.Errorf("%s does not fit %s: %w; either it is another model's, or there was "+
				"a VecFrameStack round the VecNormalize, which is not supported", normalizerPath, modelPath, err)
		}
		notes = append(notes, "its VecNormalize statistics are from "+normalizerPath)
	}

	converted, err := convert(m, n, request.Flags)
	if err != nil {
		return nil, err
	}
	converted.Notes = slices.Concat(notes, converted.Notes)
	return converted, nil
}

// chooseNormalizer returns the path of a model's VecNormalize file, or "" if it is to have none.
func chooseNormalizer(m *model, modelPath, typed string, warn func(string)) (string, error) {
	trainedWithout := m.Steps > 0 && !m.HadNormalizer
	switch {
	case literal.IsOff(typed), typed == "" && trainedWithout:
		return "", nil
	case typed != "" && !isFile(typed):
		hint := usage.Hint(typed, filesIn(filepath.Dir(typed), normalizerExtension), "check the path")
		return "", usage.Errorf("--vec-normalize: there is no file at %s; %s", typed, hint)
	case typed != "":
		if trainedWithout {
			warn(modelPath + " shows no sign of training under VecNormalize, but " + typed + " is applied as you ask")
		}
		return typed, nil
	}
	found := findNormalizer(modelPath)
	if found == "" && m.HadNormalizer {
		return "", usage.Errorf("%s was trained under VecNormalize, and would act wrongly without its statistics; "+
			"add --vec-normalize with the file that VecNormalize.save wrote%s, or --vec-normalize none if it had "+
			"norm_obs=False", modelPath, suchAs(filesIn(filepath.Dir(modelPath), normalizerExtension)))
	}
	return found, nil
}

// convert fits a model and its normaliser to the environment of some flags.
func convert(m *model, n *normalizer, flags settings.Layer) (*Converted, error) {
	config, notes, err := resolve(m, n, flags)
	if err != nil {
		return nil, err
	}
	env, err := config.MakeEnv()
	if err != nil {
		return nil, err
	}
	if closer, ok := env.(io.Closer); ok {
		defer closer.Close()
	}
	inputs, err := fit(m, env, config.ActionMasks)
	if err != nil {
		return nil, usage.Errorf("the model does not fit %s: %w; give the --env, --env-arg and --wrapper "+
			"that it was trained with", config.ShortEnv(), err)
	}
	tensors, err := tensorsOf(m, n, inputs)
	if err != nil {
		return nil, err
	}
	tensors.Timeline.Now = config
	imported := ppo.Imported{Config: config, Updates: m.updates(&config), Tensors: tensors, Notes: notes}
	return &Converted{Imported: imported, RecentReturns: m.RecentReturns}, nil
}
