package locomotion

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/mjcf"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/internal/format"
)

// findHome takes the keyframe called home, or else the first, or else the reference pose. If the
// robot cannot stand in that keyframe, as when it is one of lying down, the reference pose stands in.
func (r *robot) findHome(keyframes []mjcf.Keyframe) error {
	reference, bent := r.bentReference()
	fallback, fallbackErr := r.stanceIn(reference)
	if len(keyframes) > 0 {
		named := slices.IndexFunc(keyframes, func(k mjcf.Keyframe) bool { return k.Name == "home" })
		key := keyframes[max(named, 0)]
		own, err := r.stanceIn(key.Qpos)
		canFallBack := fallbackErr == nil && r.isStanding(fallback)
		sprawls := len(own.feet) < len(fallback.feet) && own.height < fallback.height
		if !canFallBack || err == nil && r.isStanding(own) && !sprawls {
			r.stance = own
			return err
		}
		r.note("the robot cannot stand in the keyframe %q, so home is the reference pose", key.Name)
	}
	if bent > 0 {
		r.note("the reference pose is out of range at %s, so home is bent there", format.Plural(bent, "joint"))
	}
	r.stance = fallback
	return fallbackErr
}

// bentReference returns the reference pose, and how many joints cannot take it, as knees that never
// straighten. Each of those goes to the middle of its range, with the end of its limb kept beneath it.
func (r *robot) bentReference() (qpos []float64, count int) {
	qpos = slices.Clone(r.tree.Rest)
	var bent []physics.TreeJoint
	for _, j := range r.tree.Joints[1:] {
		if q := qpos[j.Position]; j.Range.Clamp(q) != q {
			qpos[j.Position] = (j.Range[0] + j.Range[1]) / 2
			bent = append(bent, j)
		}
	}
	for _, j := range bent {
		qpos = r.keepBeneath(qpos, j.Body, bent)
	}
	return qpos, len(bent)
}

// keepBeneath moves the one joint above a body, of those that are not fixed, which brings the end of its
// limb nearest to where the reference pose has that, as seen from above.
func (r *robot) keepBeneath(pose []float64, body int, fixed []physics.TreeJoint) []float64 {
	const trials, reach = 100, math.Pi / 2
	reference := r.tree.PlaceGeoms(r.tree.Rest)
	end := r.furthestGeom(reference, body)
	if end < 0 {
		return pose
	}
	drift := func(qpos []float64) float64 {
		g := r.tree.Geoms[end]
		moved := r.tree.Place(qpos)[g.Body].Locate(g.Pos).Sub(reference[end].At.Pos)
		return math.Hypot(moved.X, moved.Y)
	}
	best, least := pose, drift(pose)/2 // A smaller gain is not worth a crooked pose.
	for _, j := range r.tree.Joints[1:] {
		if !r.carries(j.Body, body) || slices.Contains(fixed, j) {
			continue
		}
		for i := range trials + 1 {
			trial := slices.Clone(pose)
			trial[j.Position] = j.Range.Clamp(trial[j.Position] + reach*(2*float64(i)/trials-1))
			if d := drift(trial); d < least {
				best, least = trial, d
			}
		}
	}
	return best
}

// furthestGeom returns the geom that is furthest from the trunk, of those that a body carries, or −1.
func (r *robot) furthestGeom(geoms []physics.Placed, body int) int {
	trunk := physics.FreePose(r.tree.Rest).Pos
	furthest, most := -1, 0.0
	for i, g := range geoms {
		if distance := g.At.Pos.Sub(trunk).Length(); r.carries(body, g.Body) && distance > most {
			furthest, most = i, distance
		}
	}
	return furthest
}
