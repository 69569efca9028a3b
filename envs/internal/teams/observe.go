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

// listing is the part of a vector that is still to be written.
type listing []float64

func (l *listing) add(values ...float64) {
	copy(*l, values)
	*l = (*l)[len(values):]
}

func (l *listing) zeros(n int) {
	clear((*l)[:n])
	*l = (*l)[n:]
}

// oneHot writes n values, of which one is 1 unless hot is negative.
func (l *listing) oneHot(n, hot int) {
	values := *l
	l.zeros(n)
	if hot >= 0 {
		values[hot] = 1
	}
}

func flag(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// viewer writes one agent's vector.
type viewer struct {
	listing
	pose  pose
	sight float64
}

func (t *team) viewer(agent int, o *envs.Outcome) viewer {
	return viewer{o.Obs, t.Agents[agent].Pose, t.sight}
}

func (v *viewer) sees(p prop) bool { return p.touches(v.pose.At, v.sight) }

// sighting writes how close a prop is, from 0 at the edge of sight to 1; the cosine and sine
// of its bearing, which fade to 0 at its centre; and whether it is in reach. All are 0 for
// one that is out of sight.
func (v *viewer) sighting(p prop) {
	if !v.sees(p) {
		v.zeros(sightingSize)
		return
	}
	at := v.pose.local(p.at)
	distance := math.Sqrt(r2.Norm2(at))
	bearing := r2.Scale(1/max(distance, p.radius), at)
	v.add(1-distance/(v.sight+p.radius), bearing.X, bearing.Y, flag(p.reachedFrom(v.pose.At)))
}

// unseenSize is how many values an agent gets besides its view.
func (o *options) unseenSize() int {
	heard := (o.agents - 1) * o.messageLength
	if o.oneHot {
		heard *= o.vocab
	}
	return heard + int(flag(o.contact)+flag(o.timeTillEnd))
}

// observe finishes an agent's observation. With vectors, the task has already listed its props in v.
func (t *team) observe(agent int, props []prop, v *viewer, image []uint8) {
	var partners [maxAgents - 1]prop
	for k := range t.agents - 1 {
		if t.Shared {
			partners[k] = t.partner(agent, k).prop(partnerInk)
		}
	}
	self, others := &t.Agents[agent], partners[:t.agents-1]

	if t.pixels {
		t.camera.shoot(image, self, t.floor.walls, props, others)
	} else {
		for _, p := range others {
			v.sighting(p)
		}
		for _, ray := range rays {
			v.add(1 - t.floor.cast(self.Pose.At, rotate(ray, self.Pose.Facing), t.sight)/t.sight)
		}
	}

	for k := range others {
		t.hear(&v.listing, t.partner(agent, k))
	}
	if t.contact {
		touched := func(p prop) bool { return p.touches(self.Pose.At, agentRadius) }
		v.add(flag(self.Bumped || slices.ContainsFunc(props, touched) || slices.ContainsFunc(others, touched)))
	}
	if t.timeTillEnd {
		v.add(max(1-float64(t.Steps)/float64(t.spec.TimeLimit), 0))
	}
}

// partner returns the kth agent after one, going round.
func (t *team) partner(agent, k int) *agent { return &t.Agents[(agent+1+k)%t.agents] }

func (t *team) hear(l *listing, from *agent) {
	for _, said := range from.Said[:t.messageLength] {
		if !t.Shared {
			said = 0
		}
		if t.oneHot {
			l.oneHot(t.vocab, int(said)-1)
		} else {
			l.add(float64(said) / float64(t.vocab))
		}
	}
}
