package main

import (
	"bytes"
	"fmt"
	"go/token"
	"go/types"
	"slices"
)

// assembler writes Go assembly, one function after another.
type assembler struct {
	code, declarations bytes.Buffer

	// The rest is about the function being written.
	offsets map[string]int64 // of its parameters
	labels  int
	taken   struct{ scalars, vectors int }
}

// scalar is a general-purpose register.
type scalar string

// usable leaves out R18, which is the system's, and Go's R27 to R30.
var usable = []scalar{
	"R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7", "R8", "R9", "R10", "R11", "R12",
	"R13", "R14", "R15", "R16", "R17", "R19", "R20", "R21", "R22", "R23", "R24", "R25", "R26",
}

func (s *assembler) emit(format string, operands ...any) {
	fmt.Fprintf(&s.code, "\t"+format+"\n", operands...)
}

// function emits a kernel that has frame bytes of stack.
func (s *assembler) function(name, params string, frame int, body func()) {
	signature, err := types.Eval(token.NewFileSet(), nil, token.NoPos, "func("+params+")")
	if err != nil {
		panic(err)
	}
	sizes := types.SizesFor("gc", "arm64")
	fields := slices.Collect(signature.Type.(*types.Signature).Params().Variables())
	s.offsets = map[string]int64{}
	s.labels = 0
	var end int64
	for i, offset := range sizes.Offsetsof(fields) {
		s.offsets[fields[i].Name()] = offset
		end = offset + sizes.Sizeof(fields[i].Type())
	}
	flags := "NOSPLIT"
	if frame > 0 {
		flags = "0"
	}
	declaration := fmt.Sprintf("func %sNEON(%s)", name, params)
	fmt.Fprintf(&s.declarations, "\n%s\n", declaration)
	fmt.Fprintf(&s.code, "\n// %s\nTEXT ·%sNEON(SB), %s, $%d-%d\n", declaration, name, flags, frame, end)
	s.scope(body)
	s.emit("RET")
}

// scope emits body, and then frees the registers that it took.
func (s *assembler) scope(body func()) {
	before := s.taken
	body()
	s.taken = before
}

// scalar takes a register, and emits an instruction whose last operand it is.
func (s *assembler) scalar(format string, operands ...any) scalar {
	r := usable[s.taken.scalars]
	s.taken.scalars++
	s.emit("%s, %s", fmt.Sprintf(format, operands...), r)
	return r
}

func (s *assembler) clone(r scalar) scalar { return s.scalar("MOVD %s", r) }

func (s *assembler) param(name string) scalar {
	return s.scalar("MOVD %s+%d(FP)", name, s.offsets[name])
}

func (s *assembler) base(slice string) scalar {
	return s.scalar("MOVD %s_base+%d(FP)", slice, s.offsets[slice])
}

func (s *assembler) length(slice string) scalar {
	return s.scalar("MOVD %s_len+%d(FP)", slice, s.offsets[slice]+8)
}

// stride loads a count of floats as a count of bytes.
func (s *assembler) stride(name string) scalar {
	r := s.param(name)
	s.emit("LSL $2, %s", r)
	return r
}

func (s *assembler) advance(pointer, stride scalar) { s.emit("ADD %s, %s", stride, pointer) }
func (s *assembler) skip(pointer scalar, floats int) {
	s.emit("ADD $%d, %s", floats*floatSize, pointer)
}

func (s *assembler) newLabel(name string) string {
	s.labels++
	return fmt.Sprint(name, s.labels)
}

func (s *assembler) place(label string) { fmt.Fprintf(&s.code, "\n%s:\n", label) }

// every emits a loop that runs body once for every n in count, and leaves the remainder there.
func (s *assembler) every(n int, count scalar, body func()) {
	again, done := s.newLabel("loop"), s.newLabel("done")
	s.emit("SUBS $%d, %s", n, count)
	s.emit("BLT %s", done)
	s.place(again)
	s.scope(body)
	s.emit("SUBS $%d, %s", n, count)
	s.emit("BGE %s", again)
	s.place(done)
	s.emit("ADD $%d, %s", n, count)
}

// when emits body, to run only if r holds n.
func (s *assembler) when(r scalar, n int, body func()) {
	otherwise := s.newLabel("otherwise")
	s.emit("CMP $%d, %s", n, r)
	s.emit("BNE %s", otherwise)
	s.scope(body)
	s.place(otherwise)
}
