package planar

// vector has one value for each coordinate; a robot uses the first few.
type vector [maxDOF]float64

func (v *vector) dot(w *vector, n int) float64 {
	sum := 0.0
	for i, x := range v[:n] {
		sum += x * w[i]
	}
	return sum
}

// addHinge adds a torque between a link and its parent.
func (v *vector) addHinge(link, parent int, torque float64) {
	v[link] += torque
	if parent >= 0 {
		v[parent] -= torque
	}
}

// matrix is symmetric. Only its lower triangle is kept.
type matrix [maxDOF]vector

// addHinge adds an inertia that resists turning between a link and its parent.
func (m *matrix) addHinge(link, parent int, inertia float64) {
	m[link][link] += inertia
	if parent >= 0 {
		m[parent][parent] += inertia
		m[link][parent] -= inertia
	}
}

// addOuter adds weight·v·vᵀ.
func (m *matrix) addOuter(v *vector, weight float64, n int) {
	for i, vi := range v[:n] {
		if vi == 0 {
			continue
		}
		row, scaled := &m[i], weight*vi
		for j, vj := range v[:i+1] {
			row[j] += scaled * vj
		}
	}
}

// solve replaces x with m⁻¹·x, and overwrites m, which must be positive
// definite. It eliminates the last coordinates first: the root's slides have
// constant pivots, and a step's updates do not wait for each other.
func (m *matrix) solve(x *vector, n int) {
	for k := n - 1; k >= 0; k-- {
		pivot := &m[k]
		inverse := 1 / pivot[k]
		xk := x[k]
		x[k] = xk * inverse
		for i := k - 1; i >= 0; i-- {
			row, factor := &m[i], pivot[i]*inverse
			for j, p := range pivot[:i+1] {
				row[j] -= factor * p
			}
			x[i] -= factor * xk
			pivot[i] = factor
		}
	}
	for k := 1; k < n; k++ {
		x[k] -= m[k].dot(x, k)
	}
}
