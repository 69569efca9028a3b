// Package planar simulates robots that move in the x–z plane: a root that
// slides and turns, and a tree of hinged links.
//
// The acceleration minimises a sum of quadratic costs (Gauss's principle), and
// nearly every cost belongs to one link or one hinge: a floor contact acts as
// extra inertia on its link, and a joint limit as extra armature. So no mass
// matrix is formed. Featherstone's articulated-body recursion eliminates the
// links from the leaves inwards, in time linear in their number. Only contacts
// between two links fall outside the tree, and each is a rank-one correction.
//
// A step allocates nothing.
package planar
