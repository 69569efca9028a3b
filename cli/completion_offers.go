package cli

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/rundir"
	"github.com/ppotui/ppotui/train/session"
)

// offerKind tells a shell's script what to do with an offer.
type offerKind string

const (
	offerWords offerKind = "words"
	// offerStems are words that go on, so no space follows them.
	offerStems offerKind = "stems"
	// The shell finds files and directories itself, and knows how to quote them.
	offerFiles       offerKind = "files"
	offerDirectories offerKind = "directories"
)

// offer is what a word may become. The zero value offers nothing.
type offer struct {
	kind       offerKind
	candidates []candidate
}

type candidate struct{ word, about string }

// add offers a word if it starts with what has been typed.
func (o *offer) add(typed, word, about string) {
	if strings.HasPrefix(word, typed) {
		o.candidates = append(o.candidates, candidate{word, about})
	}
}

func (o offer) isEmpty() bool {
	return len(o.candidates) == 0 && o.kind != offerFiles && o.kind != offerDirectories
}

// after puts a prefix before each word.
func (o offer) after(prefix string) offer {
	for i := range o.candidates {
		o.candidates[i].word = prefix + o.candidates[i].word
	}
	return o
}

// write prints the kind, and then a line for each word, with a tab before any description.
func (o offer) write(w io.Writer) error {
	text := string(cmp.Or(o.kind, offerWords)) + "\n"
	for _, c := range o.candidates {
		text += strings.TrimSuffix(c.word+"\t"+c.about, "\t") + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

func needsQuoting(word string) bool { return format.ShellPath(word) != word }

// among offers some words. The scripts quote nothing, so those that need it are left out.
func among(words []string, typed string) (o offer) {
	for _, word := range words {
		if !needsQuoting(word) {
			o.add(typed, word, "")
		}
	}
	return o
}

// values completes an option or an argument by its choices, or else its placeholder.
func (o option) values(word string) offer {
	placeholder, _, _ := strings.Cut(o.placeholder, ".")
	switch placeholder {
	case "ID":
		return among(envs.IDs(), word)
	case "RUN":
		return runsOr(offerDirectories, word)
	case "RUN|CHECKPOINT":
		return runsOr(offerFiles, word)
	case "NAME=VALUES":
		return settingAssignments(word, func(s *settings.Setting) bool { return s.Name != "seed" })
	case "TAG":
		return measures(word)
	case "DIR", "LOGDIR", "FOLDER":
		return offer{kind: offerDirectories}
	case "FILE", "PATH":
		return offer{kind: offerFiles}
	}
	return among(o.choices, word)
}

// measures completes what a sweep ranks by. Only an environment knows its own statistics.
func measures(word string) offer {
	if o := among(sweep.GeneralMeasures(), word); !o.isEmpty() {
		return o
	}
	o := among([]string{sweep.StatPrefix}, word)
	o.kind = offerStems
	return o
}

func settingValues(s *settings.Setting, word string) offer {
	switch s.Name {
	case settings.Env:
		return among(envs.IDs(), word)
	case settings.Python, settings.Wrapper:
		return offer{kind: offerFiles}
	case settings.InitFrom:
		return runsOr(offerFiles, word)
	}
	return among(s.Words, word)
}

// runsOr offers the runs that ls lists, by their paths or else their names under
// runs/. If none fits, or one needs quoting, it leaves the word to the shell.
func runsOr(paths offerKind, word string) offer {
	var byPath, byName offer
	for _, run := range rundir.Known() {
		byPath.add(word, run, "")
		if name, isUnderRoot := strings.CutPrefix(run, rundir.Root+string(filepath.Separator)); isUnderRoot {
			byName.add(word, name, "")
		}
	}
	o := byPath
	if o.isEmpty() {
		o = byName
	}
	if o.isEmpty() || slices.ContainsFunc(o.candidates, func(c candidate) bool { return needsQuoting(c.word) }) {
		return offer{kind: paths}
	}
	return o
}

func ctlArguments(earlier []string, word string) (o offer) {
	switch len(earlier) {
	case 0:
		return runsOr(offerDirectories, word)
	case 1:
		for _, a := range actions() {
			o.add(word, a.name, a.about)
		}
		return o
	}
	op := protocol.Op(earlier[1])
	switch {
	case op == protocol.Set:
		o = settingAssignments(word, func(s *settings.Setting) bool { return s.Change == settings.Live })
		for _, weight := range rewardSettingsOf(earlier[0]) {
			o.add(word, weight.Name+"=", weight.Help)
		}
	case (op == protocol.Rollback || op == protocol.Evaluate) && len(earlier) == 2:
		return checkpointsOf(earlier[0], word)
	}
	return o
}

// settingAssignments completes NAME=VALUE, with the names of the settings that fit.
func settingAssignments(word string, fits func(*settings.Setting) bool) offer {
	name, value, hasValue := strings.Cut(word, "=")
	if s := settings.Find(name); hasValue && s != nil {
		return settingValues(s, value).after(name + "=")
	}
	o := offer{kind: offerStems}
	for _, s := range settings.All() {
		if fits(s) {
			o.add(word, s.Name+"=", s.Help)
		}
	}
	return o
}

// rewardSettingsOf returns the settings of a run's reward weights, or none if it cannot be read.
func rewardSettingsOf(run string) []*settings.Setting {
	dir, err := session.Locate(run)
	if err != nil {
		return nil
	}
	config, err := rundir.ReadConfig(dir)
	if err != nil {
		return nil
	}
	return config.RewardSettings()
}

func checkpointsOf(run, word string) offer {
	var names []string
	if dir, err := session.Locate(run); err == nil {
		for _, e := range slices.Concat(rundir.Checkpoints(dir), rundir.Branches(dir)) {
			names = append(names, rundir.ShortName(dir, e.Path))
		}
	}
	if o := among(names, word); !o.isEmpty() {
		return o
	}
	return offer{kind: offerFiles}
}

func envsArguments(earlier []string, word string) offer {
	switch len(earlier) {
	case 0:
		return among([]string{verifyAction}, word)
	case 1:
		return among(envs.IDs(), word)
	}
	return offer{}
}
