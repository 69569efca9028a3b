package format

import (
	"cmp"
	"encoding/json"
	"math"
)

// Figure is a number that is null in JSON unless it is finite. Null is read as NaN.
type Figure float64

// MarshalJSON implements [json.Marshaler].
func (f Figure) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(Exact(float64(f)), "null")), nil }

// UnmarshalJSON implements [json.Unmarshaler].
func (f *Figure) UnmarshalJSON(data []byte) error {
	*f = Figure(math.NaN())
	return json.Unmarshal(data, (*float64)(f))
}
