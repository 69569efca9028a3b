package teams

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

// These are in pixels. They keep a small or thin thing from falling between pixels' centres.
const leastRadius, leastWallRadius = 0.71, 0.5

// camera paints an agent's round view, with straight ahead at the top. It works a row at
// a time, and touches only the pixels that a shape covers.
type camera struct {
	size int
	// zoom is in pixels per unit, and middle is where the agent is. Pixels' centres are whole numbers.
	zoom, middle float64
	sight        float64
	// viewRows holds each row's part of the round view, and edges its part of the polygon
	// that is being painted.
	viewRows, edges []span

	image []uint8
	pose  pose
}

// span is the columns from first up to end.
type span struct {
	first, end int
}

func newCamera(size int, sight float64) *camera {
	radius := float64(size) / 2
	c := &camera{
		size:     size,
		zoom:     radius / sight,
		middle:   radius - 0.5,
		sight:    sight,
		viewRows: make([]span, size),
		edges:    make([]span, size),
	}
	for y := range c.viewRows {
		c.viewRows[y] = chord(r2.Vec{X: c.middle, Y: c.middle}, radius, y)
	}
	return c
}

// render paints what an agent sees. Larger things go first, so that they hide no smaller one.
func (c *camera) render(image []uint8, self *agent, walls []wall, entities, partners []entity) {
	c.image = image
	c.pose = self.Pose
	clear(image)
	thick := max(wallRadius, leastWallRadius/c.zoom)
	for _, w := range walls {
		left, bottom := w.from.X-thick, w.from.Y-thick
		right, top := w.to.X+thick, w.to.Y+thick
		rectangle := []r2.Vec{{X: right, Y: top}, {X: left, Y: top}, {X: left, Y: bottom}, {X: right, Y: bottom}}
		c.polygon(rectangle, r2.Vec{}, 1, wallColor)
	}
	for _, p := range entities {
		if p.radius > agentRadius {
			c.paint(p)
		}
	}
	c.paint(self.entity(selfColor))
	for _, p := range partners {
		c.paint(p)
	}
	for _, p := range entities {
		if p.radius <= agentRadius {
			c.paint(p)
		}
	}
}

func (c *camera) paint(p entity) {
	if !p.touches(c.pose.At, c.sight) {
		return
	}
	if p.shape != disc {
		c.polygon(corners[p.shape], p.at, p.radius, p.color)
		return
	}
	centre := c.project(p.at)
	radius := max(c.zoom*p.radius, leastRadius)
	first, end := c.rows(centre.Y-radius, centre.Y+radius)
	for y := first; y < end; y++ {
		c.fill(y, chord(centre, radius, y), palette[p.color])
	}
}

// polygon paints a convex polygon whose corners go anticlockwise, after scaling and moving them.
func (c *camera) polygon(corners []r2.Vec, at r2.Vec, scale float64, color paletteIndex) {
	top, bottom := c.size, 0
	from := c.project(r2.Add(at, r2.Scale(scale, corners[len(corners)-1])))
	for _, corner := range corners {
		to := c.project(r2.Add(at, r2.Scale(scale, corner)))
		// Going anticlockwise, the left side runs down the picture and the right side up.
		left := to.Y >= from.Y
		upper, lower := from, to
		if !left {
			upper, lower = to, from
		}
		if first, end := c.rows(upper.Y, lower.Y); first < end {
			top, bottom = min(top, first), max(bottom, end)
			slope := (lower.X - upper.X) / (lower.Y - upper.Y)
			x := upper.X + slope*(float64(first)-upper.Y)
			edges := c.edges[first:end]
			for i := range edges {
				if left {
					edges[i].first = ceil(x)
				} else {
					edges[i].end = ceil(x)
				}
				x += slope
			}
		}
		from = to
	}
	for y := top; y < bottom; y++ {
		c.fill(y, c.edges[y], palette[color])
	}
}

func (c *camera) project(point r2.Vec) r2.Vec {
	at := c.pose.local(point)
	return r2.Vec{X: c.middle - c.zoom*at.Y, Y: c.middle - c.zoom*at.X}
}

// rows returns the picture's rows whose centres lie from top up to bottom.
func (c *camera) rows(top, bottom float64) (first, end int) {
	return max(ceil(top), 0), min(ceil(bottom), c.size)
}

func (c *camera) fill(y int, s span, color rgb) {
	first, end := max(s.first, c.viewRows[y].first), min(s.end, c.viewRows[y].end)
	start, stop := 3*(y*c.size+first), 3*(y*c.size+end)
	for i := start; i < stop; i += 3 {
		*(*rgb)(c.image[i : i+3]) = color
	}
}

// chord returns the part of a row that lies in a disc.
func chord(centre r2.Vec, radius float64, y int) span {
	rise := float64(y) - centre.Y
	half := math.Sqrt(max(radius*radius-rise*rise, 0))
	return span{ceil(centre.X - half), ceil(centre.X + half)}
}

func ceil(x float64) int { return int(math.Ceil(x)) }
