package settings

import (
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
)

func TestPresetsFitTheNetworkToThePictures(t *testing.T) {
	image := func(height, width int) envs.ObservationSpace {
		return envs.ObservationSpace{Image: envs.ImageShape{Height: height, Width: width, Channels: 3}}
	}
	grids := []envs.Grid{{Planes: 1, Height: 20, Width: 20, Depth: 1}}
	floats := envs.ObservationSpace{
		Size:   400,
		Layout: &envs.Layout{Grids: grids, Unfitted: &envs.ObservationSpace{Size: 400}},
	}
	board := envs.ObservationSpace{
		Size:   147,
		Layout: &envs.Layout{Parts: []envs.Part{{Input: envs.VectorInput, Size: 147, Bytes: true}}},
	}
	largeBoard := envs.ObservationSpace{Size: 400, Layout: &envs.Layout{Grids: grids, Unfitted: new(image(40, 40))}}
	camera := image(84, 84)
	camera.Layout = &envs.Layout{Unfitted: new(image(84, 84))}

	for _, tt := range []struct {
		preset, env string
		space       envs.ObservationSpace
		want        string
	}{
		{"tuned", "gym:A-v0", floats, "channels=16,32,32 encoder-size=128 hidden=64,64 norm-obs=true fit-obs=true"},
		{"recurrent", "gym:A-v0", floats, "channels=16,32,32 encoder-size=64 norm-obs=true"},
		{"cleanrl", "gym:A-v0", floats, "encoder-size=off hidden=64,64 norm-obs=false fit-obs=false"},
		{"cleanrl", "gym:A-v0", largeBoard, "channels=32,64,64 encoder-size=512 norm-obs=false fit-obs=false"},
		{"cleanrl", "gym:A-v0", board, "encoder-size=off norm-obs=true fit-obs=true"},
		{"recurrent", "gym:A-v0", board, "norm-obs=true"},
		{"tuned", "gym:A-v0", camera, "channels=16,32,32 encoder-size=128 hidden=64,64 fit-obs=true"},
		{"tuned", "gym:A-v0", image(84, 84), "channels=32,64,64 encoder-size=512 hidden=none fit-obs=false"},
		{"atari", "gym:A-v0", camera, "fit-obs=false"},
		{"teams", "Landmarks-v0", image(64, 64), "fit-obs=false"},
		{"cleanrl", "Mine-v0", image(64, 64), "fit-obs=false"},
		{"tuned", "Mine-v0", image(37, 37), "channels=16,32,32 fit-obs=true"},
		{"tuned", "Mine-v0", image(28, 28), "channels=16,32"}, // 28 → 6 → 2
		{"tuned", "Mine-v0", image(28, 32), "channels=16"},    // 32 → 7, of which a second would see 6
		{"tuned", "Mine-v0", image(10, 10), "channels=none"},
		{"teams", "Mine-v0", image(4, 4), "channels=none"},
	} {
		c, err := preset(tt.preset, tt.env, envs.Spec{Observation: tt.space, Action: envs.Discrete(2)}, 0)
		if err != nil {
			t.Fatal(err)
		}
		for word := range strings.FieldsSeq(tt.want) {
			name, want, _ := strings.Cut(word, "=")
			if got := Find(name).Get(&c); got != want {
				t.Errorf("%s for %+v: %s is %s, want %s", tt.preset, tt.space, name, got, want)
			}
		}
	}
}
