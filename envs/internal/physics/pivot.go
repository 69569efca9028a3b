package physics

const (
	// blockPivots is how many times the solver corrects every wrong row at
	// once. That nearly always ends at once but can cycle, so it then corrects
	// only the first wrong row (Murty's rule), which cannot.
	blockPivots = 8
	// maxPivots ends a tie that rounding has made, in which either choice
	// gives the same acceleration.
	maxPivots = 100
)

// Pivot finds the acceleration a that minimises ½aᵀMa − fᵀa plus, for each
// constraint row, ½D·min(0, J·a − reference)².
//
// Given which rows are slack that is one linear system, which solve solves.
// Then correct flips the first row that the answer contradicts, or all of them,
// and reports whether there was one.
func Pivot(solve func(), correct func(all bool) bool) {
	for pivots := range maxPivots {
		solve()
		if !correct(pivots < blockPivots) {
			return
		}
	}
}
