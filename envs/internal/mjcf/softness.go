package mjcf

import (
	"math"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// maxPower is the highest power of an impedance curve.
const maxPower = 10

// softness is a solref and a solimp.
type softness struct {
	reference [2]float64
	impedance [5]float64
}

func defaultSoftness() softness {
	return softness{[2]float64{0.02, 1}, [5]float64{0.9, 0.95, 0.001, 0.5, 2}}
}

// read takes the attributes that end in a suffix, such as solreflimit and solimplimit.
func (s *softness) read(e *element, suffix string) {
	e.leading("solref"+suffix, s.reference[:])
	e.leading("solimp"+suffix, s.impedance[:])
}

// resolve returns the softness of an element's constraint.
func (s softness) resolve(e *element) physics.Softness {
	l := e.loader
	timeConstant, dampingRatio := s.reference[0], s.reference[1]
	if (timeConstant > 0) != (dampingRatio > 0) { // MuJoCo warns, and does the same.
		usual := physics.DefaultSoftness()
		timeConstant, dampingRatio = usual.TimeConstant, usual.DampingRatio
	}
	if l.options.disables("refsafe") && timeConstant > 0 && timeConstant < 2*l.file.Model.Timestep {
		l.simplify(e, "a solref of less than two time steps", "time constants are at least two time steps")
	}
	if timeConstant > 0 && dampingRatio < tiny {
		e.refuse("the damping ratio in solref is too small")
	}
	power := max(s.impedance[4], 1)
	whole := min(math.Round(power), maxPower)
	if whole != power {
		l.simplify(e, "a power in solimp that is not a whole number up to 10", roundedPowers)
	}
	return physics.Softness{
		TimeConstant: timeConstant,
		DampingRatio: dampingRatio,
		Near:         s.impedance[0],
		Far:          s.impedance[1],
		Width:        s.impedance[2],
		Midpoint:     s.impedance[3],
		Power:        int(whole),
	}
}

const roundedPowers = "the powers of impedance curves are rounded"
