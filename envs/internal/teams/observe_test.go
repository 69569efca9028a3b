package teams

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs"
)

func TestOnlyTheSpeakerSeesAGoal(t *testing.T) {
	// Each swap changes what is hidden, and nothing else.
	for id, swap := range map[string]func(*game){
		"Landmarks-v0": func(g *game) {
			for w := range g.worldsInUse() {
				g.env.(*landmarks).drawGoal(g.world(w))
			}
		},
		"Signal-v0": func(g *game) {
			world := &g.env.(*signal).worlds[0]
			world.Goal = (world.Goal + 1) % 4
		},
		"CoopCrafting-v0": func(g *game) {
			for k := range g.worldsInUse() {
				w := &g.env.(*coopCrafting).worlds[k]
				drawTree(w.Tree[:3], false, g.rng)
				w.Forced = g.Shared
			}
		},
	} {
		for _, obs := range []string{"vector", "pixels"} {
			line := id + " contact=true time_till_end=true message_length=1 obs=" + obs
			a, b := newGame(t, line), newGame(t, line)
			for seed := range 40 {
				a.reset(seed)
				b.reset(seed)
				swap(b)
				for range 5 {
					a.actAtRandom()
					for i, action := range a.actions {
						copy(b.actions[i].Continuous, action.Continuous[:turn+1])
						copy(b.actions[i].Discrete, action.Discrete)
						clear(action.Continuous[turn+1:]) // What an activation does is fair to see.
					}
					a.step()
					b.step()
					for i := range a.out {
						if knows := id == "Signal-v0" && i == speaker; sameView(a.out[i], b.out[i]) == knows {
							t.Fatalf("%s, seed %d: agent %d's view depends on the goal: %v, want %v", line, seed, i, !knows, knows)
						}
					}
				}
			}
		}
	}
}

func TestMessagesArriveOnTheNextStep(t *testing.T) {
	for _, tt := range []struct {
		args string
		want []float64
	}{
		{"coop_chance=1", []float64{1, 1.0 / 3}},
		{"coop_chance=1 one_hot_message=true", []float64{0, 0, 1, 1, 0, 0}},
		{"coop_chance=1 num_agents=3", []float64{1, 1.0 / 3, 2.0 / 3, 2.0 / 3}},
		{"coop_chance=0", []float64{0, 0}},
		{"coop_chance=0 one_hot_message=true", make([]float64, 6)},
		{"num_agents=1", nil},
	} {
		for _, id := range []string{"Landmarks-v0", "CoopCrafting-v0"} {
			g := newGame(t, id+" obs=pixels message_length=2 "+tt.args)
			for i, action := range g.actions {
				copy(action.Discrete, [][]int{{1, 2}, {2, 0}, {1, 1}}[i])
			}
			g.step()
			if !slices.Equal(g.out[0].Obs, tt.want) {
				t.Errorf("%s %s: heard %v, want %v", id, tt.args, g.out[0].Obs, tt.want)
			}
			g.reset(1)
			if !slices.Equal(g.out[0].Obs, make([]float64, len(tt.want))) {
				t.Errorf("%s %s: heard %v at reset", id, tt.args, g.out[0].Obs)
			}
		}
	}
}

func TestExtraInputs(t *testing.T) {
	g := newGame(t, "CoopCrafting-v0 obs=pixels coop_chance=1 contact=true time_till_end=true")
	w := g.startWith(twoLandmarks)
	g.place(1, r2.Vec{X: -75, Y: -75})
	for i, tt := range []struct {
		at      r2.Vec
		contact float64
	}{
		{r2.Vec{X: 75, Y: 75}, 0},
		{r2.Vec{X: 140, Y: 140}, 1},
		{r2.Vec{X: -75, Y: -52}, 1},
		{r2.Vec{X: -75, Y: -50}, 0},
		{w.Stations[machine], 1},
	} {
		g.place(0, tt.at)
		g.step()
		if want := []float64{tt.contact, 1 - float64(i+1)/1000}; !slices.Equal(g.out[0].Obs, want) {
			t.Errorf("at %v: got %v, want %v", tt.at, g.out[0].Obs, want)
		}
	}
}

func TestEveryValueOfAVectorIsWrittenAndSmall(t *testing.T) {
	ids := []string{"Landmarks-v0 num_landmarks=6", "Signal-v0 num_landmarks=3", "CoopCrafting-v0 num_agents=3"}
	for _, id := range ids {
		g := newGame(t, id+" message_length=2 one_hot_message=true contact=true time_till_end=true")
		for step := range 3000 {
			if g.over() {
				g.reset(step)
			}
			for _, o := range g.out {
				for k := range o.Obs {
					o.Obs[k] = math.NaN()
				}
			}
			g.actAtRandom()
			g.step()
			for _, o := range g.out {
				if slices.ContainsFunc(o.Obs, func(x float64) bool { return !(math.Abs(x) <= 1+1e-9) }) {
					t.Fatalf("%s: %v", id, o.Obs)
				}
			}
		}
	}
}

func pixel(o envs.Outcome, size, x, y int) rgb { return rgb(o.Image[3*(y*size+x):]) }

func TestPixelsTurnWithTheAgent(t *testing.T) {
	for _, id := range []string{"Landmarks-v0", "CoopCrafting-v0"} {
		a, b := newGame(t, id+" obs=pixels"), newGame(t, id+" obs=pixels")
		for seed := range 20 {
			a.reset(seed)
			b.reset(seed)
			b.Agents[0].Pose.Facing = rotate(b.Agents[0].Pose.Facing, r2.Vec{Y: 1})
			a.step()
			b.step()
			if sameView(a.out[0], b.out[0]) {
				t.Fatalf("%s, seed %d: turning changes nothing", id, seed)
			}
			// After a quarter turn to the left, what was ahead is on the right.
			for k := range 64 * 64 {
				x, y := k%64, k/64
				if was, is := pixel(a.out[0], 64, x, y), pixel(b.out[0], 64, 63-y, x); was != is {
					t.Fatalf("%s, seed %d: %v at (%d, %d) became %v", id, seed, was, x, y, is)
				}
			}
		}
	}
}

// sighted is a thing in a vector: where its sighting starts, and how it should look.
type sighted struct {
	index  int
	radius float64
	color  rgb
}

func sightedZones(obs []float64, radius float64) (things []sighted) {
	for k := range 4 {
		things = append(things, sighted{5 * k, radius, palette[k]})
	}
	return append(things, sighted{len(obs) - len(rays) - 4, 12, palette[partnerColor]})
}

func sightedWorkshop(obs []float64) []sighted {
	landmark := func(index int) sighted {
		return sighted{index, 15, []rgb{palette[blue], palette[litColor]}[int(obs[index+4])]}
	}
	object := func(index int) sighted {
		return sighted{index, 10, palette[max(slices.Index(obs[index+7:index+10], 1), 0)]}
	}
	return []sighted{
		landmark(0), landmark(5), {10, 15, palette[magenta]}, {14, 15, palette[cyan]},
		object(25), object(35),
		{45, 12, palette[partnerColor]},
	}
}

func TestPixelsAgreeWithTheVector(t *testing.T) {
	const size = 128
	signalRadius := zoneRadius(arcRadius, arcAngle/4)
	for id, list := range map[string]func([]float64) []sighted{
		"Landmarks-v0":               func(obs []float64) []sighted { return sightedZones(obs, 36) },
		"Signal-v0 message_length=0": func(obs []float64) []sighted { return sightedZones(obs, signalRadius) },
		"CoopCrafting-v0":            sightedWorkshop,
	} {
		vector, pixels := newGame(t, id), newGame(t, id+" obs=pixels agent_resolution=128")
		// colorAt is the pixel at some distance and bearing.
		colorAt := func(agent int, distance float64, bearing r2.Vec) rgb {
			at := r2.Scale(distance*size/2/vector.sight, bearing)
			return pixel(pixels.out[agent], size, int(size/2-at.Y), int(size/2-at.X))
		}
		var checked, agreed, walls, wallsAgreed float64
		for seed := range 300 {
			vector.reset(seed)
			pixels.reset(seed)
			for range 3 {
				vector.actAtRandom()
				pixels.actAtRandom()
				vector.step()
				pixels.step()
			}
			for agent, o := range vector.out {
				listed := map[rgb]bool{{}: true, palette[wallColor]: true, palette[selfColor]: true}
				for _, thing := range list(o.Obs) {
					closeness, bearing := o.Obs[thing.index], r2.Vec{X: o.Obs[thing.index+1], Y: o.Obs[thing.index+2]}
					if closeness == 0 {
						continue
					}
					listed[thing.color] = true
					if distance := (1 - closeness) * (vector.sight + thing.radius); distance < 0.97*vector.sight {
						checked++
						agreed += indicator(colorAt(agent, max(distance, thing.radius), bearing) == thing.color)
					}
				}
				if id == "CoopCrafting-v0" && o.Obs[18] == 1 { // It carries an object.
					listed[palette[slices.Index(o.Obs[22:25], 1)]] = true
				}
				for color := range slices.Chunk(pixels.out[agent].Image, 3) {
					if rgb(color) != (rgb{}) && !listed[rgb(color)] {
						t.Fatalf("%s, seed %d: agent %d sees %v, which its vector lacks: %v", id, seed, agent, color, o.Obs)
					}
				}
				for k, closeness := range o.Obs[len(o.Obs)-len(rays):] {
					if closeness > 0.03 {
						walls++
						wallsAgreed += indicator(colorAt(agent, (1-closeness)*vector.sight, rays[k]) == palette[wallColor])
					}
				}
			}
		}
		// A few things are hidden under others.
		t.Logf("%s: the picture has %v of %v things and %v of %v walls where the vector says",
			id, agreed, checked, wallsAgreed, walls)
		if checked < 1000 || agreed < 0.95*checked || walls < 1000 || wallsAgreed < 0.95*walls {
			t.Errorf("%s: too few agree", id)
		}
	}
}

func TestTheRoomIsSeenWhole(t *testing.T) {
	if farthest := math.Sqrt2 * (roomSize - agentRadius); roomSight < farthest {
		t.Errorf("an agent sees %v, and a corner may be %v away", roomSight, farthest)
	}
}

func TestEachLookHasItsOwnPixels(t *testing.T) {
	g, seen := newGame(t, "CoopCrafting-v0 obs=pixels num_agents=1"), map[string]appearance{}
	w := g.startWith(doubleActivate)
	for l := appearance(1); int(l) <= appearanceCount; l++ {
		g.place(0, r2.Vec{X: 75, Y: 75})
		w.Objects[0] = object{Appearance: l, At: r2.Vec{X: 25, Y: 25}}
		g.step()
		if other, taken := seen[string(g.out[0].Image)]; taken {
			t.Errorf("looks %d and %d are alike", other, l)
		}
		seen[string(g.out[0].Image)] = l
	}
}

func BenchmarkCamera(b *testing.B) {
	g := newGame(b, "CoopCrafting-v0 obs=pixels coop_chance=1")
	entities, self := g.startWith(crafting).entities(0), &g.Agents[0]
	partners, by := []entity{g.Agents[1].entity(partnerColor)}, direction(0.1)
	for b.Loop() {
		self.Pose.Facing = rotate(self.Pose.Facing, by)
		g.camera.render(g.out[0].Image, self, g.floor.walls, entities[:], partners)
	}
}
