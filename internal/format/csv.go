package format

import (
	"bytes"
	"encoding/csv"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Exact writes a number in full, and nothing for one that is not finite.
func Exact(x float64) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return ""
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

var plainNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

// CSV encodes records, with an apostrophe before any text that a spreadsheet would run as a formula.
func CSV(records [][]string) []byte {
	var b bytes.Buffer
	out := csv.NewWriter(&b)
	for _, record := range records {
		fields := make([]string, len(record))
		for i, field := range record {
			field = strings.TrimSpace(Printable(field))
			if strings.IndexAny(field, "=+-@") == 0 && !plainNumber.MatchString(field) {
				field = "'" + field
			}
			fields[i] = field
		}
		_ = out.Write(fields) // A buffer takes everything.
	}
	out.Flush()
	return b.Bytes()
}
