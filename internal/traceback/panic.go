package traceback

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
)

// FromPanic returns an error for a value that recover has returned. It names the file and
// the line that panicked, and has the calls that led there as its traceback. It must be
// called from the deferred function, while those calls are still on the stack.
func FromPanic(value any) error {
	frames := panickingFrames()
	if len(frames) == 0 {
		return fmt.Errorf("panic: %v", value)
	}
	var lines []string
	for _, frame := range frames {
		lines = append(lines, fmt.Sprintf("%s\n  %s:%d", frame.Function, frame.File, frame.Line))
	}
	err := fmt.Errorf("panic: %v (at %s:%d)", value, filepath.Base(frames[0].File), frames[0].Line)
	return Attach(err, strings.Join(lines, "\n"))
}

// panickingFrames returns the innermost calls of a goroutine that is panicking, less the runtime's own.
func panickingFrames() (calls []runtime.Frame) {
	const mostCalls = 8
	counters := make([]uintptr, 64)
	frames := runtime.CallersFrames(counters[:runtime.Callers(0, counters)])
	pastRecovery := false
	for more := true; more && len(calls) < mostCalls; {
		var frame runtime.Frame
		frame, more = frames.Next()
		inRuntime := strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/")
		if pastRecovery && !inRuntime {
			calls = append(calls, frame)
		}
		pastRecovery = pastRecovery || frame.Function == "runtime.gopanic"
	}
	return calls
}
