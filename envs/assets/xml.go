package assets

import (
	"html"
	"regexp"
)

// document is an XML file, read only so far as to change its attributes. All other
// bytes are kept. encoding/xml refuses much that MuJoCo takes and models have,
// such as "--" in a comment.
type document struct {
	text     []byte
	elements []element
}

type element struct {
	name       string
	attributes []*attribute
}

type attribute struct {
	name, value string
	// start and end enclose the value in the text, without its quotes.
	start, end int
}

const (
	namePattern      = `[^\s<>/=!?"']+`
	attributePattern = `(` + namePattern + `)\s*=\s*("[^"]*"|'[^']*')`
	tagPattern       = `<(` + namePattern + `)((?:\s*` + attributePattern + `)*)`
	skippedPattern   = `<!--.*?-->|<!\[CDATA\[.*?\]\]>`
)

var (
	tagSyntax       = regexp.MustCompile(`(?s)` + skippedPattern + `|` + tagPattern)
	attributeSyntax = regexp.MustCompile(attributePattern)
	entitySyntax    = regexp.MustCompile(`&(amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);`)
)

func parseXML(text []byte) *document {
	d := &document{text: text}
	for _, tag := range tagSyntax.FindAllSubmatchIndex(text, -1) {
		nameStart, nameEnd, tagEnd := tag[2], tag[3], tag[1]
		if nameStart < 0 {
			continue
		}
		e := element{name: string(text[nameStart:nameEnd])}
		rest := text[nameEnd:tagEnd]
		for _, match := range attributeSyntax.FindAllSubmatchIndex(rest, -1) {
			a := &attribute{name: string(rest[match[2]:match[3]])}
			a.start = nameEnd + match[4] + 1
			a.end = nameEnd + match[5] - 1
			a.value = unescape(text[a.start:a.end])
			e.attributes = append(e.attributes, a)
		}
		d.elements = append(d.elements, e)
	}
	return d
}

func unescape(value []byte) string {
	return entitySyntax.ReplaceAllStringFunc(string(value), html.UnescapeString)
}

// find returns the attribute of that name, or nil.
func (e element) find(name string) *attribute {
	for _, a := range e.attributes {
		if a.name == name {
			return a
		}
	}
	return nil
}

// render returns the text with the values that the attributes have now.
func (d *document) render() []byte {
	var out []byte
	copied := 0
	for _, e := range d.elements {
		for _, a := range e.attributes {
			if a.value == unescape(d.text[a.start:a.end]) {
				continue
			}
			out = append(out, d.text[copied:a.start]...)
			out = append(out, html.EscapeString(a.value)...)
			copied = a.end
		}
	}
	return append(out, d.text[copied:]...)
}
