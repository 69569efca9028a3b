package locomotion

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
)

// trunk is the number of the body that has the free joint.
const trunk = 0

// foot is the lowest geoms of one leg.
type foot struct {
	geoms []int
	// point is the middle of the lowest of them, which is thickness above the sole.
	point     dynamics.Point
	thickness float64
}

// findFeet takes for feet the geoms that are at or near the floor when the robot is set down
// in its home pose. Those of one limb make one foot.
func (r *robot) findFeet() error {
	const nearShare = 0.15 // of the trunk's height
	placed := r.tree.PlaceGeoms(r.home)
	var rising []int
	for geom := range placed {
		if r.touchesFloor(geom) {
			rising = append(rising, geom)
		}
	}
	if len(rising) == 0 {
		return errors.New("no part of the robot can touch the floor; see its geoms' contype and conaffinity")
	}
	slices.SortStableFunc(rising, func(a, b int) int { return cmp.Compare(placed[a].Bottom(), placed[b].Bottom()) })

	sole := placed[rising[0]].Bottom()
	r.height = r.home[2] - sole
	for _, geom := range rising {
		g := placed[geom]
		if g.Bottom()-sole > nearShare*r.height {
			r.otherGeoms = append(r.otherGeoms, geom)
			continue
		}
		if r.tree.Bodies[g.Body].Link == trunk {
			return errNoLegs
		}
		r.addToFoot(geom, g)
	}
	if len(r.feet) == 0 {
		return errNoLegs
	}
	slices.SortFunc(r.feet, func(a, b foot) int { return cmp.Compare(a.point.Body, b.point.Body) })
	r.legLength = r.hipHeight(r.feet[0]) - sole
	r.home[0], r.home[1], r.home[2] = 0, 0, r.model.FloorHeight+r.height
	return nil
}

var errNoLegs = errors.New("the robot does not stand on legs in its home pose; " +
	`give the file a <key name="home"> in which its feet are below its trunk`)

func (r *robot) addToFoot(number int, g physics.Placed) {
	link := r.tree.Bodies[g.Body].Link
	i := slices.IndexFunc(r.feet, func(f foot) bool {
		own := r.tree.Bodies[f.point.Body].Link
		return r.carries(own, link) || r.carries(link, own)
	})
	if i < 0 {
		i = len(r.feet)
		r.feet = append(r.feet, foot{
			point:     dynamics.Point{Body: g.Body, Offset: g.Pos},
			thickness: g.At.Pos.Z - g.Bottom(),
		})
	}
	r.feet[i].geoms = append(r.feet[i].geoms, number)
}

// hipHeight returns that of the highest joint at home which moves one foot alone, or else of the trunk.
func (r *robot) hipHeight(f foot) float64 {
	bodies := r.tree.Place(r.home)
	var heights []float64
	for _, j := range r.tree.Joints[1:] {
		moved := 0
		for _, other := range r.feet {
			if r.carries(j.Body, other.point.Body) {
				moved++
			}
		}
		if moved == 1 && r.carries(j.Body, f.point.Body) {
			heights = append(heights, bodies[j.Body].Locate(j.Anchor).Z)
		}
	}
	return slices.Max(append(heights, r.home[2]-r.height/2))
}
