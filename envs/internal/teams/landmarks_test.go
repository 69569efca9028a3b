package teams

import (
	"math"
	"math/bits"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
)

func (g *game) world(agent int) *landmarksWorld { return g.env.(*landmarks).worldOf(agent) }

// goalZones returns the lowest and highest zone of an agent's goal.
func (g *game) goalZones(agent int) (a, b r2.Vec) {
	r := g.world(agent)
	return r.Zones[bits.TrailingZeros8(r.Goal)], r.Zones[bits.Len8(r.Goal)-1]
}

func TestOnlyTheGoalIsPaid(t *testing.T) {
	for line, pays := range map[string]int{"Landmarks-v0 coop_chance=0": 4, "Landmarks-v0 coop_chance=1": 2} {
		g, goals := newGame(t, line), map[uint8]bool{}
		for seed := range 60 {
			g.reset(seed)
			goals[g.world(0).Goal] = true
			paid := 0
			for pair := range 16 {
				g.place(0, g.world(0).Zones[pair/4])
				g.place(1, g.world(1).Zones[pair%4])
				g.step()
				occupied := uint8(1 << (pair / 4))
				if g.Shared {
					occupied |= 1 << (pair % 4)
				}
				on := occupied == g.world(0).Goal
				paid += int(indicator(on))
				o := g.out[0]
				unequal := g.Shared && g.out[1].Reward != o.Reward
				if o.Reward != 0.1*indicator(on) || o.Terminated || unequal || g.stat(0, "success_rate") != indicator(paid > 0) {
					t.Fatalf("%s: zones %04b for the goal %04b gave %+v", line, occupied, g.world(0).Goal, g.out)
				}
			}
			if paid != pays {
				t.Fatalf("%s: %d of 16 placings were paid, want %d", line, paid, pays)
			}
		}
		if want := 4 + 2*int(indicator(g.Shared)); len(goals) != want {
			t.Errorf("%s has %d goals, want %d", line, len(goals), want)
		}
	}
}

func TestASingleRewardEndsOnlyThatAgentsEpisode(t *testing.T) {
	g := newGame(t, "Landmarks-v0 coop_chance=0 single_reward=true")
	goal, _ := g.goalZones(0)
	g.place(0, goal)
	g.step()
	if g.out[0].Reward != 1 || !g.out[0].Terminated || g.out[1].Terminated || g.stat(0, "success_rate_single") != 1 {
		t.Fatalf("got %+v", g.out)
	}
	g.actions[0].Continuous[force], g.actions[0].Continuous[turn] = 1, float32(math.NaN())
	for !g.over() {
		other, _ := g.goalZones(1)
		g.walk(1, other)
		g.step()
	}
	if g.returns[0] != 1 || g.returns[1] != 1 || !g.out[1].Terminated || g.Agents[0].Pose.At != goal {
		t.Errorf("the returns are %v, and the ended agent went from %v to %v", g.returns, goal, g.Agents[0].Pose.At)
	}
}

func TestWithoutASingleGoalEachIsPaidOnce(t *testing.T) {
	g := newGame(t, "Landmarks-v0 coop_chance=1 single_goal=false num_landmarks=3")
	for range 20 {
		a, b := g.goalZones(0)
		g.place(0, a)
		g.place(1, b)
		g.wait(3)
	}
	if g.returns[0] != 20 || g.returns[1] != 20 || g.over() {
		t.Errorf("20 goals paid %v", g.returns)
	}
}
