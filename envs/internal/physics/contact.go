package physics

// Floor stands for the floor, in place of a geom's number.
const Floor = -1

// Contact is two geoms that can touch, of which A may be the [Floor].
//
// Every shape touches the floor as it does in MuJoCo, but for a hull, which stands on the lowest
// vertex of each of its eight octants. Between two geoms, a capsule touches another as in
// MuJoCo, with 3 dimensions at most. It touches a cylinder exactly, where MuJoCo comes close
// by iterating. Other shapes cannot touch each other.
type Contact struct {
	A, B    int
	Surface Surface
}

// Filter is MuJoCo's contype and conaffinity. The zero value touches nothing.
type Filter struct{ Type, Affinity uint32 }

// Admits reports whether two geoms may touch.
func (f Filter) Admits(other Filter) bool {
	return f.Type&other.Affinity != 0 || other.Type&f.Affinity != 0
}

// Surface is how a geom behaves in contact, or how a contact does.
type Surface struct {
	// Dimensions is MuJoCo's condim. With 1 a contact only pushes. 3 adds friction against
	// sliding, 4 against spinning too, and 6 against rolling too.
	Dimensions                 int
	Sliding, Spinning, Rolling float64
	// Margin is the gap at which contact begins.
	Margin   float64
	Softness Softness
	// Priority and Mix say how much a geom counts in [Surface.Combine].
	Priority int
	Mix      float64
}

// Combine returns the surface of a contact between s and other. One of higher priority decides
// all but the margin. Margins add up, as they have since MuJoCo 3.5.
func (s Surface) Combine(other Surface) Surface {
	combined := s
	switch {
	case other.Priority > s.Priority:
		combined = other
	case other.Priority == s.Priority:
		share := 0.5
		if s.Mix+other.Mix > 0 {
			share = s.Mix / (s.Mix + other.Mix)
		}
		combined.Dimensions = max(s.Dimensions, other.Dimensions)
		combined.Sliding = max(s.Sliding, other.Sliding)
		combined.Spinning = max(s.Spinning, other.Spinning)
		combined.Rolling = max(s.Rolling, other.Rolling)
		combined.Softness = s.Softness.mix(other.Softness, share)
	}
	combined.Margin = s.Margin + other.Margin
	return combined
}

// PairGeoms returns the contacts that the geoms' filters admit, with each other and with a floor.
// As in MuJoCo, geoms never touch if they move as one, or as a parent and its child.
func (m *Model) PairGeoms(floorFilter Filter, floorSurface Surface) (contacts []Contact) {
	tree := m.Tree()
	for b, second := range tree.Geoms {
		if floorFilter.Admits(second.Filter) && tree.Bodies[second.Body].Link != World {
			contacts = append(contacts, Contact{Floor, b, floorSurface.Combine(second.Surface)})
		}
		for a, first := range tree.Geoms[:b] {
			if first.Filter.Admits(second.Filter) && !tree.areNeighbours(first.Body, second.Body) {
				contacts = append(contacts, Contact{a, b, first.Surface.Combine(second.Surface)})
			}
		}
	}
	return contacts
}

func (t *Tree) areNeighbours(a, b int) bool {
	carries := func(parent, child int) bool {
		if parent == World || child == World || t.Bodies[child].Parent == World {
			return false
		}
		return t.Bodies[t.Bodies[child].Parent].Link == parent
	}
	a, b = t.Bodies[a].Link, t.Bodies[b].Link
	return a == b || carries(a, b) || carries(b, a)
}
