package track

import (
	"math"
	"math/rand/v2"

	"github.com/ppotui/ppotui/envs/internal/racing/rosmap"
)

// Generate draws a circuit about 80 m long and 2.2 to 3.2 m wide. Its radius is
// a sum of waves in the angle round its middle, so it never crosses itself.
func Generate(seed uint64) *rosmap.Map {
	const (
		resolution = 0.05
		meanRadius = 10.0
		// swing is the sum of the waves' amplitudes.
		swing                 = 6.0
		meanWidth, widthSwing = 2.7, 0.5
		side                  = int(2 * (meanRadius + swing + meanWidth) / resolution)
		// The road is the union of so many discs. The slowest wave has 2 periods in a lap.
		discs, slowest = 1000, 2
	)
	rng := rand.New(rand.NewPCG(seed, 0))
	var waves [5]struct{ amplitude, phase float64 }
	total := 0.0
	for i := range waves {
		// Faster waves are smaller, which keeps the bends wide enough to steer round.
		waves[i].amplitude = (0.2 + rng.Float64()) / float64(slowest+i)
		waves[i].phase = 2 * math.Pi * rng.Float64()
		total += waves[i].amplitude
	}
	widthPhase := 2 * math.Pi * rng.Float64()

	m := &rosmap.Map{Width: side, Height: side, Free: make([]bool, side*side), Resolution: resolution}
	for disc := range discs {
		angle := 2 * math.Pi * float64(disc) / discs
		radius := meanRadius
		for i, wave := range waves {
			radius += swing * wave.amplitude / total * math.Cos(float64(slowest+i)*angle+wave.phase)
		}
		sin, cos := math.Sincos(angle)
		width := meanWidth + widthSwing*math.Cos(3*angle+widthPhase)
		x := float64(side)/2 + radius*cos/resolution
		y := float64(side)/2 + radius*sin/resolution
		clearDisc(m, x, y, width/2/resolution)
	}
	return m
}

// clearDisc frees the pixels within a radius of a point, both in pixels.
func clearDisc(m *rosmap.Map, x, y, radius float64) {
	for row := int(math.Ceil(y - radius)); float64(row) < y+radius; row++ {
		dy := float64(row) - y
		half := math.Sqrt(max(radius*radius-dy*dy, 0))
		for column := int(math.Ceil(x - half)); float64(column) < x+half; column++ {
			m.Free[row*m.Width+column] = true
		}
	}
}
