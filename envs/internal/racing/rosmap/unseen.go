package rosmap

const (
	// unknownGrey is the shade in which ROS's map savers draw unknown space. Its
	// occupancy is 0.1961, so it counts as free under a free_thresh of 0.25, which ROS 2's
	// saver wrote for years.
	unknownGrey = 205
	// greyDrift is how far editing or lossy compression may have moved that shade.
	greyDrift = 10
	// leastGreyShare is the share of an image above which its grey is more than the soft edges of walls.
	leastGreyShare = 0.01
)

// findUnseen computes [Map.Unseen]. Shades run from 0 for a wall to 255 for free space.
func findUnseen(free []bool, shades []uint8) []bool {
	greys := 0
	for _, shade := range shades {
		if unknownGrey-greyDrift <= shade && shade <= unknownGrey+greyDrift {
			greys++
		}
	}
	darkest, lightest := uint8(unknownGrey), uint8(unknownGrey)
	if float64(greys) > leastGreyShare*float64(len(shades)) {
		darkest, lightest = 0, unknownGrey+greyDrift
	}

	var unseen []bool
	for i, shade := range shades {
		if !free[i] || shade < darkest || shade > lightest {
			continue
		}
		if unseen == nil {
			unseen = make([]bool, len(free))
		}
		unseen[i] = true
	}
	return unseen
}
