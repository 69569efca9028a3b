package mjcf

import (
	"slices"

	"github.com/ppotui/ppotui/internal/literal"
)

const mainClass = "main"

// class is a set of defaults. An element starts as a copy of its class's, and reads its own attributes over that.
type class struct {
	joint    jointSettings
	geom     geomSettings
	site     siteSettings
	mesh     meshSettings
	pair     pairSettings
	actuator actuatorSettings
	tendon   tendonSettings
	// inactiveEquality says that an equality is off.
	inactiveEquality bool
}

func (l *loader) readDefaults() {
	main := &class{
		joint:    defaultJoint(),
		geom:     defaultGeom(),
		mesh:     defaultMesh(),
		pair:     defaultPair(),
		actuator: defaultActuator(),
	}
	l.classes = map[string]*class{mainClass: main}
	for _, e := range l.sections("default") {
		if e.has("class") && e.text("class") != mainClass {
			e.fail("the outermost class is always called %s", mainClass)
		}
		l.readClass(e, main)
	}
}

var defaultTags = slices.Concat(actuatorTags, []string{
	"default", "joint", "geom", "site", "mesh", "pair", "tendon", "equality", "material", "camera", "light",
})

func (l *loader) readClass(e *element, c *class) {
	e.checkAttributes()
	e.checkChildren(defaultTags...)
	for _, child := range e.children {
		c.read(child)
	}
	for _, child := range e.children {
		if child.Tag != "default" {
			continue
		}
		name := child.required("class")
		if l.classes[name] != nil {
			child.fail("there is already a class called %s", literal.Quote(name))
		}
		nested := *c
		l.classes[name] = &nested
		l.readClass(child, &nested)
	}
}

func (c *class) read(e *element) {
	switch e.Tag {
	case "joint":
		c.joint.read(e)
	case "geom":
		c.geom.read(e)
	case "site":
		c.site.read(e)
	case "mesh":
		c.mesh.read(e)
	case "pair":
		c.pair.read(e)
	case "tendon":
		c.tendon.read(e)
	case "equality":
		c.inactiveEquality = !isActive(e, c)
	case "default", "material", "camera", "light":
	default:
		c.actuator.read(e)
	}
}

// classOf returns the class that an attribute names, or else the inherited one.
func (l *loader) classOf(e *element, attribute string, inherited *class) *class {
	if !e.has(attribute) {
		return inherited
	}
	if named := lookUp(e, attribute, "default class", l.classes); named != nil {
		return named
	}
	return inherited
}

// ownClass returns the class of an element that is in no body.
func (l *loader) ownClass(e *element) *class { return l.classOf(e, "class", l.classes[mainClass]) }
