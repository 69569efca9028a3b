package source

import (
	"fmt"
	"regexp"
	"strings"
)

// These are how many elements a file may have, and how deeply they may be nested.
const (
	MaxElements = 100_000
	MaxDepth    = 200
)

const spaces = " \t\r\n\v\f"

var entitySyntax = regexp.MustCompile(`&(amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);`)

// skipped has the start and the end of what is not an element, the longest start first.
var skipped = [][2]string{{"<![CDATA[", "]]>"}, {"<!--", "-->"}, {"<!", ">"}, {"<?", "?>"}}

// SyntaxError is what makes a file no XML, even to MuJoCo.
type SyntaxError struct {
	Line    int
	Problem string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// Parse reads an XML file in any encoding that extends ASCII. With a [*SyntaxError] it also
// returns what came before the fault.
func Parse(data []byte) (*Document, error) {
	p := parser{Document: &Document{text: string(data)}, line: 1}
	for p.skipTo("<") {
		if err := p.readMarkup(); err != nil {
			return p.Document, err
		}
	}
	if len(p.open) > 0 {
		last := p.open[len(p.open)-1]
		return p.Document, &SyntaxError{last.Line, fmt.Sprintf("<%.60s> is never closed", last.Tag)}
	}
	return p.Document, nil
}

type parser struct {
	*Document
	// at is the place in the text, and line its line.
	at, line int
	// open has the elements whose end tags are still to come, the outermost first.
	open []*Element
}

func (p *parser) rest() string { return p.text[p.at:] }

func (p *parser) advance(n int) string {
	passed := p.rest()[:n]
	p.at += n
	p.line += strings.Count(passed, "\n")
	return passed
}

// skipTo moves to the next mark, and reports whether there is one.
func (p *parser) skipTo(mark string) bool {
	n := strings.Index(p.rest(), mark)
	if n >= 0 {
		p.advance(n)
	}
	return n >= 0
}

// take moves past any spaces, and past a mark if that is next.
func (p *parser) take(mark string) bool {
	p.advance(len(p.rest()) - len(strings.TrimLeft(p.rest(), spaces)))
	found := strings.HasPrefix(p.rest(), mark)
	if found {
		p.advance(len(mark))
	}
	return found
}

func (p *parser) name() string {
	p.take("")
	return p.advance(max(0, strings.IndexAny(p.rest(), spaces+`<>/="'`)))
}

func (p *parser) errorf(format string, args ...any) error {
	return &SyntaxError{p.line, fmt.Sprintf(format, args...)}
}

func (p *parser) readMarkup() error {
	for _, marks := range skipped {
		if !p.take(marks[0]) {
			continue
		}
		if !p.skipTo(marks[1]) {
			return p.errorf("%s has no %s", marks[0], marks[1])
		}
		return nil
	}
	if p.take("</") {
		return p.readEndTag()
	}
	p.take("<")
	return p.readStartTag()
}

func (p *parser) readEndTag() error {
	tag := p.name()
	if len(p.open) == 0 && p.Root != nil && p.take(">") { // MuJoCo passes over one after the root.
		return nil
	}
	if len(p.open) == 0 {
		return p.errorf("</%.60s> closes nothing", tag)
	}
	last := p.open[len(p.open)-1]
	if tag != last.Tag || !p.take(">") {
		return p.errorf("expected </%.60s>, for the element that starts on line %d", last.Tag, last.Line)
	}
	p.open = p.open[:len(p.open)-1]
	return nil
}

func (p *parser) readStartTag() error {
	e := &Element{Line: p.line, Tag: p.name()}
	switch {
	case e.Tag == "":
		return p.errorf("a < starts no element")
	case len(p.open) == MaxDepth:
		return p.errorf("elements are nested more than %d deep", MaxDepth)
	case len(p.elements) == MaxElements:
		return p.errorf("a file may have at most %d elements", MaxElements)
	case len(p.open) > 0:
		parent := p.open[len(p.open)-1]
		parent.Children = append(parent.Children, e)
	case p.Root == nil:
		p.Root = e
	}
	p.elements = append(p.elements, e)

	for !p.take("/>") {
		if p.take(">") {
			p.open = append(p.open, e)
			break
		}
		if err := p.readAttribute(e); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) readAttribute(e *Element) error {
	a := &Attribute{Name: p.name()}
	if a.Name == "" || !p.take("=") || !p.take(`"`) && !p.take(`'`) {
		return p.errorf(`<%.60s> must go on with name="value" in straight quotes, or end with > or />`, e.Tag)
	}
	a.start = p.at
	quote := p.text[p.at-1 : p.at]
	if !p.skipTo(quote) {
		return p.errorf("the value of %.60s has no closing %s", a.Name, quote)
	}
	a.end = p.at
	a.Value = unescape(p.text[a.start:a.end])
	p.take(quote)
	e.Attributes = append(e.Attributes, a)
	return nil
}
