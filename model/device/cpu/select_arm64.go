//go:build !purego

package cpu

// accelerated returns the NEON kernels, which every arm64 processor that Go supports can run.
func accelerated() []*kernels { return []*kernels{neon} }

// Features returns the processor's features that the kernels can use.
func Features() []string { return []string{"neon"} }

// neon starts from the portable kernels, so one that has no assembly runs in Go.
var neon = func() *kernels {
	k := portable
	k.name = "neon"
	k.tiles = []tile{
		{4, 16, false, tile4x16NEON},
		{8, 8, false, tile8x8NEON},
		{8, 4, true, tile8x4NEON},
		{4, 4, true, tile4x4NEON},
		{1, 64, false, tile1x64NEON},
		{1, 16, false, tile1x16NEON},
		{1, 4, true, tile1x4NEON},
	}
	k.packing, k.transposeBlock = packingTile4x16NEON, transposeNEON
	k.tanh, k.tanhBackward = tanhNEON, tanhBackwardNEON
	k.relu, k.reluBackward = reluNEON, reluBackwardNEON
	k.elu, k.eluBackward = eluNEON, eluBackwardNEON
	k.sumSquares, k.adamW = sumSquaresNEON, adamWNEON
	k.lstm, k.lstmBackward = lstmNEON, lstmBackwardNEON
	k.brightness = brightnessNEON
	k.unfold = unfoldNEON
	k.fold = foldNEON
	return &k
}()
