// Package literal reads numbers, booleans and lists as people type them, and
// writes values so that they read back exactly.
package literal

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// decimal matches a sign, digits with an optional point, and then either an
// exponent or a suffix.
var decimal = regexp.MustCompile(`^([+-]?(?:\d+\.?\d*|\.\d+))(?:[eE]([+-]?\d{1,3})|([kKmMbBG]))?$`)

var suffixExponents = map[string]string{"k": "3", "m": "6", "b": "9", "g": "9"}

// scientific rewrites a decimal number as MANTISSAeEXPONENT.
func scientific(text string) (string, bool) {
	const longest = 400
	if len(text) > longest {
		return "", false
	}
	m := decimal.FindStringSubmatch(strings.ReplaceAll(strings.TrimSpace(text), "_", ""))
	switch {
	case m == nil:
		return "", false
	case m[2] != "":
		return m[1] + "e" + m[2], true
	case m[3] != "":
		return m[1] + "e" + suffixExponents[strings.ToLower(m[3])], true
	}
	return m[1], true
}

// Int reads a whole number: 1000000, 1_000_000, 1e6, 1M or 1000k. A leading
// zero does not mean octal.
func Int(text string) (int64, error) {
	s, ok := scientific(text)
	if !ok {
		return 0, notANumber(text)
	}
	exact, ok := new(big.Rat).SetString(s)
	switch {
	case !ok || !exact.IsInt():
		return 0, fmt.Errorf("%s is not a whole number", Quote(text))
	case !exact.Num().IsInt64():
		return 0, fmt.Errorf("%s is too large", Quote(text))
	}
	return exact.Num().Int64(), nil
}

// Float reads what [Int] does, fractions, and infinity as Python or YAML spell
// it. It refuses NaN.
func Float(text string) (float64, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "inf", "+inf", ".inf", "+.inf", "infinity":
		return math.Inf(1), nil
	case "-inf", "-.inf", "-infinity":
		return math.Inf(-1), nil
	}
	s, ok := scientific(text)
	if !ok {
		return 0, notANumber(text)
	}
	value, err := strconv.ParseFloat(s, 64)
	if err != nil {
		return 0, fmt.Errorf("%s is too large", Quote(text))
	}
	return value, nil
}

func notANumber(text string) error {
	if _, ok := scientific(strings.ReplaceAll(text, ",", "")); ok {
		return fmt.Errorf("%s is not a number; write it without commas, like 0.5 or 1M", Quote(text))
	}
	return fmt.Errorf("%s is not a number", Quote(text))
}

// Bool reads true or false, yes or no, on or off, 1 or 0, in any case.
func Bool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%s is not true or false", Quote(text))
}

// IsOff reports whether text is a word for "no value", such as off or None.
func IsOff(text string) bool {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "off", "none", "null", "false", "no", "never", "~":
		return true
	}
	return false
}

// List splits "a,b", "a b", "[a, b]" or "(a, b)" into its items.
func List(text string) []string {
	text = strings.TrimSpace(text)
	if n := len(text); n >= 2 && (text[0] == '[' && text[n-1] == ']' || text[0] == '(' && text[n-1] == ')') {
		text = text[1 : n-1]
	}
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

// FormatFloat writes the shortest text from which [Float] gets value back.
// YAML 1.1 readers take it as a number too, since an exponent follows a point.
func FormatFloat(value float64) string {
	if math.IsInf(value, 0) {
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(value), "+"))
	}
	if size := math.Abs(value); size == 0 || size >= 1e-6 && size < 1e15 {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	s := strconv.FormatFloat(value, 'e', -1, 64)
	if !strings.Contains(s, ".") {
		s = strings.Replace(s, "e", ".0e", 1)
	}
	return s
}

// Quote quotes a user's text for an error message, cutting it if it is long.
func Quote(text string) string {
	const longest = 60
	if len(text) > longest {
		return strconv.Quote(strings.ToValidUTF8(text[:longest], "")) + "..."
	}
	return strconv.Quote(text)
}
