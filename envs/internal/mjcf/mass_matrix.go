package mjcf

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// tuneToInertia works out the springs and dampers that are given by how fast they act, from the
// mass matrix in the reference pose. It also makes sure that this can be inverted.
func (l *loader) tuneToInertia() {
	model := l.file.Model
	tree := model.Tree()
	mass := massMatrix(tree)
	const worstCondition = 1e14
	var factors mat.Cholesky
	if !factors.Factorize(mass) || factors.Cond() > worstCondition {
		l.root.fail("the mass matrix is singular; look for two joints that make the same motion, " +
			"and for masses or sizes in the wrong unit")
		return
	}

	for i, a := range l.actuators {
		built := &model.Actuators[i]
		if a.dampingRatio() > 0 && built.Gear*built.Gear > tiny {
			dof := tree.Joints[built.Joint].Velocity
			built.Damping = 2 * a.dampingRatio() * math.Sqrt(built.Gain*mass.At(dof, dof)) / math.Abs(built.Gear)
		}
	}
	for _, j := range l.joints {
		if !j.body.dropped && j.kind != "free" && j.springDamper[0] > 0 {
			built := tree.Joints[j.number]
			l.tuneSpring(built.Joint, j.springDamper, effectiveInertia(&factors, built.Velocity))
		}
	}
}

func (l *loader) tuneSpring(joint *physics.Joint, springDamper [2]float64, inertia float64) {
	timeConstant, ratio := springDamper[0], springDamper[1]
	if !l.options.disables("spring") {
		joint.Stiffness = inertia / (timeConstant * timeConstant * ratio * ratio)
	}
	if !l.options.disables("damper") {
		joint.Damping = 2 * inertia / timeConstant
	}
}

// effectiveInertia returns the inertia that a force on one degree of freedom meets while the others are free.
func effectiveInertia(mass *mat.Cholesky, dof int) float64 {
	force := mat.NewVecDense(mass.SymmetricDim(), nil)
	force.SetVec(dof, 1)
	var acceleration mat.VecDense
	_ = mass.SolveVecTo(&acceleration, force) // Its condition has been checked.
	return 1 / acceleration.AtVec(dof)
}

// motion is what a unit speed of one degree of freedom does to all that it carries, in the world's frame.
type motion struct {
	dof int
	// turn is about the anchor.
	shift, turn, anchor physics.Vec
}

func (m motion) velocityAt(point physics.Vec) physics.Vec {
	return m.shift.Add(m.turn.Cross(point.Sub(m.anchor)))
}

func motionsOf(joint physics.TreeJoint, pose physics.Pose) (motions []motion) {
	axis := pose.Rot.Rotate(joint.Axis)
	switch joint.Kind {
	case physics.Slide:
		return []motion{{dof: joint.Velocity, shift: axis}}
	case physics.Hinge:
		return []motion{{dof: joint.Velocity, turn: axis, anchor: pose.Locate(joint.Anchor)}}
	default:
		worldAxes := physics.Quat{}.Axes()
		for i, bodyAxis := range pose.Rot.Axes() {
			motions = append(motions,
				motion{dof: joint.Velocity + i, shift: worldAxes[i]},
				motion{dof: joint.Velocity + 3 + i, turn: bodyAxis, anchor: pose.Pos})
		}
		return motions
	}
}

// massMatrix sums each body's JᵀIJ in the reference pose.
func massMatrix(tree *physics.Tree) *mat.SymDense {
	mass := mat.NewSymDense(tree.DOFs, nil)
	poses := tree.Place(tree.Rest)
	own := make([][]motion, len(tree.Bodies))
	for _, joint := range tree.Joints {
		for _, m := range motionsOf(joint, poses[joint.Body]) {
			own[joint.Body] = append(own[joint.Body], m)
			mass.SetSym(m.dof, m.dof, joint.Armature)
		}
	}

	for i, body := range tree.Bodies {
		var motions []motion
		for carrier := i; carrier != physics.World; carrier = tree.Bodies[carrier].Parent {
			motions = append(motions, own[carrier]...)
		}
		inertial := body.Inertial.Moved(poses[i])
		toPrincipal := inertial.Rot.Inverse()
		for j, a := range motions {
			spin, moments := toPrincipal.Rotate(a.turn), inertial.Moments
			angular := inertial.Rot.Rotate(physics.Vec{X: moments.X * spin.X, Y: moments.Y * spin.Y, Z: moments.Z * spin.Z})
			linear := a.velocityAt(inertial.Center).Scale(inertial.Mass)
			for _, b := range motions[:j+1] {
				energy := linear.Dot(b.velocityAt(inertial.Center)) + angular.Dot(b.turn)
				mass.SetSym(a.dof, b.dof, mass.At(a.dof, b.dof)+energy)
			}
		}
	}
	return mass
}
