package teams

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs"
)

// sightingSize is how many values [viewer.sighting] writes.
const sightingSize = 4

// rays are the directions in which an agent measures walls, anticlockwise from straight ahead.
var rays = func() (rays [8]r2.Vec) {
	for i := range rays {
		rays[i] = direction(2 * math.Pi * float64(i) / float64(len(rays)))
	}
	return rays
}()

// vectorWriter is the part of a vector that is still to be written.
type vectorWriter []float64

func (w *vectorWriter) add(values ...float64) {
	copy(*w, values)
	*w = (*w)[len(values):]
}

func (w *vectorWriter) zeros(n int) {
	clear((*w)[:n])
	*w = (*w)[n:]
}

// oneHot writes n values, of which one is 1 unless hot is negative.
func (w *vectorWriter) oneHot(n, hot int) {
	values := *w
	w.zeros(n)
	if hot >= 0 {
		values[hot] = 1
	}
}

// indicator returns 1 for true and 0 for false.
func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// viewer writes one agent's vector.
type viewer struct {
	vectorWriter
	pose  pose
	sight float64
}

func (t *team) viewer(agent int, o *envs.Outcome) viewer {
	return viewer{o.Obs, t.Agents[agent].Pose, t.sight}
}

func (v *viewer) sees(p entity) bool { return p.touches(v.pose.At, v.sight) }

// sighting writes how close an entity is, from 0 at the edge of sight to 1; the cosine and sine
// of its bearing, which fade to 0 at its centre; and whether it is in reach. All are 0 for
// one that is out of sight.
func (v *viewer) sighting(p entity) {
	if !v.sees(p) {
		v.zeros(sightingSize)
		return
	}
	at := v.pose.local(p.at)
	distance := math.Sqrt(r2.Norm2(at))
	bearing := r2.Scale(1/max(distance, p.radius), at)
	v.add(1-distance/(v.sight+p.radius), bearing.X, bearing.Y, indicator(p.reachedFrom(v.pose.At)))
}

// extraSize is how many values an agent gets besides its view.
func (o *options) extraSize() int {
	heard := (o.agents - 1) * o.messageLength
	if o.oneHot {
		heard *= o.vocab
	}
	return heard + int(indicator(o.contact)+indicator(o.timeTillEnd))
}

// observe finishes an agent's observation. With vectors, the task has already written its entities in v.
func (t *team) observe(agent int, entities []entity, v *viewer, image []uint8) {
	var partners [maxAgents - 1]entity
	for k := range t.agents - 1 {
		if t.Shared {
			partners[k] = t.partner(agent, k).entity(partnerColor)
		}
	}
	self := &t.Agents[agent]
	others := partners[:t.agents-1]

	if t.pixels {
		t.camera.render(image, self, t.floor.walls, entities, others)
	} else {
		for _, p := range others {
			v.sighting(p)
		}
		for _, ray := range rays {
			distance := t.floor.castRay(self.Pose.At, rotate(ray, self.Pose.Facing), t.sight)
			v.add(1 - distance/t.sight)
		}
	}

	for k := range others {
		t.writeMessage(&v.vectorWriter, t.partner(agent, k))
	}
	if t.contact {
		touched := func(p entity) bool { return p.touches(self.Pose.At, agentRadius) }
		v.add(indicator(self.Bumped || slices.ContainsFunc(entities, touched) || slices.ContainsFunc(others, touched)))
	}
	if t.timeTillEnd {
		v.add(max(1-float64(t.Steps)/float64(t.spec.TimeLimit), 0))
	}
}

// partner returns the kth agent after one, going round.
func (t *team) partner(agent, k int) *agent { return &t.Agents[(agent+1+k)%t.agents] }

// writeMessage writes a partner's last message. An agent that is alone in its world gets zeros.
func (t *team) writeMessage(w *vectorWriter, from *agent) {
	for _, said := range from.Said[:t.messageLength] {
		if !t.Shared {
			said = 0
		}
		if t.oneHot {
			w.oneHot(t.vocab, int(said)-1)
		} else {
			w.add(float64(said) / float64(t.vocab))
		}
	}
}
