package settings_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/task"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/settings.md")

func reference(t *testing.T) string {
	t.Helper()
	resolve := func(words string) *settings.Config {
		c, err := settings.Resolve(testenv.Layer(words))
		testenv.Must(t, err)
		return &c
	}
	base := resolve("env=Hopper-v5 preset=cleanrl")
	changes := map[settings.Mutability]string{
		settings.OnFork: "in a fork", settings.OnResume: "on resume", settings.Live: "live",
	}
	var b strings.Builder
	for _, group := range settings.Groups() {
		fmt.Fprintf(&b, "\n### %s\n\n", group.Name)
		b.WriteString("| Setting | Changes | `cleanrl` | Values | Meaning |\n|---|---|---|---|---|\n")
		for _, s := range group.Settings {
			value := s.Get(base)
			if s.Free || s.Name == settings.Preset {
				value = ""
			}
			names := strings.Join(append([]string{s.Name}, s.Aliases...), "`, `")
			fmt.Fprintf(&b, "| `%s` | %s | %s | %s | %s |\n", names, changes[s.Change], value, s.Accepts, s.Help)
		}
	}

	b.WriteString("\n### Where the presets differ from that\n\n| Preset | Environment | Settings |\n|---|---|---|\n")
	const inShortRun = ", in a short run"
	rows := [][2]string{
		{"cleanrl", "CartPole-v1"}, {"recurrent", "CartPoleNoVel-v1"}, {"atari", "CartPoleNoVel-v1"},
		{"racing", "Racing-v0"}, {"teams", "Landmarks-v0"}, {"finetune", "Hopper-v5"},
	}
	for _, id := range envs.IDs() {
		if id != testenv.ID && id != testenv.Relay && id != testenv.Rover && id != testenv.Nim {
			rows = append(rows, [2]string{"tuned", id})
		}
		if task.Lookup(id).Tuned.ForLongRuns != "" {
			rows = append(rows, [2]string{"tuned", id + inShortRun})
		}
	}
	for _, row := range rows {
		words := "preset=" + row[0] + " env=" + strings.Replace(row[1], inShortRun, " total-timesteps=1M", 1)
		if row[0] == "finetune" {
			words += " init-from=RUN"
		}
		c := resolve(words)
		var differences []string
		for _, s := range settings.All() {
			if s.Get(c) != s.Get(base) && !slices.Contains([]string{settings.Env, settings.Preset}, s.Name) {
				differences = append(differences, s.Name+" "+s.Get(c))
			}
		}
		fmt.Fprintf(&b, "| `%s` | %s | %s |\n", row[0], row[1], strings.Join(differences, ", "))
	}
	return b.String()
}

func TestTheReferencePageIsCurrent(t *testing.T) {
	const path, marker = "../../docs/settings.md", "<!-- `make generate` writes the rest of this page. -->\n"
	page, err := os.ReadFile(path)
	testenv.Must(t, err)
	prose, _, _ := strings.Cut(string(page), marker)
	want := prose + marker + reference(t)
	if *update {
		testenv.Must(t, os.WriteFile(path, []byte(want), 0o644))
	} else if string(page) != want {
		t.Error("docs/settings.md is out of date; run make generate")
	}
}
