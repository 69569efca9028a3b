package traceback

import (
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

// FromPanic returns an error for a value that recover has returned. It names the file and
// the line that panicked, or that called the standard library if that panicked. Its
// traceback has the calls that led there. It must be called from the deferred function,
// while those calls are still on the stack.
func FromPanic(value any) error {
	frames := panickingFrames()
	if len(frames) == 0 {
		return fmt.Errorf("panic: %v", value)
	}
	var lines []string
	for _, frame := range frames {
		lines = append(lines, fmt.Sprintf("%s\n  %s:%d", frame.Function, frame.File, frame.Line))
	}
	cause := frames[max(0, slices.IndexFunc(frames, isOutsideStandardLibrary))]
	err := fmt.Errorf("panic: %v (at %s:%d)", value, filepath.Base(cause.File), cause.Line)
	return Attach(err, strings.Join(lines, "\n"))
}

// panickingFrames returns the innermost calls of a goroutine that is panicking, less the
// runtime's own. Of the standard library's calls at the start it keeps only the last, so that
// a deep recursion there cannot crowd out its caller.
func panickingFrames() (calls []runtime.Frame) {
	const mostCalls = 8
	counters := make([]uintptr, 256)
	count := runtime.Callers(0, counters)
	frames := runtime.CallersFrames(counters[:count])
	pastRecovery := false
	for range count {
		frame, _ := frames.Next()
		inRuntime := strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/")
		if pastRecovery && !inRuntime {
			calls = append(calls, frame)
		}
		pastRecovery = pastRecovery || frame.Function == "runtime.gopanic"
	}
	first := max(0, slices.IndexFunc(calls, isOutsideStandardLibrary)-1)
	return calls[first:min(first+mostCalls, len(calls))]
}

// isOutsideStandardLibrary goes by a function's import path. The standard library's have no
// domain, but neither need the program's own.
func isOutsideStandardLibrary(frame runtime.Frame) bool {
	root := rootOf(frame.Function)
	if root == "main" || strings.Contains(root, ".") {
		return true
	}
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return false
	}
	hasRoot := func(module *debug.Module) bool { return rootOf(module.Path) == root }
	return hasRoot(&build.Main) || slices.ContainsFunc(build.Deps, hasRoot)
}

// rootOf returns the first element of the import path that a name begins with.
func rootOf(name string) string {
	root, _, hasSlash := strings.Cut(name, "/")
	if !hasSlash {
		root, _, _ = strings.Cut(root, ".")
	}
	return root
}
