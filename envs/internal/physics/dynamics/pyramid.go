package dynamics

// pyramid is a contact's cone of friction. Its edges are a unit force along the normal, plus and
// then minus each of the slides and the spins. With none of those, its one edge is the normal.
type pyramid struct {
	point, normal vec
	// slides are forces, and spins are torques. Each is as long as its coefficient of friction.
	slides, spins []vec
}

// edgeCount returns the number of edges of a contact with so many dimensions.
func edgeCount(dimensions int) int { return max(1, 2*(dimensions-1)) }

// newPyramid keeps the slides, and then the spins, that make some number of edges.
func newPyramid(point, normal vec, slides, spins []vec, edges int) pyramid {
	slides = slides[:min(edges/2, len(slides))]
	return pyramid{point, normal, slides, spins[:edges/2-len(slides)]}
}

// alongEdges returns each edge's part of a velocity or an acceleration.
func (p *pyramid) alongEdges(motion twist) (parts []value) {
	v := motion.at(p.point)
	normal := p.normal.dot(v)
	if len(p.slides) == 0 {
		return []value{normal}
	}
	add := func(side value) { parts = append(parts, normal.Add(side), normal.Sub(side)) }
	for _, slide := range p.slides {
		add(slide.dot(v))
	}
	for _, spin := range p.spins {
		add(spin.dot(motion.angular))
	}
	return parts
}

// sum returns the parts of Σ amount·edge: its length along the normal, its force across that,
// and its torque about the point.
func (p *pyramid) sum(amounts []value) (normal value, across, torque vec) {
	if len(p.slides) == 0 {
		return amounts[0], vec{}, vec{}
	}
	add := func(to vec, directions []vec) vec {
		for _, direction := range directions {
			normal = normal.Add(amounts[0].Add(amounts[1]))
			to = to.plus(amounts[0].Sub(amounts[1]), direction)
			amounts = amounts[2:]
		}
		return to
	}
	across = add(across, p.slides)
	torque = add(torque, p.spins)
	return normal, across, torque
}

// load returns Σ force·edge.
func (p *pyramid) load(forces []value) twist {
	normal, across, torque := p.sum(forces)
	return forceAt(p.point, across.plus(normal, p.normal)).add(twist{angular: torque})
}

// inertia returns Σ weight·edge·edgeᵀ.
func (p *pyramid) inertia(weights []value) inertia {
	normal, across, torque := p.sum(weights)
	squares := func(directions []vec, weights []value) (sum symmetric) {
		for i, direction := range directions {
			sum = sum.plusOuter(weights[2*i].Add(weights[2*i+1]), direction)
		}
		return sum
	}
	mass := squares(p.slides, weights).plusOuter(normal, p.normal).plusMixed(across, p.normal)
	push := forceAt(p.point, p.normal)
	return inertiaAt(p.point, mass).add(inertia{
		angular:  squares(p.spins, weights[2*len(p.slides):]).plusMixed(torque, push.angular),
		coupling: outer(torque, push.linear),
	})
}
