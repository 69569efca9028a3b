package child

import (
	"slices"
	"strings"

	"github.com/ppotui/ppotui/train/rundir"
)

// tail keeps the end of what a child prints on standard error, and a little of the start.
type tail struct{ data []byte }

func (t *tail) Write(b []byte) (int, error) {
	const keptStart, keptEnd = 64 << 10, 256 << 10
	t.data = append(t.data, b...)
	if len(t.data) > 2*keptEnd {
		t.data = slices.Concat(t.data[:keptStart], []byte(rundir.OmissionMark), t.data[len(t.data)-keptEnd:])
	}
	return len(b), nil
}

// messages returns the child's first few different warnings, and the error that it ended with, or "".
func (t *tail) messages() (warnings []string, lastError string) {
	const mostKept = 16
	for line := range strings.SplitSeq(string(t.data), "\n") {
		message, ours := strings.CutPrefix(line, "ppotui: ")
		warning, warns := strings.CutPrefix(message, "warning: ")
		switch {
		case !ours:
		case !warns:
			lastError = strings.Clone(message)
		case len(warnings) < mostKept && !slices.Contains(warnings, warning):
			warnings = append(warnings, strings.Clone(warning))
		}
	}
	return warnings, lastError
}

// appendTo adds the text to a run's log, if there is a run. A log on its own
// would keep the next try out of the directory.
func (t *tail) appendTo(dir string, private bool) {
	if len(t.data) == 0 || !rundir.IsRun(dir) {
		return
	}
	log, err := rundir.OpenLog(dir, private) // A credential may have been printed in part, or encoded.
	if err != nil {
		return // The other runs matter more.
	}
	_, _ = log.Write(t.data)
	_ = log.Trim()
	_ = log.Close()
}
