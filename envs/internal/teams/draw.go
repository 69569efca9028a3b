package teams

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs"
)

// A scene is for people, so it shows the goals that the agents cannot see.

const (
	// Each world has a margin round it, and a strip above it for progress.
	margin, strip = 10.0, 16.0
	penRadius     = 1.2
	dotRadius     = 4.0
	dotSpacing    = 12.0
)

var (
	// sceneColors are the nearest to the first six colours of an agent's view.
	sceneColors = [maxZones]envs.Color{envs.Red, envs.Green, envs.Yellow, envs.Blue, envs.Purple, envs.Grey}
	agentColors = [...]envs.Color{envs.Blue, envs.Purple, envs.Red, envs.Green, envs.Yellow}

	circle = func() (corners [24]r2.Vec) {
		for i := range corners {
			corners[i] = direction(2 * math.Pi * float64(i) / float64(len(corners)))
		}
		return corners
	}()
)

// panel is one world's part of a scene.
type panel struct {
	scene  *envs.Scene
	origin r2.Vec
}

// drawWorlds lays the worlds out in rows. It draws each one's walls, then its contents, then its agents.
func (t task[W]) drawWorlds(scene *envs.Scene, contents func(panel, *W)) {
	count := t.worldsInUse()
	columns := ceil(math.Sqrt(float64(count)))
	rows := (count + columns - 1) / columns
	size := r2.Vec{X: 2 * (t.floor.half.X + margin), Y: 2*(t.floor.half.Y+margin) + strip}
	scene.Min, scene.Max = envs.Point{}, envs.Point{X: size.X * float64(columns), Y: size.Y * float64(rows)}
	for w := range count {
		corner := r2.Vec{X: size.X*float64(w%columns) + margin, Y: size.Y*float64(rows-1-w/columns) + margin}
		p := panel{scene, r2.Add(corner, t.floor.half)}
		for _, wall := range t.floor.walls {
			p.line(wall.from, wall.to, wallRadius/2, envs.Grey)
		}
		contents(p, &t.worlds[w])
		first, agents := t.agentsWith(w)
		for i := range agents {
			p.agent(&agents[i], agentColors[(first+i)%len(agentColors)], t.messageLength)
		}
	}
}

func (p panel) line(from, to r2.Vec, radius float64, color envs.Color) {
	p.scene.Shapes = append(p.scene.Shapes, envs.Shape{
		From: envs.Point(r2.Add(p.origin, from)), To: envs.Point(r2.Add(p.origin, to)), Radius: radius, Color: color,
	})
}

func (p panel) dot(at r2.Vec, radius float64, color envs.Color) { p.line(at, at, radius, color) }

func (p panel) outline(s shape, at r2.Vec, radius float64, color envs.Color) {
	points := corners[s]
	if s == disc {
		points = circle[:]
	}
	for i, from := range points {
		to := points[(i+1)%len(points)]
		p.line(r2.Add(at, r2.Scale(radius, from)), r2.Add(at, r2.Scale(radius, to)), penRadius, color)
	}
}

// agent draws a body with a nose, hollow if it is hidden, and beside it a coloured dot for each symbol said.
func (p panel) agent(a *agent, color envs.Color, symbols int) {
	at := a.Pose.At
	p.line(at, r2.Add(at, r2.Scale(1.4*agentRadius, a.Pose.Facing)), 2*penRadius, color)
	if a.Hidden {
		p.outline(disc, at, agentRadius, color)
	} else {
		p.dot(at, agentRadius, color)
	}
	for k, said := range a.Said[:symbols] {
		if said > 0 {
			beside := r2.Add(at, r2.Vec{X: agentRadius + dotSpacing*float64(k+1)})
			p.dot(beside, dotRadius, sceneColors[int(said-1)%len(sceneColors)])
		}
	}
}

// zone draws a ring, and a target's rings within a goal.
func (p panel) zone(z entity, goal bool) {
	p.outline(disc, z.at, z.radius, sceneColors[z.color])
	if goal {
		p.outline(disc, z.at, 0.6*z.radius, sceneColors[z.color])
		p.dot(z.at, 0.25*z.radius, sceneColors[z.color])
	}
}

// progress draws a dot for each step of a task above a floor, green for those that are done.
func (p panel) progress(f *floor, done, total int) {
	for k := range total {
		at := r2.Vec{X: dotRadius + dotSpacing*float64(k) - f.half.X, Y: f.half.Y + wallRadius + strip*0.75}
		if k < done {
			p.dot(at, dotRadius, envs.Green)
		} else {
			p.dot(at, dotRadius/2, envs.Grey)
		}
	}
}

func (l *landmarks) Draw(scene *envs.Scene) {
	l.drawWorlds(scene, func(p panel, r *landmarksWorld) {
		zones := l.zones(r)
		for k, z := range zones[:l.zoneCount] {
			p.zone(z, r.Goal&(1<<k) != 0)
		}
		p.progress(&l.floor, int(indicator(r.Reached)), 1)
	})
}

func (s *signal) Draw(scene *envs.Scene) {
	s.drawWorlds(scene, func(p panel, world *signalWorld) {
		for k, z := range s.zones {
			p.zone(z, k == int(world.Goal))
		}
		p.progress(&s.floor, int(indicator(world.Reached)), 1)
	})
}

// Draw marks the stations that the present stage needs with a dot, and fills a lit landmark.
func (c *coopCrafting) Draw(scene *envs.Scene) {
	c.drawWorlds(scene, func(p panel, w *workshop) {
		entities := w.entities(c.Steps)
		for k, station := range entities[:stationCount] {
			p.outline(station.shape, station.at, station.radius-penRadius, envs.Grey)
			if station.color == litColor {
				p.dot(station.at, 0.7*station.radius, envs.Yellow)
			} else if int(w.Done) < c.stages && w.Tree[w.Done].Kind == stationUses[k] {
				p.dot(station.at, dotRadius, envs.Yellow)
			}
		}
		for _, o := range entities[stationCount:] {
			if o.present() {
				p.outline(o.shape, o.at, o.radius-penRadius, sceneColors[o.color])
				p.outline(o.shape, o.at, o.radius-2.5*penRadius, sceneColors[o.color])
			}
		}
		p.progress(&c.floor, int(w.Done), c.stages)
	})
}

// stationUses gives the kind of subtask that needs each station.
var stationUses = [stationCount]subtask{
	landmarkA: twoLandmarks, landmarkB: twoLandmarks, machine: machining, dropOff: dropping,
}
