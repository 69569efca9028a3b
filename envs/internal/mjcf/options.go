package mjcf

import "github.com/ppotui/ppotui/envs/internal/physics"

// options holds the settings of <option> that do not go straight into the model.
type options struct {
	integrator, cone string
	noslipIterations int
	// disabledGroups are the groups of actuators that exert no force.
	disabledGroups []float64
	// flags has "enable" or "disable" for each that was given.
	flags map[string]string
	// setBy has the last element that gave each setting or flag.
	setBy map[string]*element
}

var flagNames = []string{
	"constraint", "equality", "frictionloss", "limit", "contact", "spring", "damper", "gravity", "clampctrl",
	"filterparent", "actuation", "refsafe", "eulerdamp", "override", "sleep", "diagexact",
	// These change no converged step.
	"warmstart", "sensor", "midphase", "autoreset", "nativeccd", "multiccd", "island", "energy", "fwdinv", "invdiscrete",
}

// disables reports whether a flag that is usually on is off.
func (o *options) disables(flag string) bool { return o.flags[flag] == "disable" }

// lacks reports whether a kind of constraint is turned off, alone or with all the others.
func (o *options) lacks(constraint string) bool {
	return o.disables(constraint) || o.disables("constraint")
}

func (l *loader) readOptions() {
	l.options = options{integrator: "Euler", flags: map[string]string{}, setBy: map[string]*element{}}
	o, model := &l.options, l.file.Model
	model.Timestep = 0.002
	model.Gravity = physics.Vec{Z: -9.81}
	for _, e := range l.sections("option") {
		o.read(e, model)
	}

	model.Elliptic = o.cone == "elliptic"
	if o.disables("gravity") {
		model.Gravity = physics.Vec{}
	}
	if o.disables("spring") && o.disables("damper") { // MuJoCo then skips all passive forces.
		model.Fluid = physics.Fluid{}
	}
	if o.noslipIterations > 0 {
		l.simplify(o.setBy["noslip_iterations"], "the noslip solver", "the noslip solver is off")
	}
	if o.flags["override"] == "enable" {
		o.setBy["override"].refuse("overriding every contact's parameters is not supported")
	}
	for _, flag := range []string{"sleep", "diagexact"} {
		if o.flags[flag] == "enable" {
			l.simplify(o.setBy[flag], "the flag "+flag, "the flag "+flag+" is off")
		}
	}
	l.chooseIntegrator()
}

func (o *options) read(e *element, model *physics.Model) {
	e.number("timestep", &model.Timestep)
	if model.Timestep < 1e-6 || model.Timestep > 1 {
		e.refuse("timestep must be between 1e-6 and 1")
	}
	if e.number("impratio", &model.ImpedanceRatio) && model.ImpedanceRatio < tiny {
		e.fail("impratio must be positive")
	}
	e.vector("gravity", &model.Gravity)
	e.vector("wind", &model.Fluid.Wind)
	e.amount("density", &model.Fluid.Density)
	e.amount("viscosity", &model.Fluid.Viscosity)
	e.keyword("integrator", &o.integrator, "Euler", "RK4", "implicit", "implicitfast")
	e.keyword("cone", &o.cone, "pyramidal", "elliptic")
	e.integer("noslip_iterations", &o.noslipIterations)
	o.disabledGroups = append(o.disabledGroups, e.list("actuatorgroupdisable")...)
	e.checkAttributes("solver", "iterations", "tolerance", "ls_iterations", "ls_tolerance", "noslip_tolerance",
		"ccd_iterations", "ccd_tolerance", "sdf_iterations", "sdf_initpoints", "sleep_tolerance", "jacobian", "magnetic",
		"o_margin", "o_solref", "o_solimp", "o_friction")
	e.checkChildren("flag")
	for _, a := range e.Attributes {
		o.setBy[a.Name] = e
	}
	for _, flags := range e.children {
		o.readFlags(flags)
	}
}

func (o *options) readFlags(e *element) {
	for _, name := range flagNames {
		var state string
		e.keyword(name, &state, "enable", "disable")
		if state != "" {
			o.flags[name] = state
			o.setBy[name] = e
		}
	}
	e.finish()
}

func (l *loader) chooseIntegrator() {
	o, model := &l.options, l.file.Model
	switch o.integrator {
	case "RK4":
		model.Integrator = physics.RK4
	case "Euler":
		model.Integrator = physics.Euler
		if o.disables("eulerdamp") {
			model.Integrator = physics.ExplicitEuler
		}
	default:
		model.Integrator = physics.ImplicitFast
		e := o.setBy["integrator"]
		if o.integrator == "implicit" {
			l.simplify(e, "the integrator implicit", "the integrator is implicitfast")
		}
		if model.Fluid.Density > 0 || model.Fluid.Viscosity > 0 {
			l.simplify(e, "a fluid under implicitfast", "the fluid's drag is integrated explicitly")
		}
	}
}
