package envs

// Drawer is an [Env] that can show itself.
type Drawer interface {
	// Draw sets the scene's view and appends the present state's shapes. The
	// caller empties Shapes first.
	Draw(scene *Scene)
}

// Scene is a flat picture in an environment's own units, with y upwards.
type Scene struct {
	// Min and Max are the corners of the region that must be in view.
	Min, Max Point
	// Shapes are drawn in order.
	Shapes []Shape
}

// Point is a position in a [Scene].
type Point struct {
	X, Y float64
}

// Shape is all the points within Radius of the segment from From to To: a
// capsule, a disc if the ends coincide, or a thin line if Radius is 0.
// If it has a Polygon, it is that instead.
type Shape struct {
	From, To Point
	Radius   float64
	Color    Color
	Polygon  *Polygon
	// Shade fades the colour towards the background's, from 0 to 1. A terminal, which has
	// few colours, leaves out a shape whose shade is above 0.6.
	Shade float64
}

// Polygon is a filled convex shape.
type Polygon struct {
	// Corners are in order round it, either way.
	Corners []Point
}

// Color is an entry of a small palette that suits light and dark screens.
type Color uint8

// The palette.
const (
	Grey Color = iota
	Blue
	Green
	Yellow
	Red
	Purple
	Teal
	// Plain is the colour of text: near white in a video.
	Plain
)
