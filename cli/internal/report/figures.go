package report

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/cli/internal/figure"
)

const (
	mostPanels = 120
	// mostCurves is how many variants a panel can show legibly.
	mostCurves = 10
)

// namedFigure has its files' name, without the extension.
type namedFigure struct {
	name string
	figure.Figure
}

// figures returns one with every panel and, if there are several, one for each.
func (r *Report) figures() []namedFigure {
	all := namedFigure{name: "curves"}
	var singles []namedFigure
	variants, references := styles{}, styles{}
	taken := map[string]bool{}
	for _, a := range r.analyses {
		for _, t := range a.tasks {
			panel := a.panel(t, variants, references, &r.notes)
			all.Panels = append(all.Panels, panel)
			label := all.name + " " + t.name
			if len(r.analyses) > 1 {
				label += " " + a.metric.String()
			}
			single := figure.Figure{Panels: []figure.Panel{panel}}
			singles = append(singles, namedFigure{freeName(label, taken), single})
		}
	}
	if len(singles) == 1 {
		return []namedFigure{all}
	}
	return append([]namedFigure{all}, singles...)
}

// styles numbers names as they come, so that each looks the same in every panel.
type styles map[string]int

func (s styles) of(name string) int {
	if _, known := s[name]; !known {
		s[name] = len(s)
	}
	return s[name]
}

func (a *analysis) panel(t *taskResults, variants, references styles, notes *notes) figure.Panel {
	panel := figure.Panel{Title: t.name, YLabel: a.metric.String()}
	if a.namesNoTask() {
		panel.Title = ""
	}
	if panel.YLabel == returnName {
		panel.YLabel = "Training return"
	}
	shown := t.results
	if len(shown) > mostCurves {
		shown = a.ranked(t)[:mostCurves]
		notes.add(fmt.Sprintf("The figures show only the best %d variants, and curves.csv has all", mostCurves), t.name)
	}
	for _, r := range shown {
		if r.curve == nil && !r.isScored() {
			continue
		}
		curve := figure.Curve{Name: r.variant, Style: variants.of(r.variant)}
		for _, p := range r.curve {
			point := figure.Point{Step: p.step, Value: p.Value, Low: p.Low, High: p.High, Partial: p.runs < len(r.runs)}
			curve.Points = append(curve.Points, point)
		}
		if a.score == Evaluation && r.isScored() {
			step := float64(slices.Max(r.steps))
			curve.Evaluation = &figure.Point{Step: step, Value: r.mean.Value, Low: math.NaN(), High: math.NaN()}
		}
		panel.Curves = append(panel.Curves, curve)
	}
	for _, r := range t.references {
		reference := figure.Reference{Name: r.name, Style: references.of(r.name), Value: r.value}
		panel.References = append(panel.References, reference)
	}
	return panel
}

var unsafeInFileName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// freeName makes a label a file's name that shells and LaTeX take as it is. It differs from those
// that are taken even where case does not count.
func freeName(label string, taken map[string]bool) string {
	const longest = 100
	base := unsafeInFileName.ReplaceAllString(label, "-")
	base = strings.Trim(base[:min(len(base), longest)], "-")
	name := base
	for n := 1; taken[strings.ToLower(name)] || !strings.Contains(name, "-"); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	taken[strings.ToLower(name)] = true
	return name
}

func (r *Report) figureFiles(fonts *figure.Fonts) (files []file, err error) {
	for _, f := range r.figures() {
		for _, format := range []figure.Format{figure.PDF, figure.SVG, figure.PNG} {
			data, err := f.Encode(format, fonts)
			if err != nil {
				return nil, err
			}
			files = append(files, file{f.name + format.Extension, data})
		}
	}
	if missing := fonts.Missing(); missing != "" {
		r.notes.add("The PDF and PNG figures show code points for characters that no installed font has", missing)
	}
	return files, nil
}
