package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/settings"
)

// group is the heading under which the main help lists a command.
type group string

const (
	trainGroup  group = "Train"
	followGroup group = "Follow and steer"
	policyGroup group = "Use a policy"
	setUpGroup  group = "Set up"
)

func writeOverview(w io.Writer) {
	const column = 44
	fmt.Fprint(w, "ppotui trains reinforcement-learning policies with PPO, in the terminal.\n")
	for _, g := range []group{trainGroup, followGroup, policyGroup, setUpGroup} {
		fmt.Fprintf(w, "\n%s:\n", g)
		for _, c := range commands() {
			if c.group == g {
				writeEntry(w, "ppotui "+c.synopsis, c.about, column)
			}
		}
	}
	writeEntry(w, "ppotui "+versionFlag, versionAbout, column)
	fmt.Fprint(w, "\nEach command takes --help. The rest of this page is about training.\n\nEnvironments:\n")
	const inPython = ", any of Gymnasium's as gym:ID, any of PettingZoo's as pettingzoo:MODULE, " +
		"and your own as gym:FILE.py:NAME or pettingzoo:FILE.py:NAME"
	writeEntry(w, "", strings.Join(envs.IDs(), ", ")+inPython, 4)
}

func writeHelp(w io.Writer, c command) {
	if c.name == commands()[0].name {
		writeOverview(w)
	} else {
		fmt.Fprintf(w, "%s.\n\nUsage: ppotui %s\n", c.about, c.synopsis)
	}
	fmt.Fprint(w, c.more, "\nExamples:\n")
	for _, example := range c.examples {
		fmt.Fprintln(w, "  ppotui", example)
	}

	if len(c.syntax.options) > 0 {
		fmt.Fprint(w, "\nOptions:\n")
	}
	for _, o := range c.syntax.options {
		writeEntry(w, "--"+o.name+" "+o.placeholder, o.help, flagColumn)
	}
	if c.syntax.takesSettings {
		writeSettings(w, c.syntax)
	}
}

// flagColumn is where the text beside a flag starts.
const flagColumn = 28

const newRunNotes = `
* may change while the run trains.
--batch-size and --minibatch-size set num-envs and num-minibatches for you.
Flags override --config, which overrides the preset. Numbers may be 1e6, 1M or
1_000_000, and switches --anneal-lr, --no-anneal-lr or --anneal-lr=false.
`

const resumedRunNotes = `
* may also change while the run trains.
--minibatch-size sets num-minibatches for you.
The other settings of ppotui --help are fixed for a run, and may be repeated
with the values that it has. To change one, start a new run. If a Python file
has moved, give its new path in --env or --wrapper.
`

func writeSettings(w io.Writer, command syntax) {
	for _, group := range settings.Groups() {
		var entries strings.Builder
		for _, s := range group.Settings {
			if !command.lists(s.Name) {
				continue
			}
			flag := "--" + strings.Join(append([]string{s.Name}, s.Aliases...), ", --")
			if s.Change == settings.Live {
				flag += " *"
			}
			writeEntry(&entries, flag, fmt.Sprintf("%s (%s)", command.settingHelp(s), s.Accepts), flagColumn)
		}
		if entries.Len() > 0 {
			fmt.Fprintf(w, "\n%s:\n%s", group.Name, &entries)
		}
	}
	switch {
	case command.continuesRun:
		fmt.Fprint(w, resumedRunNotes)
	case command.listed == nil:
		fmt.Fprint(w, newRunNotes)
	}
}

// writeEntry writes a term, and its text wrapped in a column beside it.
func writeEntry(w io.Writer, term, text string, column int) {
	const width = 80
	term = "  " + strings.TrimSpace(term)
	if len(term) > column-2 {
		fmt.Fprintln(w, term)
		term = ""
	}
	// Lines break only at spaces, since ids and flags have hyphens.
	line := fmt.Sprintf("%-*s", column-1, term)
	for word := range strings.FieldsSeq(text) {
		if len(line) >= column && ansi.StringWidth(line+" "+word) > width {
			fmt.Fprintln(w, line)
			line = strings.Repeat(" ", column-1)
		}
		line += " " + word
	}
	fmt.Fprintln(w, line)
}
