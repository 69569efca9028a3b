package mjcf

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/internal/literal"
)

const (
	// huge bounds every number, so that nothing which follows from them overflows.
	huge = 1e15
	// tiny is the least mass, inertia or length.
	tiny = 1e-15
)

// list returns all the numbers of an attribute. They may be infinite.
func (e *element) list(name string) (numbers []float64) {
	for field := range strings.FieldsSeq(e.text(name)) {
		x, err := strconv.ParseFloat(field, 64)
		if err != nil || math.IsNaN(x) {
			e.fail("%s has %s, which is not a number", name, literal.Quote(field))
			return nil
		}
		numbers = append(numbers, x)
	}
	return numbers
}

func isHuge(x float64) bool { return math.Abs(x) > huge }

// leading reads as many numbers as an attribute has into the start of a slice, and returns how many.
func (e *element) leading(name string, into []float64) int {
	numbers := e.list(name)
	switch {
	case len(numbers) > len(into):
		e.fail("%s has %d numbers, and takes at most %d", name, len(numbers), len(into))
	case slices.ContainsFunc(numbers, isHuge):
		e.refuse("%s must lie within ±%g", name, huge)
	default:
		return copy(into, numbers)
	}
	return 0
}

// numbers fills a slice, and reports whether the attribute is there.
func (e *element) numbers(name string, into []float64) bool {
	n := e.leading(name, into)
	if n != 0 && n != len(into) {
		e.fail("%s needs %d numbers, and has %d", name, len(into), n)
	}
	return n != 0
}

func (e *element) number(name string, into *float64) bool {
	value := [1]float64{*into}
	found := e.numbers(name, value[:])
	*into = value[0]
	return found
}

// amount reads a number that cannot be negative.
func (e *element) amount(name string, into *float64) bool {
	found := e.number(name, into)
	if found && *into < 0 {
		e.fail("%s cannot be negative", name)
	}
	return found
}

func (e *element) integer(name string, into *int) {
	value := float64(*into)
	e.number(name, &value)
	if value != math.Trunc(value) || value < math.MinInt32 || value > math.MaxInt32 {
		e.fail("%s must be a whole number of 32 bits", name)
		return
	}
	*into = int(value)
}

func (e *element) vector(name string, into *physics.Vec) {
	xyz := [3]float64{into.X, into.Y, into.Z}
	e.numbers(name, xyz[:])
	*into = vectorOf(xyz[:])
}

func vectorOf(xyz []float64) physics.Vec { return physics.Vec{X: xyz[0], Y: xyz[1], Z: xyz[2]} }

// linear reads the first coefficient of a polynomial, which must have no others.
func (e *element) linear(name string, into *float64) {
	coefficients := [3]float64{*into}
	e.leading(name, coefficients[:])
	*into = coefficients[0]
	if coefficients[1] != 0 || coefficients[2] != 0 {
		e.refuse("%s with more than one coefficient is not supported", name)
	}
	if *into < 0 {
		e.refuse("a negative %s is not supported", name)
	}
}

// refuseUnlessZero refuses each of some attributes that has a number other than 0.
func (e *element) refuseUnlessZero(names ...string) {
	for _, name := range names {
		if slices.ContainsFunc(e.list(name), func(x float64) bool { return x != 0 }) {
			e.refuse("%s is not supported", name)
		}
	}
}

// limit is a range, and whether it is in force: "true", "false", or else by autolimits.
type limit struct {
	bounds  physics.Range
	limited string
}

// read takes the attributes that start with a prefix, such as ctrlrange and ctrllimited.
func (r *limit) read(e *element, prefix string) {
	e.keyword(prefix+"limited", &r.limited, "true", "false", "auto")
	ends := e.list(prefix + "range")
	switch len(ends) {
	case 0:
	case 2:
		widest := physics.Range{-huge, huge}
		r.bounds = physics.Range{widest.Clamp(ends[0]), widest.Clamp(ends[1])}
	default:
		e.fail("%srange needs 2 numbers, and has %d", prefix, len(ends))
	}
}

// resolve returns the range if it is in force, and otherwise the zero value.
func (r limit) resolve(e *element, prefix string) physics.Range {
	rises := r.bounds[0] < r.bounds[1]
	switch {
	case r.limited == "false":
	case r.limited == "true" && !rises:
		e.fail("%[1]slimited is true, so %[1]srange must go from low to high", prefix)
	case r.limited != "true" && r.bounds.Limited() && !e.loader.compiler.autoLimits:
		e.fail("it has a %[1]srange, and without autolimits it needs %[1]slimited too", prefix)
	case rises:
		return r.bounds
	}
	return physics.Range{}
}
