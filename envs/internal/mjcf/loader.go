package mjcf

import (
	"fmt"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/mjcf/source"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// loader reads one model. It keeps the first fault and carries on to the end of the stage, so
// only [loader.load] has to look for one.
type loader struct {
	fidelity   Fidelity
	paths      source.Paths
	opensFiles bool
	fault      *Error

	root *element
	// files and xmlBytes count what has been read.
	files, xmlBytes int

	compiler compiler
	options  options
	classes  map[string]*class
	meshes   map[string]*meshAsset

	world *body
	// bodies, joints and geoms are in MuJoCo's order. The world is the first body.
	bodies    []*body
	joints    []*joint
	geoms     []*geom
	actuators []*actuator
	floor     *geom
	contacts  []contact

	simplifications []simplification
	file            File
}

func (l *loader) load(data []byte) (*File, error) {
	l.file.Model = &physics.Model{}
	stages := []func(){
		func() { l.readRoot(data) },
		l.checkSections,
		l.readCompiler,
		l.readOptions,
		l.readDefaults,
		l.checkTendons,
		l.checkEqualities,
		l.readAssets,
		l.readWorld,
		l.chooseBodies,
		l.readActuators,
		l.findContacts,
		l.shapeGeoms,
		l.weighBodies,
		l.buildModel,
		l.tuneToInertia,
		l.readKeyframes,
	}
	for _, stage := range stages {
		stage()
		if l.fault != nil {
			return nil, l.fault
		}
	}
	for _, s := range l.simplifications {
		l.file.Simplified = append(l.file.Simplified, s.String())
	}
	return &l.file, nil
}

// sections returns the children of <mujoco> that have a tag.
func (l *loader) sections(tag string) (sections []*element) {
	for _, e := range l.root.children {
		if e.Tag == tag {
			sections = append(sections, e)
		}
	}
	return sections
}

// entries returns the children of the sections that have a tag.
func (l *loader) entries(tag string) (entries []*element) {
	for _, section := range l.sections(tag) {
		section.checkAttributes()
		entries = append(entries, section.children...)
	}
	return entries
}

func (l *loader) checkSections() {
	l.root.checkAttributes("model")
	l.root.checkChildren("compiler", "option", "default", "asset", "worldbody", "contact", "actuator", "tendon",
		"equality", "deformable", "keyframe", "size", "statistic", "visual", "sensor", "custom", "extension")
	for _, e := range l.entries("deformable") {
		if e.Tag != "skin" {
			e.refuse("soft bodies are not supported")
		}
	}
}

// simplification is a kind of change to the model, and how often it was made.
type simplification struct {
	phrase string
	count  int
}

func (s simplification) String() string {
	if s.count == 1 {
		return s.phrase
	}
	return fmt.Sprintf("%s (%d cases)", s.phrase, s.count)
}

// simplify refuses a feature of an element, or else notes what the caller will do instead.
func (l *loader) simplify(e *element, feature, instead string) {
	if l.fidelity != Simplified {
		e.refuse("the built-in physics does not reproduce %s", feature)
		return
	}
	i := slices.IndexFunc(l.simplifications, func(s simplification) bool { return s.phrase == instead })
	if i < 0 {
		i = len(l.simplifications)
		l.simplifications = append(l.simplifications, simplification{phrase: instead})
	}
	l.simplifications[i].count++
}
