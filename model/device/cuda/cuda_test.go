package cuda

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"unsafe"

	"github.com/ppotui/ppotui/model/device"
)

// The kernels themselves are tested in package placement, with -cuda.

func TestThePTXHasWhatTheGoSideExpects(t *testing.T) {
	// Release 470 of the driver reads PTX up to 7.4, and 6.0 is the first that has the target.
	want := fmt.Sprintf(".version 6.0\n.target sm_%d\n", minCapability)
	if !strings.Contains(ptx, want) {
		t.Errorf("the PTX does not begin %q", want)
	}
	for _, k := range allKernels() {
		name := string(k)
		entry := regexp.MustCompile(`(?s)\.entry ` + name + `\((.*?)\)\s*\.maxntid (\d+)`).FindStringSubmatch(ptx)
		if entry == nil {
			t.Fatalf("there is no kernel %s", name)
		}
		params := strings.Count(entry[1], ".param")
		wide := strings.Count(entry[1], "64 "+name)
		if params != wide || params > maxArgs || entry[2] != fmt.Sprint(threads) {
			t.Errorf("%s has %d arguments, %d of them eight bytes wide, and %s threads", name, params, wide, entry[2])
		}
	}
}

func TestControlHasTheSameSizeInGoAndCUDA(t *testing.T) {
	header, err := os.ReadFile("kernels/control.cuh")
	want := fmt.Sprintf("sizeof(Control) == %d,", unsafe.Sizeof(device.Control{}))
	if err != nil || !strings.Contains(string(header), want) {
		t.Errorf("control.cuh does not assert %q; %v", want, err)
	}
}
