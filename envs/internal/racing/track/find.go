package track

import (
	"fmt"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/racing/rosmap"
)

// Find builds the track that a map shows, though it be noisy, its thresholds call
// unknown space free, or the world's (0, 0) lie off the track. For a clean map
// with (0, 0) on the track, it gives what [New] does.
func Find(m *rosmap.Map, width float64) (*Track, error) {
	if !slices.Contains(m.Free, true) {
		return nil, errNothingFree
	}
	var best *region
	var bestCells grid[mark]
	for _, r := range readings(m) {
		found := chooseTrack(findRegions(r.cells, m, width))
		if found == nil || r.unseenIsFree && found.isOpen {
			continue
		}
		if best == nil || found.supersedes(best) {
			best = found
			bestCells = r.cells
		}
	}
	if best == nil {
		return nil, fmt.Errorf("it has no loop: no way as wide as the car (%v m) goes round a track; "+
			"check resolution and negate, and that no wall or unknown grey blocks the way, "+
			"or take the map as it is written with map_reading=literal", width)
	}
	return buildFrom(bestCells, best.cell, m.Resolution, width)
}

// reading is one view of which cells of a map are road.
type reading struct {
	cells        grid[mark]
	unseenIsFree bool
}

// readings returns the views of a map that differ, the likeliest first. The later
// ones are for a track whose walls are rows of dots, or whose road is partly grey.
func readings(m *rosmap.Map) []reading {
	var all []reading
	add := func(cells grid[mark], unseenIsFree bool) {
		cleared := withoutNoise(cells, m.Resolution)
		if !slices.Equal(cleared.cells, cells.cells) {
			all = append(all, reading{cleared, unseenIsFree})
		}
		all = append(all, reading{cells, unseenIsFree})
	}
	if m.Unseen != nil {
		seen := *m
		seen.Free = make([]bool, len(m.Free))
		for i, free := range m.Free {
			seen.Free[i] = free && !m.Unseen[i]
		}
		add(bordered(&seen), false)
	}
	add(bordered(m), m.Unseen != nil)
	return all
}

// supersedes reports whether the track of a less likely reading is plainly the better:
// the other only goes round some small thing, or has lost its outer wall.
func (r *region) supersedes(other *region) bool {
	if isMuchLarger(r.island, other.island) {
		return true
	}
	return other.isOpen && !r.isOpen && !isMuchLarger(other.island, r.island)
}

// chooseTrack returns the loop nearest the world's (0, 0) that may be the track, or nil.
func chooseTrack(all []*region) *region {
	inside := slices.DeleteFunc(slices.Clone(all), func(r *region) bool { return r.isOutside(all) })
	var nearest *region
	for _, r := range inside {
		if !r.hasLoop() || r.isIncidental(inside) {
			continue
		}
		if nearest == nil || r.distance < nearest.distance {
			nearest = r
		}
	}
	return nearest
}

// isOutside reports whether a region is the blank page round a track that is drawn in thin walls.
func (r *region) isOutside(all []*region) bool {
	if !r.nearCorner {
		return false
	}
	if r.isOpen && !r.hasLoop() {
		return true
	}
	return slices.ContainsFunc(all, func(inner *region) bool {
		if !inner.box.In(r.island) || isMuchLarger(r.island, inner.box) {
			return false
		}
		if r.isOpen {
			// An inner region with no loop is a blocked track, unless the origin says that r is the track.
			return inner.hasLoop() || !r.holdsZero
		}
		// A frame round the page looks like a track's outer wall, so the inner loop must be no small one.
		return inner.hasLoop() && !isMuchLarger(inner.box, inner.island)
	})
}

// isIncidental reports whether a region's loop only goes round something small,
// such as a pillar in the infield or in a closed room.
func (r *region) isIncidental(all []*region) bool {
	return slices.ContainsFunc(all, func(other *region) bool {
		if isMuchLarger(r.box, r.island) && isMuchLarger(other.island, r.island) {
			return true
		}
		// A track may be small beside another if (0, 0) is on it, or lie in a large hall.
		if r.holdsZero || r.box.In(other.island) {
			return false
		}
		return span(other.box) > span(r.box) && isMuchLarger(other.box, r.island)
	})
}
