package locomotion

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
)

// trunk is the number of the body that has the free joint.
const trunk = 0

// stance is how a robot stands in a pose.
type stance struct {
	// home is the joints' positions, with the robot set down on the floor at the origin.
	home []float64
	// upright takes z to the direction, in the trunk's frame, that is up.
	upright physics.Quat
	// center is the trunk's origin, or the robot's centre of mass if that is higher, in the trunk's frame.
	center physics.Vec
	// height is that centre's, and legLength is the height of the first leg's highest joint.
	height, legLength float64
	feet              []foot
	// otherGeoms are those that can touch the floor, and should not.
	otherGeoms []int
}

// foot is the lowest geoms of one leg.
type foot struct {
	geoms []int
	// point is the middle of the lowest of them, which is thickness above the sole.
	point     dynamics.Point
	thickness float64
}

var errNoLegs = errors.New("the robot does not stand on legs in its home pose; " +
	`give the file a <key name="home"> in which its feet are below its trunk`)

// stanceIn takes for feet the geoms that are at or near the floor when the robot is set down
// in a pose. Those of one driven limb make one foot.
func (r *robot) stanceIn(qpos []float64) (stance, error) {
	const nearShare = 0.15 // of the trunk's height
	placed := r.tree.PlaceGeoms(qpos)
	var rising []int
	for geom := range placed {
		if r.touchesFloor(geom) {
			rising = append(rising, geom)
		}
	}
	if len(rising) == 0 {
		return stance{}, errors.New("no part of the robot can touch the floor; see its geoms' contype and conaffinity")
	}
	slices.SortStableFunc(rising, func(a, b int) int { return cmp.Compare(placed[a].Bottom(), placed[b].Bottom()) })

	sole, trunkPose := placed[rising[0]].Bottom(), physics.FreePose(qpos)
	s := stance{
		home:    slices.Clone(qpos),
		upright: physics.Towards(trunkPose.Rot.Inverse().Rotate(up)),
	}
	if fromOrigin := r.centerOfMass(qpos).Sub(trunkPose.Pos); fromOrigin.Z > 0 {
		s.center = trunkPose.Rot.Inverse().Rotate(fromOrigin)
	}
	s.height = trunkPose.Locate(s.center).Z - sole
	s.home[0], s.home[1], s.home[2] = 0, 0, r.model.FloorHeight+trunkPose.Pos.Z-sole
	for _, geom := range rising {
		g := placed[geom]
		switch {
		case g.Bottom()-sole > nearShare*s.height:
			s.otherGeoms = append(s.otherGeoms, geom)
		case r.tree.Bodies[g.Body].Link == trunk:
			return stance{}, errNoLegs
		case !r.isDriven(g.Body):
			s.otherGeoms = append(s.otherGeoms, geom)
		default:
			s.feet = r.withFootGeom(s.feet, geom, g)
		}
	}
	if len(s.feet) == 0 || s.height == 0 {
		return stance{}, errNoLegs
	}
	slices.SortFunc(s.feet, func(a, b foot) int { return cmp.Compare(a.point.Body, b.point.Body) })
	s.legLength = s.height / 2 // at least
	for _, joint := range r.firstLeg(s) {
		s.legLength = max(s.legLength, joint.Z-r.model.FloorHeight)
	}
	return s, nil
}

func (r *robot) centerOfMass(qpos []float64) physics.Vec {
	var parts []physics.Inertial
	for i, pose := range r.tree.Place(qpos) {
		parts = append(parts, r.tree.Bodies[i].OwnInertial().Moved(pose))
	}
	return physics.Weld(parts...).Center
}

// isDriven reports whether any action moves a body.
func (r *robot) isDriven(body int) bool {
	return slices.ContainsFunc(r.drivers, func(a physics.Actuator) bool {
		return r.carries(r.tree.Joints[a.Joint].Body, body)
	})
}

func (r *robot) withFootGeom(feet []foot, number int, g physics.Placed) []foot {
	link := r.tree.Bodies[g.Body].Link
	i := slices.IndexFunc(feet, func(f foot) bool {
		own := r.tree.Bodies[f.point.Body].Link
		return r.carries(own, link) || r.carries(link, own)
	})
	if i < 0 {
		i = len(feet)
		feet = append(feet, foot{point: dynamics.Point{Body: g.Body, Offset: g.Pos}, thickness: g.At.Pos.Z - g.Bottom()})
	}
	feet[i].geoms = append(feet[i].geoms, number)
	return feet
}

// firstLeg returns where the joints are that move the first foot alone, and then that foot.
func (r *robot) firstLeg(s stance) (points []physics.Vec) {
	bodies, first := r.tree.Place(s.home), s.feet[0].point
	for _, j := range r.tree.Joints[1:] {
		moves := func(f foot) bool { return r.carries(j.Body, f.point.Body) }
		if moves(s.feet[0]) && !slices.ContainsFunc(s.feet[1:], moves) {
			points = append(points, bodies[j.Body].Locate(j.Anchor))
		}
	}
	return append(points, bodies[first.Body].Locate(first.Offset))
}

// isStanding reports whether a stance has its joints about within their ranges, its legs
// unfolded, and its mass roughly over its feet.
func (r *robot) isStanding(s stance) bool {
	const mostExcess, leastUnfolding, mostOverhang = 0.1, 0.22, 0.4
	for _, j := range r.tree.Joints[1:] {
		if q := s.home[j.Position]; math.Abs(q-j.Range.Clamp(q)) > mostExcess {
			return false
		}
	}
	var stretched float64
	leg := r.firstLeg(s)
	for i, point := range leg[1:] {
		stretched += point.Sub(leg[i]).Length()
	}

	var middle physics.Vec
	var spread float64
	bodies, center := r.tree.Place(s.home), r.centerOfMass(s.home)
	for _, f := range s.feet {
		at := bodies[f.point.Body].Locate(f.point.Offset).Sub(center)
		middle = middle.Plus(1/float64(len(s.feet)), at)
		spread = max(spread, math.Hypot(at.X, at.Y))
	}
	overhang := math.Hypot(middle.X, middle.Y) / max(s.height, spread)
	return s.legLength > leastUnfolding*stretched && overhang < mostOverhang
}
