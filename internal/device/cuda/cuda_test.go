package cuda

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"unsafe"

	"github.com/ppotui/ppotui/internal/device"
)

// The kernels themselves are tested in package compute, with -cuda.

func TestThePTXHasWhatTheGoSideExpects(t *testing.T) {
	// PTX 8.5 came with CUDA 12.5, and each minor version with the next.
	want := fmt.Sprintf(".version 8.%d\n.target sm_%d\n", leastDriver%1000/10, leastCapability)
	if !strings.Contains(ptx, want) {
		t.Errorf("the PTX does not begin %q", want)
	}
	for _, name := range kernelNames {
		entry := regexp.MustCompile(`(?s)\.entry ` + name + `\((.*?)\)\s*\.maxntid (\d+)`).FindStringSubmatch(ptx)
		if entry == nil {
			t.Fatalf("there is no kernel %s", name)
		}
		params, wide := strings.Count(entry[1], ".param"), strings.Count(entry[1], "64 "+name)
		if params != wide || params > mostArgs || entry[2] != fmt.Sprint(threads) {
			t.Errorf("%s has %d arguments, %d of them eight bytes wide, and %s threads", name, params, wide, entry[2])
		}
	}
}

func TestControlIsAsLargeAsItsTwin(t *testing.T) {
	header, err := os.ReadFile("kernels/control.cuh")
	if want := fmt.Sprintf("sizeof(Control) == %d,", unsafe.Sizeof(device.Control{})); err != nil || !strings.Contains(string(header), want) {
		t.Errorf("control.cuh does not assert %q; %v", want, err)
	}
}
