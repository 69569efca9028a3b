package cli

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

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
	JSON bool `arg:"--json" help:"Print JSON: an object for each environment, or one for the comparison"`
}

func (a app) envs(c command, args []string) error {
	var o envsOptions
	switch err := parse(a, c, args, &o, nil); {
	case err != nil:
		return err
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
		if pixels, err := policy.Describe(&settings.Config{Env: id, EnvArgs: []envs.Arg{{Key: "obs", Value: "pixels"}}}); err == nil {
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
			if err := json.NewEncoder(a.stdout).Encode(e); err != nil {
				return err
			}
		}
		return nil
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tAGENTS\tOBSERVATIONS\tACTIONS\tTIME LIMIT")
	for _, e := range envEntries() {
		switch id := format.Printable(e.ID); {
		case e.Problem != "":
			fmt.Fprintf(table, "%s\t\t\t\t%s\n", id, format.Printable(e.Problem))
		case e.TimeLimit == 0:
			fmt.Fprintf(table, "%s\t%d\t%s\t%s\tnone\n", id, max(e.Agents, 1), e.observations(), e.actions())
		default:
			fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\n", id, max(e.Agents, 1), e.observations(), e.actions(), format.Count(int64(e.TimeLimit)))
		}
	}
	fmt.Fprintln(table, "\nA task with a vector or an image gives the image with --env-arg obs=pixels.\nAny other Gymnasium environment runs in Python, as --env gym:ID.")
	return table.Flush()
}
