package ranks

// Between one piece of work and the next, the other ranks wait in Await, and rank 0
// may Poll them until it calls Wake. These use only barriers, which keep no core busy.

// Await waits for rank 0's [Group.Wake], and answers each [Group.Poll] meanwhile.
func (g *Group) Await(answer func() bool) {
	for g.transport.Barrier(false) {
		g.transport.Barrier(answer())
	}
}

// Poll reports whether any rank in [Group.Await] answers true.
func (g *Group) Poll() bool {
	g.transport.Barrier(true)
	return g.transport.Barrier(false)
}

// Wake ends the other ranks' [Group.Await].
func (g *Group) Wake() {
	if g != nil {
		g.transport.Barrier(false)
	}
}
