//go:build e2e && !purego

package lanes

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Not every machine that runs the tests has AVX-512. So GNU objdump reads both encodings of
// one program, and they must be the same instructions but for the width and the masks.
func TestAVX512SaysWhatAVX2Does(t *testing.T) {
	g := randomGraph(0, 3000)
	program := allocate(g.optimized(), g.ports, avx2.registers).instructions
	want := disassemble(t, emitAVX2(program), 32)
	for _, highRegisters := range []int32{0, 16} {
		moved := slices.Clone(program)
		for i := range moved {
			in := &moved[i]
			for _, o := range []*operand{&in.result, &in.args[0], &in.args[1], &in.args[2]} {
				if !o.inMemory {
					o.index += highRegisters
				}
			}
		}
		got := disassemble(t, emitAVX512(moved), 64)
		got = regexp.MustCompile(`zmm\d+`).ReplaceAllStringFunc(got, func(name string) string {
			return fmt.Sprint("ymm", int32(number(t, name[3:]))-highRegisters)
		})
		for _, idiom := range [][2]string{
			{`ZMMWORD`, `YMMWORD`},
			{`(vcmp\w+) k1,(.*)\nvpmovm2q (\w+),k1`, `$1 $3,$2`},
			{`vpmovq2m k1,(\w+)\nvblendmpd (\w+)\{k1\},(.*)`, `vblendvpd $2,$3,$1`},
			{`vpmovq2m k1,(\w+)\nkortestb k1,k1`, `vtestpd $1,$1`},
		} {
			got = regexp.MustCompile(idiom[0]).ReplaceAllString(got, idiom[1])
		}
		gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
		if len(gotLines) != len(wantLines) || len(wantLines) < len(program)/2 {
			t.Fatalf("%d and %d instructions for %d", len(gotLines), len(wantLines), len(program))
		}
		for i, line := range gotLines {
			if line != wantLines[i] {
				t.Fatalf("instruction %d is %q, want %q", i, line, wantLines[i])
			}
		}
	}
}

func number(t *testing.T, text string) (n int) {
	t.Helper()
	if _, err := fmt.Sscan(text, &n); err != nil {
		t.Fatal(err)
	}
	return n
}

// disassemble returns an instruction a line, with offsets counted in slots and no jump's target.
func disassemble(t *testing.T, code []byte, slotBytes int) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(path, code, 0o600); err != nil {
		t.Fatal(err)
	}
	listing, err := exec.Command("objdump", "-D", "-b", "binary", "-m", "i386:x86-64", "-M", "intel",
		"--no-show-raw-insn", "--no-addresses", path).Output()
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(listing), "<.data>:\n")
	text = regexp.MustCompile(`(?m)^\t|(j\w+) +\w+`).ReplaceAllString(text, "$1")
	text = regexp.MustCompile(` +`).ReplaceAllString(text, " ")
	return regexp.MustCompile(`0x\w+`).ReplaceAllStringFunc(text, func(offset string) string {
		return fmt.Sprint(float64(number(t, offset)) / float64(slotBytes))
	})
}
