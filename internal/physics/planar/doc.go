// Package planar simulates robots that move in the x–z plane: a root that
// slides and turns, and a tree of hinged links.
//
// The state is in MuJoCo's joint coordinates, but the equations of motion are
// solved in world coordinates: each link's own angle, then the root's x and z.
// There the mass matrix has a constant diagonal, each other entry is one dot
// product, and the velocity terms are plain centripetal forces. The constrained
// acceleration is a minimiser, so it does not depend on the coordinates.
//
// A step allocates nothing.
package planar
