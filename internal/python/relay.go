package python

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/ppotui/ppotui/internal/format"
)

var muted atomic.Bool

// Mute drops what Python prints from now on, for a process that draws a screen.
func Mute() { muted.Store(true) }

var colourCodes = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// relay copies lines to standard error, since standard output may be for a program.
func relay(printed io.Reader, label string) {
	lines := bufio.NewReader(printed)
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		text := format.Printable(colourCodes.ReplaceAllString(string(line), ""))
		if strings.TrimSpace(text) != "" && !muted.Load() {
			fmt.Fprintf(os.Stderr, "%s printed: %s\n", format.Printable(label), text)
		}
	}
}
