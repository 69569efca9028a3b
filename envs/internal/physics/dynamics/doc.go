// Package dynamics traces the motion of a tree of rigid bodies into a [lanes.Graph].
//
// The acceleration minimises a sum of quadratic costs (Gauss's principle), and nearly every
// cost belongs to one link or one joint: a floor contact acts as extra inertia on its link, and a
// joint limit as extra armature. So Featherstone's articulated-body algorithm solves the
// constrained dynamics with no mass matrix. Contacts between two links add a small dense system.
//
// All motions, loads and inertias use the world's axes about one point, the first root's
// anchor, so that none is ever transformed between links. The code is written for three
// dimensions. For a robot that moves in a plane, the terms that are zero fold away.
//
// This code runs once, when a robot is compiled. Given constants in place of a graph's
// values, it computes the answer at once instead.
package dynamics
