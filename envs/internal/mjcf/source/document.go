// Package source reads MuJoCo's XML files as leniently as MuJoCo does, and finds the files that
// they name. encoding/xml refuses much that models have, such as "--" in a comment.
package source

import (
	"html"
	"strings"
)

// Document is an XML file. Its attributes can be changed, and all other text is kept.
type Document struct {
	// Root is the first element, or nil.
	Root *Element

	text     string
	elements []*Element
}

// Element is an XML element without its text.
type Element struct {
	Tag        string
	Line       int
	Attributes []*Attribute
	Children   []*Element
}

// Attribute is a name and a value, in which entities have been replaced.
type Attribute struct {
	Name, Value string
	// start and end enclose the value in the text, without its quotes.
	start, end int
}

// Elements returns every element, in the order of the text.
func (d *Document) Elements() []*Element { return d.elements }

// Find returns the attribute of a name, or nil.
func (e *Element) Find(name string) *Attribute {
	for _, a := range e.Attributes {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// Render returns the text with the values that the attributes have now.
func (d *Document) Render() []byte {
	var out []byte
	copied := 0
	for _, e := range d.elements {
		for _, a := range e.Attributes {
			if a.Value == unescape(d.text[a.start:a.end]) {
				continue
			}
			out = append(out, d.text[copied:a.start]...)
			out = append(out, html.EscapeString(a.Value)...)
			copied = a.end
		}
	}
	return append(out, d.text[copied:]...)
}

func unescape(value string) string {
	if !strings.Contains(value, "&") {
		return value
	}
	return entitySyntax.ReplaceAllStringFunc(value, html.UnescapeString)
}
