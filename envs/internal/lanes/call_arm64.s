//go:build !purego

#include "textflag.h"

// func call(code *byte, frame *float64)
TEXT ·call(SB), NOSPLIT, $16-16
	MOVD code+0(FP), R2
	MOVD frame+8(FP), R0
	CALL (R2)
	RET
