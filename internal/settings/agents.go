package settings

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/envs/sides"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/usage"
)

// sideList is each agent's side, or auto, or off.
func sideList(field func(*Config) *string) value {
	v := keys(field)
	v.Accepts, v.Free = "a side for each agent, auto or off", false
	plain := v.set
	v.set = func(c *Config, text string) error {
		if err := plain(c, text); err != nil {
			return err
		}
		_, err := parseSides(*field(c))
		return err
	}
	return v
}

// parseSides returns nil for auto and off.
func parseSides(text string) (list []int, err error) {
	if text == autoKeys || text == NoKeys {
		return nil, nil
	}
	for item := range strings.SplitSeq(text, ",") {
		side, err := strconv.Atoi(item)
		if err != nil {
			return nil, fmt.Errorf("%s is not a side's number; list one for each agent, as in 0,1", literal.Quote(item))
		}
		list = append(list, side)
	}
	return list, sides.Check(list, len(list))
}

func formatSides(list []int) string {
	if list == nil {
		return NoKeys
	}
	items := make([]string, len(list))
	for agent, side := range list {
		items[agent] = strconv.Itoa(side)
	}
	return strings.Join(items, ",")
}

// explore returns an environment's spec, with the sides in force. A Python one of several agents declares
// neither its sides nor its time limit, so random play finds those. That settles what auto means
// for c, which a run stores, so it is played only once.
func (c *Config) explore(env envs.Env) (envs.Spec, error) {
	spec := env.Spec()
	if c.Sides == autoKeys && gym.Runs(c.Env) && spec.Agents > 1 {
		found, err := sides.Detect(env)
		if err != nil {
			return spec, c.Scrub(fmt.Errorf("%s, in random play: %w", c.Env, err))
		}
		if found.Sides == nil && c.SelfPlay {
			found.Sides = sides.Likeliest(spec)
		}
		c.Sides = formatSides(found.Sides)
		spec.TimeLimit = cmp.Or(spec.TimeLimit, found.TimeLimit)
	}
	if c.Sides == autoKeys && spec.Sides == nil {
		c.Sides = NoKeys
	}
	spec.Sides, _ = c.SidesOf(spec) // The trainer refuses sides that do not fit.
	return spec, nil
}

// FitRivals lets a game in which each agent was a side of its own be played by another number of them.
func (c *Config) FitRivals(spec envs.Spec) {
	list, _ := parseSides(c.Sides) // It has been checked.
	if list != nil && sides.Count(list) == len(list) && spec.Agents > 1 && spec.Agents != len(list) {
		c.Sides = formatSides(sides.Apart(spec.Agents))
	}
}

// SidesOf returns each agent's side, or nil if the environment is not a competitive game.
func (c *Config) SidesOf(spec envs.Spec) ([]int, error) {
	list, _ := parseSides(c.Sides) // It has been checked.
	if c.Sides == autoKeys {
		list = spec.Sides
	}
	switch {
	case c.SelfPlay && spec.Agents < 2:
		return nil, usage.Errorf("self-play needs several agents, and %s has one", c.ShortEnv())
	case c.SelfPlay && list == nil:
		return nil, usage.Errorf("self-play needs each agent's side in %s; give them, as in --sides 0,1", c.ShortEnv())
	case list == nil:
		return nil, nil
	}
	if err := sides.Check(list, max(spec.Agents, 1)); err != nil {
		return nil, usage.Errorf("%s of %s: %w; a new run can take --sides auto", sidesSetting, c.ShortEnv(), err)
	}
	return list, nil
}

// smallestCrowd is the fewest agents that are too many for a network each, or for a critic to see them all.
const smallestCrowd = 5

// suitsCentralCritic reports whether an environment is like those on which a central critic has won: a
// small team of named agents that act at once, and see vectors.
func suitsCentralCritic(spec envs.Spec) bool {
	isSmallTeam := len(spec.Roles) > 1 && len(spec.Roles) < smallestCrowd && spec.Sides == nil
	return isSmallTeam && !spec.Turns && !hasPicture(spec)
}

// suitsSharing reports whether one network should play all of an environment's agents. Agents with
// the same spaces may still have unlike jobs, which it could not tell apart. So they must also be
// named alike, and be a crowd or the players of a turn-based game.
func suitsSharing(spec envs.Spec) bool {
	isOfOneKind := spec.AgentsAreAlike() && sides.Count(sides.ByName(spec)) == 1
	isCrowd := len(spec.Roles) >= smallestCrowd && spec.Sides == nil
	return isOfOneKind && (isCrowd || spec.Turns && spec.Sides != nil)
}
