package sb3

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
)

// resolve returns the settings of a model's run, under a user's flags. The notes say which
// hyperparameters are not carried over.
func resolve(m *model, n *normalizer, flags settings.Layer) (c settings.Config, notes []string, err error) {
	fixed := policySettings(m, n)
	if err := checkFlags(flags, fixed); err != nil {
		return c, nil, err
	}
	training, notes := trainingSettings(m, flags)
	c, err = settings.Resolve(settings.Layer{Values: slices.Concat(fixed, training)}, flags)
	if err != nil {
		return c, nil, err
	}

	updates := m.updates(&c)
	switch {
	case flags.Sets(settings.TotalTimesteps) && c.Updates() < updates:
		err = usage.Errorf("%s is %d, but the model has taken %d steps already",
			settings.TotalTimesteps, c.TotalTimesteps, m.Steps)
	case !flags.Sets(settings.TotalTimesteps) && updates > 0: // The run is then finished.
		c, err = c.With(assign(settings.TotalTimesteps, updates*c.BatchSize()))
	}
	return c, notes, err
}

// updates returns how many of a run's whole updates the model's steps make.
func (m *model) updates(c *settings.Config) int64 { return m.Steps / c.BatchSize() }

func assign[T string | bool | int | int64](name string, value T) settings.Assignment {
	return settings.Assignment{Name: name, Value: fmt.Sprint(value)}
}

func assignNumber(name string, value float64) settings.Assignment {
	return assign(name, strconv.FormatFloat(value, 'f', -1, 64))
}

// policySettings returns the settings without which a model's weights would mean something else.
func policySettings(m *model, n *normalizer) []settings.Assignment {
	criticHidden := hiddenWidths(m.Critic)
	if criticHidden == hiddenWidths(m.Actor) {
		criticHidden = "auto"
	}
	return []settings.Assignment{
		assign("hidden", hiddenWidths(m.Actor)),
		assign("critic-hidden", criticHidden),
		assign("activation", m.Activation),
		assign("channels", "none"),
		assign("encoder-size", "off"),
		assign("lstm-hidden-size", "off"),
		assign("use-last-action-reward", false),
		assign("fit-obs", true), // It has the environment describe the parts of its observation.
		assign("critic-obs", "off"),
		assign("norm-obs", n.normalizesObservations()),
		assign("squash-obs", false),
		assign("norm-reward", n.Returns != nil),
		assign("norm-value", false),
		assign("scale-actions", false),
		assign("clip-actions", true),
		assign(settings.InitFrom, ""),
	}
}

func hiddenWidths(layers []layer) string {
	var widths []string
	for _, l := range layers[:len(layers)-1] {
		widths = append(widths, strconv.Itoa(len(l.Bias)))
	}
	return cmp.Or(strings.Join(widths, ","), "none")
}

// checkFlags refuses flags for the settings that a model fixes.
func checkFlags(flags settings.Layer, fixed []settings.Assignment) error {
	for _, a := range fixed {
		if flags.Sets(a.Name) {
			return usage.Errorf("the model and its VecNormalize file decide %s; leave that flag out", a.Name)
		}
	}
	return nil
}

// hyperparameter is one of Stable-Baselines3's, and the setting that means the same.
type hyperparameter struct{ name, setting string }

var (
	generalHyperparameters = []hyperparameter{{"seed", settings.Seed}, {"n_envs", "num-envs"}, {"gamma", "gamma"}}
	// The other algorithms' values of these would not suit PPO.
	ppoHyperparameters = []hyperparameter{
		{"n_steps", "num-steps"}, {"n_epochs", "update-epochs"}, {"learning_rate", settings.LearningRate},
		{"gae_lambda", "gae-lambda"}, {"clip_range", "clip-coef"}, {"ent_coef", "ent-coef"}, {"vf_coef", "vf-coef"},
		{"max_grad_norm", "max-grad-norm"}, {"target_kl", "target-kl"},
	}
)

// trainingSettings returns the settings with which a model would train on as it did, as far
// as there are any. The notes name the hyperparameters for which there are none, and no flag.
func trainingSettings(m *model, flags settings.Layer) (values []settings.Assignment, notes []string) {
	values = []settings.Assignment{
		assign(settings.Preset, "cleanrl"),
		assign("one-instance", false), // One environment in training does not mean that there can be only one.
		assign("action-masks", m.Algorithm == maskablePPO),
	}
	values = append(values, logStdBounds(m.LogStd)...)

	carried := generalHyperparameters
	if m.isPPO() {
		carried = slices.Concat(carried, ppoHyperparameters)
		values = append(values, ppoSwitches(m)...)
	} else {
		notes = append(notes, "any further training is by PPO, with "+m.Algorithm+"'s gamma and n_envs")
	}
	for _, h := range carried {
		value, isSet := m.Hyperparameters[h.name]
		if !isSet {
			continue
		}
		obstacle := h.obstacle(value)
		switch {
		case obstacle == "":
			values = append(values, assignNumber(h.setting, *value))
		case !flags.Sets(h.setting):
			notes = append(notes, fmt.Sprintf("%s %s, and is not carried over; --%s sets it for further training",
				h.name, obstacle, h.setting))
		}
	}
	return values, notes
}

// obstacle says why the setting cannot take a value, which is nil for a schedule. It is "" if it can.
func (h hyperparameter) obstacle(value *float64) string {
	if value == nil {
		return "is a schedule"
	}
	if err := settings.Find(h.setting).Set(new(settings.Config), assignNumber(h.setting, *value).Value); err != nil {
		return fmt.Sprintf("is %g, which is out of range", *value)
	}
	return ""
}

// ppoSwitches returns the settings that stand for PPO's hyperparameters in another form.
func ppoSwitches(m *model) []settings.Assignment {
	number := func(name string) float64 { return *cmp.Or(m.Hyperparameters[name], new(float64)) }
	_, clipsValues := m.Hyperparameters["clip_range_vf"]
	_, choosesAdvantages := m.Hyperparameters["normalize_advantage"] // Early versions always normalised them.
	minibatches := math.Ceil(number("n_envs") * number("n_steps") / number("batch_size"))
	return []settings.Assignment{
		assignNumber("num-minibatches", minibatches),
		assign("anneal-lr", m.Hyperparameters["learning_rate"] == nil),
		assign("clip-vloss", clipsValues),
		assign("norm-adv", !choosesAdvantages || number("normalize_advantage") != 0),
	}
}

// logStdBounds widens the usual bound for a log-std that is beyond it, since Stable-Baselines3 has none.
func logStdBounds(logStd []float32) []settings.Assignment {
	const usualMost, most = 2, 20
	if len(logStd) == 0 || slices.Max(logStd) <= usualMost {
		return nil
	}
	return []settings.Assignment{assign("log-std-max", most)}
}
