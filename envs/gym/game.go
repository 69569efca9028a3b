package gym

import (
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs/task"
)

// The variants of an environment that is an Atari game, whatever its id.
const (
	// ScreenGame observes a picture.
	ScreenGame = "atari"
	// RAMGame observes the console's memory, or some other vector.
	RAMGame = "atari-ram"
)

// IsGame reports whether an environment's variant is an Atari game's.
func IsGame(variant string) bool { return variant == ScreenGame || variant == RAMGame }

// MayNameGame reports whether an id may be one of ALE's, which only Python can tell for sure.
// Gymnasium's own ids may be too, but take none of the [GameOptions].
func MayNameGame(id string) bool {
	reference := ReferenceOf(id)
	return strings.HasPrefix(id, Prefix) && (reference.Place() == "" || reference.Module == "ale_py")
}

// Game describes an Atari game, as its wrappers leave it.
type Game struct {
	// TakesOptions says that it can be given [GameOptions]. It cannot with preprocess=false,
	// or if a user's function has made it.
	TakesOptions bool `json:"takes_options"`
	// Stacked says that an observation holds several frames.
	Stacked bool
	// AddedArgs are the arguments that [Options.FitGame] has added: those without which the
	// wrappers would fail, or would skip frames a second time.
	AddedArgs map[string]string `json:"added_args"`
}

// GameOptions are the arguments that say how python/ppotui_atari.py preprocesses a game.
var GameOptions = []string{
	"preprocess", "obs_type", "frameskip",
	"noop_max", "auto_fire", "frame_skip", "screen_size", "frame_stack", "episodic_life",
}

// KeepsScoresComparable reports whether an argument is one that presets choose for a game, and
// that changes how its policy sees and learns, but not how it is scored.
func KeepsScoresComparable(id, key string) bool {
	return MayNameGame(id) && slices.Contains([]string{"preprocess", "screen_size", "frame_stack", "episodic_life"}, key)
}

// Variant returns [ScreenGame], [RAMGame], or "" for any other environment.
func (d *Description) Variant() string {
	switch {
	case d.Game == nil:
		return ""
	case d.Image[0] > 0 || len(d.Grids) > 0:
		return ScreenGame
	}
	return RAMGame
}

// tunedGame changes CleanRL's settings for Atari, to learn more in each second on a CPU.
const tunedGame = `
	total-timesteps=3M num-envs=16 num-steps=64 num-minibatches=8 update-epochs=3
	lr=7e-4 clip-coef=0.2 clip-vloss=false scale-actions=true`

var tunedForGames = map[string]task.Preset{
	ScreenGame: {Base: "cleanrl", Settings: tunedGame + " channels=16,32 encoder-size=256 hidden=none"},
	RAMGame:    {Base: "cleanrl", Settings: tunedGame + " hidden=256,256 activation=relu"},
}
