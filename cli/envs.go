package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/policy"
)

const verifyAction = "verify"

const envsHelp = `
verify plays a task, takes each step again in your own Gymnasium, and compares
the two. The options other than --json are for it.
`

type envsOptions struct {
	Action string `arg:"positional"`
	ID     string `arg:"positional"`
	verifyOptions
	JSON bool `arg:"--json"`
}

func (envsOptions) help() flagHelp {
	return flagHelp{"json": "Print JSON: an object for each environment, or one for the comparison"}
}

func (a app) envs(c command, args []string) error {
	var o envsOptions
	if err := parse(a, c, args, &o, nil); err != nil {
		return err
	}
	switch {
	case o.Action == "" && o.firstGiven() != "":
		return usage.Errorf("%s is for verify, as in: ppotui envs verify Hopper-v5", o.firstGiven())
	case o.Action == "":
		return a.listEnvs(o.JSON)
	case o.Action != verifyAction:
		return usage.Errorf("unknown action %s; the usage is: ppotui %s", literal.Quote(o.Action), c.synopsis)
	case o.ID == "":
		return usage.Errorf("verify needs a task's id, such as Hopper-v5; ppotui envs lists them")
	}
	return a.verifyEnv(&o)
}

// envEntry describes an environment as it is without arguments.
type envEntry struct {
	ID           string `json:"id"`
	Observations int    `json:"observations"`
	Continuous   int    `json:"continuous_actions"`
	Choices      []int  `json:"discrete_actions"`
	TimeLimit    int    `json:"time_limit"`
	// Agents is left out if there is one, and Image, its height, width and channels, if there is none.
	Agents int   `json:"agents,omitempty"`
	Image  []int `json:"image,omitempty"`
	// Pixels is the image that the argument obs=pixels gives instead, if the task takes it.
	Pixels []int `json:"pixels,omitempty"`
	// Problem says why it cannot be made so, if it cannot.
	Problem string `json:"problem,omitempty"`
}

func envEntries() (all []envEntry) {
	for _, id := range envs.IDs() {
		spec, err := policy.Describe(&settings.Config{Env: id})
		e := envEntry{
			ID: id, Observations: spec.Observation.Size, Image: imageOf(spec),
			Continuous: len(spec.Action.Low), Choices: append([]int{}, spec.Action.Choices...), TimeLimit: spec.TimeLimit,
		}
		if spec.Agents > 1 {
			e.Agents = spec.Agents
		}
		withPixels := settings.Config{Env: id, EnvArgs: []envs.Arg{{Key: "obs", Value: "pixels"}}}
		if pixels, err := policy.Describe(&withPixels); err == nil {
			e.Pixels = imageOf(pixels)
		}
		if err != nil {
			e.Problem = err.Error()
		}
		all = append(all, e)
	}
	return all
}

func imageOf(spec envs.Spec) []int {
	if image := spec.Observation.Image; image.Channels > 0 {
		return []int{image.Height, image.Width, image.Channels}
	}
	return nil
}

// observations describes them as "11", "84x84x1 + 3" or "20 or 64x64x3".
func (e *envEntry) observations() string {
	spell := func(image []int) string { return fmt.Sprintf("%dx%dx%d", image[0], image[1], image[2]) }
	text := strconv.Itoa(e.Observations)
	switch {
	case e.Image != nil && e.Observations > 0:
		return spell(e.Image) + " + " + text
	case e.Image != nil:
		return spell(e.Image)
	case e.Pixels != nil:
		return text + " or " + spell(e.Pixels)
	}
	return text
}

func (e *envEntry) actions() string {
	var parts []string
	if e.Continuous > 0 {
		parts = append(parts, fmt.Sprintf("%d continuous", e.Continuous))
	}
	for _, options := range e.Choices {
		parts = append(parts, fmt.Sprintf("1 of %d", options))
	}
	return strings.Join(parts, ", ")
}

func (a app) listEnvs(asJSON bool) error {
	if asJSON {
		for _, e := range envEntries() {
			if err := a.printJSON(e); err != nil {
				return err
			}
		}
		return nil
	}
	table := format.Table{Columns: []format.Column{
		{Title: "ID", Overflow: format.Wrap, Priority: 3},
		{Title: "AGENTS", Priority: 1},
		{Title: "OBSERVATIONS", Overflow: format.Wrap, Priority: 2},
		{Title: "ACTIONS", Overflow: format.Wrap},
		{Title: "TIME LIMIT", Overflow: format.Wrap},
	}}
	for _, e := range envEntries() {
		if e.Problem != "" {
			table.Add(e.ID, "", "", "", e.Problem)
			continue
		}
		timeLimit := "none"
		if e.TimeLimit > 0 {
			timeLimit = format.Count(int64(e.TimeLimit))
		}
		table.Add(e.ID, strconv.Itoa(max(e.Agents, 1)), e.observations(), e.actions(), timeLimit)
	}
	if err := table.Print(a.stdout); err != nil {
		return err
	}
	_, err := fmt.Fprint(a.stdout, `
A task with a vector or an image gives the image with --env-arg obs=pixels.
Any other Gymnasium environment runs in Python, as --env gym:ID, and a PettingZoo game as --env pettingzoo:MODULE.
`)
	return err
}
