package teams

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
)

// talk plays Signal from the vectors alone, and returns the success rate. The speaker names the
// zone that it sees. The walker heads for the zone that it last heard, or else for the first.
func talk(g *game, zones, episodes int) (success float64) {
	for seed := range episodes {
		g.reset(seed)
		for !g.over() {
			heard := 0
			obs := g.out[walker].Obs
			if g.messageLength > 0 {
				for k := range zones {
					if g.out[speaker].Obs[k*zoneSize] > 0 {
						g.actions[speaker].Discrete[0] = k
					}
				}
				heard = max(int(math.Round(obs[len(obs)-1]*float64(zones)))-1, 0)
			}
			g.steer(walker, r2.Vec{X: obs[heard*zoneSize+1], Y: obs[heard*zoneSize+2]})
			g.step()
		}
		won := g.stat(walker, "success_rate")
		if !g.out[speaker].Terminated || !g.out[walker].Terminated || g.returns[speaker] != won || g.returns[walker] != won {
			g.tb.Fatalf("seed %d ended with %+v", seed, g.out)
		}
		success += won
	}
	return success / float64(episodes)
}

func TestSignalIsSolvedByTalkingAndNotWithout(t *testing.T) {
	const episodes = 2000
	for zones := 2; zones <= maxZones; zones++ {
		line := fmt.Sprintf("Signal-v0 num_landmarks=%d", zones)
		if got := talk(newGame(t, line), zones, episodes); got != 1 {
			t.Errorf("%s: talkers succeed %v of the time", line, got)
		}
		chance := 1 / float64(zones)
		standardError := math.Sqrt(chance * (1 - chance) / episodes)
		if got := talk(newGame(t, line+" message_length=0"), zones, episodes); math.Abs(got-chance) > 4*standardError {
			t.Errorf("%s: without messages they succeed %v of the time", line, got)
		}
	}
}

func TestTheSpeakerHasNoOtherWayToSignal(t *testing.T) {
	for _, obs := range []string{"vector", "pixels"} {
		line := "Signal-v0 message_length=0 contact=true obs=" + obs
		still, waving := newGame(t, line), newGame(t, line)
		for !still.over() {
			waving.actAtRandom()
			clear(waving.actions[walker].Continuous)
			still.step()
			waving.step()
			if !sameView(still.out[walker], waving.out[walker]) || !sameView(still.out[speaker], waving.out[speaker]) {
				t.Fatalf("%s: the speaker's actions show at step %d", obs, still.Steps)
			}
		}
	}
}
