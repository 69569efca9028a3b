package task_test

import (
	"reflect"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/task"
)

func TestAProgramsEnvironmentGetsOnlyThePresetOfTheTaskThatItReplaces(t *testing.T) {
	traits := task.Traits{
		Tuned:       task.Preset{Settings: "gamma=0.5"},
		Files:       map[string]task.FileKind{"map": task.ROSMap},
		FileOptions: []task.FileOption{{Arg: "reading", FileArg: "map", Default: "auto"}},
		DirArg:      "dir",
	}
	envs.Register("Early-v0", nil)
	for _, id := range []string{"Early-v0", "Late-v0", "Kept-v0"} {
		task.Register(id, traits)
	}
	envs.Register("Late-v0", nil)

	presetOnly := task.Traits{Tuned: traits.Tuned}
	for id, want := range map[string]task.Traits{
		"Early-v0": presetOnly, "Late-v0": presetOnly, "Kept-v0": traits, "Unknown-v0": {},
	} {
		if got := task.Lookup(id); !reflect.DeepEqual(got, want) {
			t.Errorf("%s has %+v, want %+v", id, got, want)
		}
	}
}
