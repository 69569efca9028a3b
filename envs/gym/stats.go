package gym

import "math"

// Stat is a number from an environment's info, over one episode.
type Stat struct {
	Name  string
	Value float64
}

// statNames holds the names that a worker has sent, so that each is allocated once.
type statNames map[string]string

func (names statNames) intern(text []byte) string {
	const most = 1024 // An environment may make up new names for ever.
	name, known := names[string(text)]
	if known {
		return name
	}
	if len(names) >= most {
		clear(names)
	}
	name = string(text)
	names[name] = name
	return name
}

// parseStats appends the statistics at the start of data, if they are all there.
func (names statNames) parseStats(stats []Stat, data []byte) (_ []Stat, rest []byte, ok bool) {
	if len(data) < 4 {
		return stats, nil, false
	}
	count := le.Uint32(data)
	data = data[4:]
	for range count {
		if len(data) == 0 || len(data) < 1+int(data[0])+8 {
			return stats, nil, false
		}
		nameEnd := 1 + int(data[0])
		value := math.Float64frombits(le.Uint64(data[nameEnd:]))
		stats = append(stats, Stat{Name: names.intern(data[1:nameEnd]), Value: value})
		data = data[nameEnd+8:]
	}
	return stats, data, true
}

// EpisodeStats returns the statistics of the episode so far, which are valid until the next
// step or call. They come with a step that ends the episode, and otherwise take a round trip.
func (e *Env) EpisodeStats() ([]Stat, error) {
	if e.outcome.endsEpisode() {
		return e.stats, nil
	}
	return e.requestStats(0)
}

func (e *Env) requestStats(lane int) ([]Stat, error) {
	data, err := e.call(opStats, uint32(lane))
	if err != nil {
		return nil, err
	}
	var ok bool
	e.stats, _, ok = e.worker.names.parseStats(e.stats[:0], data)
	if !ok {
		return nil, errGarbled
	}
	return e.stats, nil
}
