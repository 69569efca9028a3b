package gym

import "math"

// Outcome is what a reset or a step gives.
type Outcome struct {
	Obs                   []float64
	Image                 []uint8
	Mask                  []bool
	Reward                float64
	Terminated, Truncated bool
	LifeLost              bool
	// Waiting says that an agent takes no part in the next step. Unless it has just ended, its
	// Obs and Image are those of its last turn, or zeros before its first.
	Waiting bool
	// Agents has an outcome for each of [Description.Roles]. This one then says only
	// whether the game is over.
	Agents []Outcome
}

func (d *Description) newOutcome() Outcome {
	o := d.newBuffers()
	for i := range d.Roles {
		o.Agents = append(o.Agents, d.Roles[i].newBuffers())
	}
	return o
}

func (s *Spaces) newBuffers() Outcome {
	o := Outcome{Obs: make([]float64, s.Size), Image: make([]uint8, s.Image[0]*s.Image[1]*s.Image[2])}
	if s.Masked {
		for _, options := range s.Choices {
			o.Mask = append(o.Mask, make([]bool, options)...)
		}
	}
	return o
}

func (o *Outcome) endsEpisode() bool { return o.Terminated || o.Truncated }

// parse takes an outcome from the start of data, if it is all there.
func (o *Outcome) parse(data []byte) (rest []byte, ok bool) {
	if len(data) < outcomeHeadSize {
		return nil, false
	}
	o.parseHead(data)
	data, ok = o.parseBody(data[outcomeHeadSize:])
	for i := 0; ok && i < len(o.Agents); i++ {
		data, ok = o.Agents[i].parseAgent(data)
	}
	return data, ok
}

func (o *Outcome) parseAgent(data []byte) (rest []byte, ok bool) {
	if len(data) < agentHeadSize {
		return nil, false
	}
	o.parseHead(data)
	o.Waiting = data[outcomeHeadSize] != 0
	hasBody := data[outcomeHeadSize+1] != 0
	if !hasBody {
		return data[agentHeadSize:], true
	}
	return o.parseBody(data[agentHeadSize:])
}

func (o *Outcome) parseHead(data []byte) {
	o.Reward = math.Float64frombits(le.Uint64(data))
	o.LifeLost = data[8] == lifeLost
	o.Terminated = data[8] != 0 && !o.LifeLost
	o.Truncated = data[9] != 0
}

func (o *Outcome) parseBody(data []byte) (rest []byte, ok bool) {
	if len(data) < 8*len(o.Obs)+len(o.Image)+len(o.Mask) {
		return nil, false
	}
	for i := range o.Obs {
		o.Obs[i] = math.Float64frombits(le.Uint64(data))
		data = data[8:]
	}
	copy(o.Image, data)
	data = data[len(o.Image):]
	for i := range o.Mask {
		o.Mask[i] = data[i] != 0
	}
	return data[len(o.Mask):], true
}
