package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
)

func TestAGridsColumnsHaveChannelsLastAndRepeatItsEdge(t *testing.T) {
	window := device.Window{Height: 2, Width: 3, Channels: 2}
	for grid, want := range map[Grid][]int32{
		{Start: 10, Planes: 2, Height: 2, Width: 2, Depth: 1}: {10, 14, 11, 15, 11, 15, 12, 16, 13, 17, 13, 17},
		{Start: 0, Planes: 1, Height: 1, Width: 3, Depth: 2}:  {0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5},
	} {
		if got := grid.Columns(window); !slices.Equal(got, want) {
			t.Errorf("%+v: got %v, want %v", grid, got, want)
		}
	}
}

func TestTheWindowsOfAGridOfAnySizeSeeEveryCell(t *testing.T) {
	for height := 1; height < 200; height++ {
		for _, width := range []int{height, height + 1, 50} {
			grid := Grid{Planes: 1, Height: height, Width: width, Depth: 1}
			windows := grid.windows([]int{2, 2, 2, 2})
			if windows[0].Height < height || windows[0].Width < width {
				t.Fatalf("%+v is cut down to %+v", grid, windows[0])
			}
			for i, w := range windows {
				down, across := w.OutputSize()
				feedsNext := i+1 == len(windows) || down == windows[i+1].Height && across == windows[i+1].Width
				if !w.Covers() || !feedsNext {
					t.Fatalf("%+v has the windows %+v", grid, windows)
				}
			}
		}
	}
}

// gridded is a network with a plain input before, between and after two grids, and a vector for it.
type gridded struct {
	*Network
	vector []float32
}

func newGridded() gridded {
	net := NewNetwork(Spec{
		Inputs:   1 + 2*13*13 + 1 + 4*4*2 + 1,
		Grids:    []Grid{{1, 2, 13, 13, 1}, {340, 1, 4, 4, 2}},
		Channels: []int{6, 6}, Encoder: 16, Hidden: []int{5}, Activation: device.Tanh, Continuous: 2,
	}, cpu.New())
	rng := rand.New(rand.NewPCG(1, 2))
	net.Initialize(rng, 0)
	vector := make([]float32, net.Inputs)
	for i := range vector {
		vector[i] = float32(rng.NormFloat64())
	}
	return gridded{net, vector}
}

func (g gridded) value(t *testing.T) float64 {
	t.Helper()
	g.Refresh()
	in := g.NewInputs(1)
	copy(in.Obs.Data, g.vector)
	value := make([]float32, 1)
	if err := NewActor(g.Network).Values(value, in); err != nil {
		t.Fatal(err)
	}
	return float64(value[0])
}

const rounding = 1e-5

func TestShiftingAnInputKeepsTheOutputWithGrids(t *testing.T) {
	g := newGridded()
	want := g.value(t)
	for _, input := range []int{0, 1, 200, 338, 339, 345, 372} {
		g.vector[input] -= 3
		if math.Abs(g.value(t)-want) < rounding {
			t.Errorf("input %d has no effect", input)
		}
		g.ShiftInput(input, 3)
		if got := g.value(t); math.Abs(got-want) > rounding {
			t.Errorf("after input %d is shifted the value is %v, want %v", input, got, want)
		}
	}
}

func TestAGridsChannelIsDisconnectedOnceAllItsCellsAre(t *testing.T) {
	for grid, inputs := range map[int]struct{ first, step, end int }{0: {170, 1, 339}, 1: {341, 2, 372}} {
		g := newGridded()
		for input := inputs.first; input < inputs.end; input += inputs.step {
			g.vector[input] = 0.5
		}
		want := g.value(t)
		changesWithACell := func() bool {
			g.vector[inputs.first] = 9
			defer func() { g.vector[inputs.first] = 0.5 }()
			return math.Abs(g.value(t)-want) > rounding
		}
		g.DisconnectInput(inputs.first, 0.5)
		if !changesWithACell() {
			t.Errorf("grid %d: one cell took the weights that others need", grid)
		}
		for input := inputs.first; input < inputs.end; input += inputs.step {
			g.DisconnectInput(input, 0.5)
		}
		if changesWithACell() {
			t.Errorf("grid %d: the channel is still connected, or the value has moved", grid)
		}
	}
}
