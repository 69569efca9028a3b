package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/settings"
)

const (
	seedSetting = "seed"
	// usualSeeds is the fewest that give an interval worth reading.
	usualSeeds = 3
)

// Seeds is a count of seeds, which start at the setting's, or a list of them.
// The zero value is the usual count.
type Seeds struct {
	count int
	list  []int64
}

var seedRange = regexp.MustCompile(`^(.+?)(?:-|\.\.)(.+)$`)

// UnmarshalText reads a count such as 5, or seeds and ranges such as 1,4,101-105.
func (s *Seeds) UnmarshalText(text []byte) error {
	*s = Seeds{}
	if n, err := literal.Int(string(text)); err == nil {
		if n < 1 || n > MostRuns {
			return fmt.Errorf("a single number is a count, from 1 to %d; for one seed, write it as a range such as 7-7",
				MostRuns)
		}
		s.count = int(n)
		return nil
	}
	seen := map[int64]bool{}
	for _, item := range literal.List(string(text)) {
		first, last, err := parseSeedRange(item)
		if err != nil {
			return fmt.Errorf("%w; give a count such as 5, a list such as 1,4,7 or a range such as 101-105", err)
		}
		if last-first >= int64(MostRuns-len(s.list)) {
			return errTooMany
		}
		for seed := first; seed <= last; seed++ {
			if seen[seed] {
				return fmt.Errorf("seed %d comes twice", seed)
			}
			s.list = append(s.list, seed)
			seen[seed] = true
		}
	}
	if len(s.list) == 0 {
		return errors.New("it needs a count, a list or a range")
	}
	return nil
}

func parseSeedRange(text string) (first, last int64, err error) {
	firstText, lastText := text, text
	if m := seedRange.FindStringSubmatch(text); m != nil {
		firstText, lastText = m[1], m[2]
	}
	first, firstErr := parseSeed(firstText)
	last, lastErr := parseSeed(lastText)
	if err := cmp.Or(firstErr, lastErr); err != nil {
		return 0, 0, err
	}
	if last < first {
		return 0, 0, fmt.Errorf("%s runs backwards", strings.TrimSpace(text))
	}
	return first, last, nil
}

// parseSeed reads a seed as --seed does.
func parseSeed(text string) (int64, error) {
	var c settings.Config
	err := settings.Find(seedSetting).Set(&c, text)
	return c.Seed, err
}

// SeedCount returns a count of seeds.
func SeedCount(n int) Seeds { return Seeds{count: n} }

// IsZero reports whether no seeds were asked for.
func (s *Seeds) IsZero() bool { return s.count == 0 && s.list == nil }

func (s *Seeds) size() int {
	if s.IsZero() {
		return usualSeeds
	}
	return s.count + len(s.list)
}

// from returns the seeds. A count starts at first.
func (s *Seeds) from(first int64) ([]int64, error) {
	if s.list != nil {
		return s.list, nil
	}
	seeds := make([]int64, s.size())
	for i := range seeds {
		seeds[i] = first + int64(i)
	}
	_, err := parseSeed(fmt.Sprint(seeds[len(seeds)-1])) // The last may be out of range.
	return seeds, err
}
