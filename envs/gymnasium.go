package envs

import (
	"fmt"
	"strings"

	"github.com/ppotui/ppotui/envs/internal/gymid"
	"github.com/ppotui/ppotui/internal/usage"
)

// RegisterGymnasium sets the function that makes "gym:" environments. Package gym
// calls it when it is imported, so a program has no need to.
func RegisterGymnasium(factory func(python, id string, args []Arg) (Env, error)) {
	registry.Lock()
	defer registry.Unlock()
	registry.gymnasium = factory
}

// MakeWithPython is [Make] with a choice of the Python that runs a "gym:"
// environment: a program's name or path, or "" for PPOTUI_PYTHON or else python3.
func MakeWithPython(python, id string, args ...Arg) (Env, error) {
	if !strings.HasPrefix(id, gymid.Prefix) {
		return makeRegistered(id, args)
	}
	registry.RLock()
	factory := registry.gymnasium
	registry.RUnlock()
	if factory == nil {
		return nil, usage.Errorf(`%s: this program lacks the bridge to Python; add import _ %q`,
			id, "github.com/ppotui/ppotui/envs/gym")
	}

	env, err := factory(python, id, args)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	if err := env.Spec().validate(); err != nil {
		discard(env)
		return nil, usage.Errorf("%s: %w", id, err)
	}
	return env, nil
}
