package figure

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"

	"github.com/ppotui/ppotui/internal/format"
)

// roundValues returns the multiples within a range of the smallest round unit that cuts it
// into at most so many parts. A round unit is 1, 2 or 5 times a power of ten.
func roundValues(low, high, parts float64) (values []float64, unit float64) {
	least := (high - low) / parts
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5, 10} {
		unit = factor * power
		if unit >= least {
			break
		}
	}
	for n := int64(math.Ceil(low / unit)); float64(n)*unit <= high; n++ {
		values = append(values, float64(n)*unit)
	}
	return values, unit
}

func stepTicks(low, high float64) (ticks []plot.Tick) {
	values, _ := roundValues(low, high, 5)
	for _, value := range values {
		ticks = append(ticks, plot.Tick{Value: value, Label: format.Compact(value)})
	}
	return ticks
}

func valueTicks(low, high float64) (ticks []plot.Tick) {
	values, unit := roundValues(low, high, 6)
	decimals := max(0, int(math.Ceil(-math.Log10(unit)-1e-9)))
	for _, value := range values {
		label := strconv.FormatFloat(value, 'f', decimals, 64)
		if unit < 1e-4 || unit >= 1e6 {
			label = strconv.FormatFloat(value, 'g', 8, 64)
		}
		ticks = append(ticks, plot.Tick{Value: value, Label: strings.ReplaceAll(label, "-", "−")})
	}
	return ticks
}
