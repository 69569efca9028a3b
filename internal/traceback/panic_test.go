package traceback

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func recovering(f func()) (err error) {
	defer func() { err = FromPanic(recover()) }()
	f()
	return nil
}

func TestAPanicNamesItsFileAndLine(t *testing.T) {
	var missing map[int]int
	var nowhere *int
	_, _, before, _ := runtime.Caller(0)
	faults := []func(){
		func() { panic("out of order") },
		func() { missing[len(missing)]++ },
		func() { *nowhere++ },
		func() { _ = []int{}[len(missing)] },
	}
	for i, fault := range faults {
		place := fmt.Sprint("panic_test.go:", before+2+i)
		message, lines := Split(Text(recovering(fault)))
		if !strings.HasSuffix(message, "(at "+place+")") || !strings.HasSuffix(lines[1], "/"+place) {
			t.Errorf("got %q and %q, want %s", message, lines, place)
		}
	}
}

func TestAPanicInTheStandardLibraryNamesItsCaller(t *testing.T) {
	var none []int
	_, _, before, _ := runtime.Caller(0)
	faults := []func(){
		func() { rand.IntN(len(none)) },
		func() { _ = slices.Max(none) },
	}
	for i, fault := range faults {
		place := fmt.Sprint("panic_test.go:", before+2+i)
		message, lines := Split(Text(recovering(fault)))
		// The library's function and its file come first.
		if !strings.HasSuffix(message, "(at "+place+")") || !strings.HasSuffix(lines[3], "/"+place) {
			t.Errorf("got %q and %q, want %s", message, lines, place)
		}
	}
}
