package mjcf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs/internal/mjcf/source"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/usage"
)

// element is an XML element, with its includes in place. It notes which attributes are asked for, so that
// the others can be refused. A method that reads into a pointer leaves the value if the attribute is absent.
type element struct {
	*source.Element
	path     string
	children []*element
	asked    []string
	loader   *loader
}

// String returns the start of the element's tag.
func (e *element) String() string {
	if name := e.Find("name"); name != nil {
		return fmt.Sprintf("<%.60s name=%s>", e.Tag, literal.Quote(name.Value))
	}
	return fmt.Sprintf("<%.60s>", e.Tag)
}

// place names the element in an error about another.
func (e *element) place() string { return fmt.Sprintf("%s at %s:%d", e, e.path, e.Line) }

// fail reports a fault for which MuJoCo would refuse the file too.
func (e *element) fail(format string, args ...any) { e.report(false, format, args) }

// refuse reports something that only MuJoCo can simulate.
func (e *element) refuse(format string, args ...any) { e.report(true, format, args) }

func (e *element) report(unsupported bool, format string, args []any) {
	if e.loader.fault == nil {
		e.loader.fault = e.fault(fmt.Sprintf(format, args...))
		e.loader.fault.Unsupported = unsupported
	}
}

func (e *element) fault(problem string) *Error {
	return &Error{Path: e.path, Line: e.Line, Element: e.String(), Problem: problem}
}

// text returns an attribute's value, or "".
func (e *element) text(name string) string {
	e.asked = append(e.asked, name)
	if a := e.Find(name); a != nil {
		return a.Value
	}
	return ""
}

func (e *element) has(name string) bool { return strings.TrimSpace(e.text(name)) != "" }

func (e *element) required(name string) string {
	if !e.has(name) {
		e.fail("it needs the attribute %s", name)
	}
	return e.text(name)
}

// keyword reads an attribute that must be one of some choices.
func (e *element) keyword(name string, into *string, choices ...string) {
	value := strings.TrimSpace(e.text(name))
	switch {
	case slices.Contains(choices, value):
		*into = value
	case value != "":
		e.fail("%s is %s, and must be one of %s", name, literal.Quote(value), strings.Join(choices, ", "))
	}
}

func (e *element) boolean(name string, into *bool) {
	value := fmt.Sprint(*into)
	e.keyword(name, &value, "true", "false")
	*into = value == "true"
}

// checkAttributes fails if there is an attribute that was neither asked for nor is harmless, or one twice.
func (e *element) checkAttributes(harmless ...string) {
	for _, a := range e.Attributes {
		if !slices.Contains(e.asked, a.Name) && !slices.Contains(harmless, a.Name) {
			hint := usage.Hint(a.Name, slices.Concat(e.asked, harmless), "MuJoCo 3.12 has none of that name here")
			e.fail("unknown attribute %s; %s", literal.Quote(a.Name), hint)
			return
		}
		if e.Find(a.Name) != a {
			e.fail("it has the attribute %s twice", a.Name)
			return
		}
	}
}

// checkChildren fails if there is a child that has none of some tags.
func (e *element) checkChildren(tags ...string) {
	for _, child := range e.children {
		switch {
		case slices.Contains(tags, child.Tag):
		case child.Tag == "plugin":
			child.refuse("plugins are not supported")
		default:
			child.fail("unknown element in <%s>; %s", e.Tag, usage.Hint(child.Tag, tags, "MuJoCo 3.12 has none here"))
			return
		}
	}
}

// finish checks an element that has no children, once all its attributes have been asked for.
func (e *element) finish(harmless ...string) {
	e.checkAttributes(harmless...)
	e.checkChildren()
}

// byName indexes the parts that have a name, and fails if two share one.
func byName[T interface{ origin() *element }](parts []T) map[string]T {
	index := map[string]T{}
	for _, part := range parts {
		e := part.origin()
		name := e.text("name")
		if first, taken := index[name]; taken {
			e.fail("its name is also that of %s", first.origin().place())
		}
		if name != "" {
			index[name] = part
		}
	}
	return index
}

// origin returns the element, for the parts that embed theirs.
func (e *element) origin() *element { return e }

// lookUp returns the part of some kind that an attribute names, or nil.
func lookUp[T any](e *element, attribute, kind string, index map[string]*T) *T {
	name := e.required(attribute)
	part := index[name]
	if part == nil {
		e.fail("there is no %s called %s", kind, literal.Quote(name))
	}
	return part
}
