// Package spatial simulates trees of rigid bodies in three dimensions.
//
// It is the planar engine's method with six-dimensional vectors. A floor contact
// acts as extra inertia on its link, and a joint limit as extra armature, so
// Featherstone's articulated-body recursion solves the constrained dynamics with
// no mass matrix. Contacts between two links add a small dense system.
//
// All motions, loads and inertias use the world's axes about one point, the
// first root's anchor, so that none is ever transformed between links.
//
// A step allocates nothing.
package spatial
