package literal

import (
	"bytes"
	"strings"
)

// YAMLFault words the parser's error on a text, and names a character that often
// gets into YAML and breaks it, if the text has one.
func YAMLFault(text []byte, err error) string {
	fault := strings.TrimPrefix(err.Error(), "yaml: ")
	suspects := []struct{ text, name string }{
		{"```", "a Markdown fence"},
		{"\n\t", "a line indented with a tab"},
		{"\u00a0", "a no-break space"},
	}
	for _, suspect := range suspects {
		if bytes.Contains(text, []byte(suspect.text)) {
			return fault + "; the file has " + suspect.name
		}
	}
	return fault
}
