package dynlib

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/ebitengine/purego"
)

func TestAFailureKeepsItsReasonWhileGoroutinesChangeThreads(t *testing.T) {
	var openers sync.WaitGroup
	for i := range 16 {
		openers.Go(func() {
			file := fmt.Sprintf("libabsent%d.so", i)
			for attempt := range 200 {
				if attempt%20 == 0 {
					runtime.GC() // It stops the other goroutines, which go on from any thread.
				}
				_, err := Open(file, purego.RTLD_NOW)
				if err == nil || !strings.Contains(err.Error(), file) {
					t.Errorf("opening %s gives %q", file, err)
					return
				}
			}
		})
	}
	openers.Wait()
}
