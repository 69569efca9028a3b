package locomotion

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/mjcf"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// findHome takes the keyframe called home, or else the first, or else the reference pose.
func (r *robot) findHome(keyframes []mjcf.Keyframe) {
	if len(keyframes) == 0 {
		r.home = slices.Clone(r.tree.Rest)
		r.bendIntoRanges()
	} else {
		named := slices.IndexFunc(keyframes, func(k mjcf.Keyframe) bool { return k.Name == "home" })
		r.home = slices.Clone(keyframes[max(named, 0)].Qpos)
	}
	r.upright = physics.Towards(physics.FreePose(r.home).Rot.Inverse().Rotate(up))
}

// bendIntoRanges is for a reference pose that some joints cannot take, such as one with straight
// knees. Each goes to the middle of its range, and the joints above it keep the limb's end beneath them.
func (r *robot) bendIntoRanges() {
	var bent []physics.TreeJoint
	for _, j := range r.tree.Joints[1:] {
		if q := r.home[j.Position]; j.Range.Clamp(q) != q {
			r.home[j.Position] = (j.Range[0] + j.Range[1]) / 2
			bent = append(bent, j)
		}
	}
	for _, j := range bent {
		r.keepBeneath(j.Body, bent)
	}
	if len(bent) > 0 {
		r.note("the file has no keyframe, and its reference pose is out of range, so home bends %d of its joints", len(bent))
	}
}

// keepBeneath moves the one joint above a body, of those that are not fixed, which brings the end of its
// limb nearest to where the reference pose has that, as seen from above.
func (r *robot) keepBeneath(body int, fixed []physics.TreeJoint) {
	const trials, reach = 100, math.Pi / 2
	reference := r.tree.PlaceGeoms(r.tree.Rest)
	end := r.furthestGeom(reference, body)
	if end < 0 {
		return
	}
	drift := func(qpos []float64) float64 {
		moved := r.tree.PlaceGeoms(qpos)[end].At.Pos.Sub(reference[end].At.Pos)
		return math.Hypot(moved.X, moved.Y)
	}
	best, least := r.home, drift(r.home)/2 // A smaller gain is not worth a crooked pose.
	for _, j := range r.tree.Joints[1:] {
		if !r.carries(j.Body, body) || slices.Contains(fixed, j) {
			continue
		}
		for i := range trials + 1 {
			trial := slices.Clone(r.home)
			trial[j.Position] = j.Range.Clamp(trial[j.Position] + reach*(2*float64(i)/trials-1))
			if d := drift(trial); d < least {
				best, least = trial, d
			}
		}
	}
	r.home = best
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
