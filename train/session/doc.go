// Package session is what a command or a screen does with a run: it starts a trainer in
// the background, attaches to one, steers it, and loads and evaluates saved policies.
//
// A [Client] hides where the run is. It may have a trainer on this host, a trainer on
// another host that shares the file system, or no trainer at all.
//
// This package is not part of ppotui's stable API, and may change.
package session
