package rundir

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

func TestALogKeepsItsStartAndItsEnd(t *testing.T) {
	for name, line := range map[string]string{"lines": "a step\n", "one endless line": "......."} {
		log, err := OpenLog(t.TempDir(), false)
		testenv.Must(t, err)
		defer log.Close()
		fmt.Fprintln(log, "first")
		for round := range 12 {
			fmt.Fprint(log, strings.Repeat(line, 1<<17), "round ", round, "\n")
			testenv.Must(t, log.Trim())
		}
		fmt.Fprint(log, "crash")
		data, err := os.ReadFile(log.Name())
		testenv.Must(t, err)
		text := string(data)
		hasBothEnds := strings.HasPrefix(text, "first\n") && strings.HasSuffix(text, line+"round 11\ncrash")
		if len(text) > longestLog+len("crash") || !hasBothEnds || strings.Count(text, OmissionMark) != 1 {
			t.Errorf("%s: %d bytes, from %q to %q", name, len(text), text[:20], text[len(text)-20:])
		}
	}
}
