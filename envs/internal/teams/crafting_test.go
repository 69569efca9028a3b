package teams

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
)

func (g *game) workshop() *workshop { return &g.env.(*coopCrafting).worlds[0] }

// startWith resets until the first stage is of some kind.
func (g *game) startWith(kind subtask) *workshop {
	for seed := 0; ; seed++ {
		g.reset(seed)
		if g.workshop().Tree[0].Kind == kind {
			return g.workshop()
		}
	}
}

// press has an agent activate a point, for one step.
func (g *game) press(agent int, at r2.Vec) {
	g.place(agent, at)
	g.actions[agent].Continuous[activate] = 1
	g.step()
	g.rest()
}

func TestASolverFinishesAThousandTrees(t *testing.T) {
	const episodes = 1000
	var games []*game
	for depth := 1; depth <= 6; depth++ {
		line := fmt.Sprintf("CoopCrafting-v0 stages=%d coop_chance=0.7 forced_coop_rate=0.5", depth)
		games = append(games, newGame(t, line))
	}
	var normal, forced [subtaskCount]int
	var longest int64
	for seed := range episodes {
		g, depth := games[seed%len(games)], 1+seed%len(games)
		g.reset(seed)
		g.playSolver(true)
		w := g.workshop()
		if g.stat(0, "success_rate") != 1 || g.stat(1, "success_rate") != 1 {
			t.Fatalf("seed %d, depth %d: stuck in %+v", seed, depth, *w)
		}
		longest = max(longest, g.Steps)
		for _, s := range w.Tree[:depth] {
			if w.Forced {
				forced[s.Kind]++
			} else {
				normal[s.Kind]++
			}
		}
	}
	t.Logf("the longest took %d steps", longest)
	t.Logf("%v were solved %v times normally and %v times forced", subtaskNames, normal, forced)
	if min(slices.Min(normal[:]), slices.Min(forced[:])) < 20 {
		t.Error("a subtask was hardly tried")
	}
}

func TestTreesCanBeSolvedAtTheLimitsOfTheArguments(t *testing.T) {
	for _, args := range []string{
		"playground_width=600 playground_height=600",
		"playground_width=200 playground_height=200 num_agents=8 coop_chance=1",
		"playground_width=200 playground_height=599",
	} {
		g := newGame(t, "CoopCrafting-v0 stages=8 forced_coop_rate=0.5 "+args)
		for seed := range 50 {
			g.reset(seed)
			g.playSolver(true)
			if g.stat(0, "success_rate") != 1 {
				t.Fatalf("%s, seed %d: stuck in %+v", args, seed, *g.workshop())
			}
		}
	}
}

func TestOneAgentCannotDoWhatIsForcedOnTwo(t *testing.T) {
	g := newGame(t, "CoopCrafting-v0 coop_chance=1 forced_coop_rate=1")
	stops := map[subtask]int{}
	for seed := range 60 {
		g.reset(seed)
		g.playSolver(false)
		w := g.workshop()
		if want := slices.IndexFunc(w.Tree[:3], stage.takesTwo); int(w.Done) != want {
			t.Fatalf("seed %d: %d stages done, want %d, in %+v", seed, w.Done, want, *w)
		}
		stops[w.Tree[w.Done].Kind]++
	}
	if len(stops) != 3 {
		t.Errorf("it was stopped by %v, want three kinds", stops)
	}
}

func TestActivationsCountTogetherOnlyInTime(t *testing.T) {
	for _, tt := range []struct {
		kind                subtask
		forced, second, gap int
		want                uint8
	}{
		{twoLandmarks, 0, 0, 300, 1}, {twoLandmarks, 0, 1, 300, 1}, {twoLandmarks, 0, 0, 301, 0},
		{twoLandmarks, 1, 1, 2, 1}, {twoLandmarks, 1, 1, 3, 0}, {twoLandmarks, 1, 0, 1, 0},
		{doubleActivate, 1, 1, 10, 1}, {doubleActivate, 1, 1, 11, 0}, {doubleActivate, 1, 0, 1, 0},
	} {
		g := newGame(t, fmt.Sprintf("CoopCrafting-v0 coop_chance=1 forced_coop_rate=%d", tt.forced))
		w := g.startWith(tt.kind)
		a, b := w.Stations[landmarkA], w.Stations[landmarkB]
		if tt.kind == doubleActivate {
			a, b = w.Objects[0].At, w.Objects[0].At
		}
		g.press(0, a)
		g.wait(tt.gap - 1)
		g.press(tt.second, b)
		if w.Done != tt.want {
			t.Errorf("%+v: %d stages done", tt, w.Done)
		}
	}
}

func TestTreesFollowTheRules(t *testing.T) {
	last := []subtask{crafting, machining, lemonHunt, dropping}
	middle := []subtask{crafting, machining, doubleActivate}
	for depth := 1; depth <= maxStages; depth++ {
		g := newGame(t, fmt.Sprintf("CoopCrafting-v0 stages=%d", depth))
		for seed := range 300 {
			g.reset(seed)
			w := g.workshop()
			var counts [subtaskCount]int
			for k, s := range w.Tree[:depth] {
				counts[s.Kind]++
				ok := slices.Contains(last, s.Kind)
				if k < depth-1 {
					allowed := slices.Contains(middle, s.Kind) || k == 0 && s.Kind == twoLandmarks
					feedsNext := s.Outputs == w.Tree[k+1].Inputs && s.Outputs[0] != 0
					ok = allowed && feedsNext
				}
				if !ok || counts[machining] > 1 || counts[doubleActivate] > 1 {
					t.Fatalf("stage %d of %+v", k+1, w.Tree[:depth])
				}
			}
			for k, o := range w.Objects {
				onGrid := math.Mod(math.Abs(o.At.X), 50) == 25 && math.Mod(math.Abs(o.At.Y), 50) == 25
				if o.Appearance != w.Tree[0].Inputs[k] || o.Appearance != 0 && !onGrid {
					t.Fatalf("at reset there is %+v for %+v", o, w.Tree[0])
				}
			}
		}
	}
}

func TestRewardsAndStatisticsFollowTheStages(t *testing.T) {
	g := newGame(t, "CoopCrafting-v0 coop_chance=0")
	w := g.startWith(twoLandmarks)
	for done, want := range []float64{0, 0.1, 0.4, 0.9} {
		for int(w.Done) < done && !g.over() {
			g.rest()
			g.solve(w, 0, 0)
			g.step()
		}
		if math.Abs(g.out[0].Reward-want) > 1e-12 || g.out[1].Reward != 0 || g.out[0].Terminated {
			t.Errorf("with %d stages done, the rewards are %v and %v", done, g.out[0].Reward, g.out[1].Reward)
		}
		// The tree starts with landmarks, so no other kind has begun until they are done.
		wants := map[string]float64{"success_rate": indicator(done == 3), "landmarks_success_rate": indicator(done > 0)}
		next := subtaskNames[w.Tree[1].Kind] + "_success_rate"
		if done < 2 {
			wants[next] = []float64{math.NaN(), 0}[done]
		}
		for k := 1; k <= 3; k++ {
			name := fmt.Sprintf("stage_%d_success_rate", k)
			wants[name], wants[name+"_single"], wants[name+"_coop"] = indicator(done >= k), indicator(done >= k), math.NaN()
		}
		for name, want := range wants {
			if got := g.stat(0, name); fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("with %d stages done, %s is %v, want %v", done, name, got, want)
			}
		}
	}
}

func TestAnObjectIsCarriedOnlyWhileGrasped(t *testing.T) {
	g := newGame(t, "CoopCrafting-v0 coop_chance=1")
	o := &g.startWith(doubleActivate).Objects[0]
	g.place(0, o.At)
	g.place(1, o.At)
	g.actions[0].Continuous[grasp], g.actions[1].Continuous[grasp] = 1, 1
	g.step()
	room := r2.Vec{X: 75, Y: 75}
	g.place(0, room)
	g.step()
	if !within(o.At, room, agentRadius+1e-9) {
		t.Fatalf("the object is at %v, not with the agent that took it first", o.At)
	}
	left := o.At
	g.rest()
	g.place(0, r2.Scale(-1, room))
	g.step()
	if o.At != left {
		t.Errorf("a dropped object moved from %v to %v", left, o.At)
	}
}

func TestRoomsAreLeftOnlyByTheirDoors(t *testing.T) {
	g := newGame(t, "CoopCrafting-v0")
	crossings := 0
	for range 30_000 {
		was := g.Agents[0].Pose.At
		g.actAtRandom()
		g.actions[0].Continuous[force] = 100
		g.step()
		at := g.Agents[0].Pose.At
		outside := max(math.Abs(at.X), math.Abs(at.Y)) > 150-agentRadius+1e-9
		jumped := !g.Agents[0].Bumped && !within(was, at, topSpeed+1e-9)
		if outside || jumped {
			t.Fatalf("it went from %v to %v", was, at)
		}
		if at.X*was.X < 0 || at.Y*was.Y < 0 {
			crossings++
			if along := max(math.Abs(at.X), math.Abs(at.Y)); math.Abs(along-75) > doorWidth/2 {
				t.Fatalf("it went through a wall from %v to %v", was, at)
			}
		}
	}
	if crossings < 100 {
		t.Errorf("only %d crossings", crossings)
	}
}

// Drawing a spot would never end if the agents and another object could take them all.
func TestThereIsAlwaysASpotForAnObject(t *testing.T) {
	for width := float64(leastSide); width <= mostSide; width += 5 {
		for height := width; height <= mostSide; height += 5 {
			if n := len(newGround(r2.Vec{X: width / 2, Y: height / 2}).spots); n <= maxAgents+1 {
				t.Fatalf("%v × %v has %d spots", width, height, n)
			}
		}
	}
}
