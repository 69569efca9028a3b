//go:build assembled

package cuda

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

// This needs ptxas and nvdisasm on the PATH. `make cuda` runs it.
func TestTheLargeTilesInnerLoopIsMostlyMultiplyAdds(t *testing.T) {
	for _, arch := range []string{"sm_80", "sm_90"} {
		for _, k := range []kernel{tiles[0].multiply, tiles[0].addTransposed} {
			cubin := filepath.Join(t.TempDir(), "kernel.cubin")
			testenv.Must(t, exec.Command("ptxas", "-arch", arch, "--entry", string(k), "-o", cubin, "kernels.ptx").Run())
			listing, err := exec.Command("nvdisasm", "--print-code", cubin).Output()
			testenv.Must(t, err)
			multiplyAdds, instructions := busiestLoop(string(listing))
			t.Logf("%s for %s: %d of %d", k, arch, multiplyAdds, instructions)
			if multiplyAdds < 1024 || float64(multiplyAdds) < 0.85*float64(instructions) {
				t.Errorf("%s for %s has too few", k, arch)
			}
		}
	}
}

var (
	branch      = regexp.MustCompile("BRA `\\((\\.L\\w+)\\)")
	instruction = regexp.MustCompile(`/\*[0-9a-f]{4,}\*/`)
)

// busiestLoop counts the instructions of the loop that has the most multiply-adds. A loop goes
// from a label to a branch back to it.
func busiestLoop(listing string) (multiplyAdds, instructions int) {
	for _, at := range branch.FindAllStringSubmatchIndex(listing, -1) {
		label := listing[at[2]:at[3]]
		_, loop, _ := strings.Cut(listing[:at[1]], label+":")
		if count := strings.Count(loop, " FFMA "); count > multiplyAdds {
			multiplyAdds = count
			instructions = len(instruction.FindAllString(loop, -1))
		}
	}
	return multiplyAdds, instructions
}
