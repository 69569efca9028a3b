package envs

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/usage"
)

// Factory makes one instance of an environment. It may be called from several
// goroutines at once.
type Factory func(args *Args) (Env, error)

var registry = struct {
	sync.RWMutex
	factories map[string]Factory
}{factories: map[string]Factory{}}

// Register makes an environment available under id. It panics if the id is
// empty or taken.
func Register(id string, factory Factory) {
	registry.Lock()
	defer registry.Unlock()
	if _, taken := registry.factories[id]; taken || id == "" {
		panic(fmt.Sprintf("envs: the id %q is empty or already registered", id))
	}
	registry.factories[id] = factory
}

// IDs returns the registered ids in order. The built-in tasks are among them
// in any program that imports cli or train.
func IDs() []string {
	registry.RLock()
	defer registry.RUnlock()
	return slices.Sorted(maps.Keys(registry.factories))
}

// Make returns a new instance of a registered environment. Of two arguments
// with one key, the later counts.
func Make(id string, args ...Arg) (Env, error) {
	registry.RLock()
	factory := registry.factories[id]
	registry.RUnlock()
	if factory == nil {
		hint := usage.Hint(id, IDs(), "choose from "+strings.Join(IDs(), ", "))
		return nil, usage.Errorf("unknown environment %s; %s", literal.Quote(id), hint)
	}

	reader := Args{given: args}
	env, err := factory(&reader)
	if err != nil {
		return nil, usage.Errorf("%s: %w", id, cmp.Or(reader.err, err))
	}
	if err := cmp.Or(reader.err, reader.unasked(), env.Spec().validate()); err != nil {
		if closer, ok := env.(io.Closer); ok {
			_ = closer.Close() // The refusal is the error that matters.
		}
		return nil, usage.Errorf("%s: %w", id, err)
	}
	return env, nil
}
