package tui

import (
	"cmp"
	"slices"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

var mostEdited = []string{
	settings.LearningRate, "clip-coef", "ent-coef", "target-kl", "gamma", "gae-lambda",
	"update-epochs", "num-minibatches", "vf-coef",
}

// liveSettings returns those that may be edited, the most often edited first and the reward weights last.
func liveSettings(config *settings.Config) []*settings.Setting {
	live := config.LiveSettings()
	slices.SortStableFunc(live, func(a, b *settings.Setting) int {
		return cmp.Compare(rankAmong(mostEdited, a.Name), rankAmong(mostEdited, b.Name))
	})
	return live
}

// shownSettings returns the live settings for some lines. Where not all fit, the edited ones stay.
func shownSettings(lines int, config *settings.Config, edited []string) []*settings.Setting {
	klCoef := settings.Find(settings.KLCoef)
	shown := slices.DeleteFunc(liveSettings(config), func(s *settings.Setting) bool { return s == klCoef })
	if config.DesiredKL > 0 { // It is what sets the rate.
		desiredKL := settings.Find("desired-kl")
		shown = slices.DeleteFunc(shown, func(s *settings.Setting) bool { return s == desiredKL })
		shown = slices.Insert(shown, 1, desiredKL)
	}
	if config.InitFrom != "" {
		shown = slices.Insert(shown, 1, klCoef)
	}
	for i := len(shown) - 1; i > 0 && len(shown) > lines; i-- {
		if !slices.Contains(edited, shown[i].Name) {
			shown = slices.Delete(shown, i, i+1)
		}
	}
	return shown
}

func (m *model) drawHyperparameters(area screen.Area) {
	if area.H < 3 {
		return
	}
	inside := area.Box(border, plain.Text("Hyperparameters")).Pad(1)
	config := m.run.Status.Settings()
	edited := m.run.Status.Edited
	for y, s := range shownSettings(inside.H, &config, edited) {
		var mark []screen.Span
		value := plain.Text(settings.Brief(s.Get(&config)))
		if slices.Contains(edited, s.Name) {
			mark = spans(caution, "*")
			value.Style = caution
		}
		annealing := plain.Text("  ")
		if s.Name == settings.LearningRate && config.AnnealLR {
			annealing = muted.Text(" ↘")
		}
		valueAt := inside.PrintRight(y, value, annealing)
		names, _ := inside.SplitX(valueAt - 1)
		name := spans(muted, names.Shorten(s.Name, names.W-names.Width(mark...)))
		names.Print(0, y, slices.Concat(name, mark)...)
	}
}
