package mjcf

import (
	"math"
	"strings"
)

// compiler holds the settings of <compiler>.
type compiler struct {
	// angleUnit is the file's unit of angle, in radians.
	angleUnit     float64
	eulerSequence string
	autoLimits    bool

	// inertiaFromGeoms is "true", "false" or "auto", and inertiaGroups the range of groups that count.
	inertiaFromGeoms        string
	inertiaGroups           [2]float64
	leastMass, leastInertia float64
	balancesInertia         bool
	totalMass               float64
	fitsBoundingBox         bool
	alignsFree, fusesStatic bool
}

func (l *loader) readCompiler() {
	l.compiler = compiler{
		angleUnit:        math.Pi / 180,
		eulerSequence:    "xyz",
		autoLimits:       true,
		inertiaFromGeoms: "auto",
		inertiaGroups:    [2]float64{0, 5},
	}
	for _, e := range l.sections("compiler") {
		l.paths.Note(e.Element)
		l.compiler.readAngles(e)
		l.compiler.read(e)
	}
}

func (c *compiler) readAngles(e *element) {
	var unit string
	e.keyword("angle", &unit, "degree", "radian")
	switch unit {
	case "degree":
		c.angleUnit = math.Pi / 180
	case "radian":
		c.angleUnit = 1
	}

	sequence := e.text("eulerseq")
	switch {
	case len(sequence) == 3 && strings.Trim(sequence, "xyzXYZ") == "":
		c.eulerSequence = sequence
	case sequence != "":
		e.fail("eulerseq must be three of the letters xyzXYZ")
	}
}

func (c *compiler) read(e *element) {
	e.boolean("autolimits", &c.autoLimits)
	e.keyword("inertiafromgeom", &c.inertiaFromGeoms, "true", "false", "auto")
	e.numbers("inertiagrouprange", c.inertiaGroups[:])
	e.amount("boundmass", &c.leastMass)
	e.amount("boundinertia", &c.leastInertia)
	e.boolean("balanceinertia", &c.balancesInertia)
	e.number("settotalmass", &c.totalMass)
	e.boolean("fitaabb", &c.fitsBoundingBox)
	e.boolean("alignfree", &c.alignsFree)
	e.boolean("fusestatic", &c.fusesStatic)
	if e.text("coordinate") == "global" {
		e.fail("global coordinates ended with MuJoCo 2.3.3; load and save the file in that version")
	}
	e.checkAttributes("assetdir", "meshdir", "texturedir", "strippath", "discardvisual", "usethread",
		"saveinertial", "conflict")
	e.checkChildren("lengthrange")
}
