package view

import (
	"math"

	"github.com/ppotui/ppotui/envs"
)

// The colours of what is asked and of what is done, as on the Policy page.
const (
	askedColor  = envs.Yellow
	actualColor = envs.Green
)

// compass draws level arrows round a point above a robot.
type compass struct {
	*Canvas
	center vec
	// heading is the robot's, anticlockwise from x.
	heading float64
	// radius is the length of the arrow for the highest speed that may be asked.
	radius float64
}

// draw shows the forward, sideways and turning commands: a straight arrow for the velocity, and
// a curved one for the turn. The actual ones lie under the asked ones, by
// enough that a terminal has them on lines of their own.
func (c compass) draw(forward, sideways, turn envs.Command) {
	fastest := max(forward.Limit, sideways.Limit)
	below := c
	below.center.Z -= 0.2 * c.radius
	below.velocity(forward.Actual/fastest, sideways.Actual/fastest, actualColor)
	below.turn(turn.Actual/turn.Limit, actualColor)
	c.velocity(forward.Asked/fastest, sideways.Asked/fastest, askedColor)
	c.turn(turn.Asked/turn.Limit, askedColor)
}

// An arrow shows from this share of a command's limit, and stops growing at that one.
const leastShare, mostShare = 0.1, 1.2

// at returns the point at an angle from straight ahead, and at a share of the radius.
func (c compass) at(angle, share float64) vec {
	sin, cos := math.Sincos(c.heading + angle)
	return c.center.Plus(share*c.radius, vec{X: cos, Y: sin})
}

// velocity draws one whose parts are shares of the highest speed.
func (c compass) velocity(forward, sideways float64, color envs.Color) {
	path := []vec{c.center}
	if share := math.Hypot(forward, sideways); share >= leastShare {
		path = append(path, c.at(math.Atan2(sideways, forward), min(share, mostShare)))
	}
	c.arrow(path, color)
}

// turn draws a share of the fastest turn, which goes a third of the way round from straight ahead.
func (c compass) turn(share float64, color envs.Color) {
	const pieces, arcRadius = 8, 0.6
	if math.Abs(share) < leastShare || math.IsNaN(share) {
		return
	}
	sweep := min(max(share, -mostShare), mostShare) * 2 * math.Pi / 3
	var path []vec
	for i := range pieces + 1 {
		path = append(path, c.at(sweep*float64(i)/pieces, arcRadius))
	}
	c.arrow(path, color)
}

// arrow draws one along a path, or a dot for a path of one point. Its head faces the camera.
func (c compass) arrow(path []vec, color envs.Color) {
	thickness, headSize := 0.017*c.radius, 0.065*c.radius
	for i, to := range path {
		c.capsule(path[max(i-1, 0)], to, thickness, paint{color: color})
	}
	if len(path) < 2 {
		return
	}
	end := path[len(path)-1]
	along := end.Sub(path[len(path)-2]).Unit()
	across := along.Cross(c.towardsCamera(end)).Unit()
	head := []vec{end.Plus(2*headSize, along), end.Plus(headSize, across), end.Plus(-headSize, across)}
	c.polygon(head, paint{color: color})
}
