package envs

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/envs/task"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/usage"
)

// Factory makes one instance of an environment. It may be called from several
// goroutines at once.
type Factory func(args *Args) (Env, error)

var registry = struct {
	sync.RWMutex
	factories, defaults map[string]Factory
}{factories: map[string]Factory{}, defaults: map[string]Factory{}}

// Register makes an environment available under id, in place of any built-in task
// that has it. It panics if the id is empty or already registered.
func Register(id string, factory Factory) {
	register(registry.factories, id, factory)
	task.MarkReplaced(id)
}

// RegisterDefault is [Register] for an environment that gives way to one that is
// registered under its id, before or after. The built-in tasks are defaults, so
// that a new one cannot break a program that has its own of that name.
func RegisterDefault(id string, factory Factory) { register(registry.defaults, id, factory) }

func register(factories map[string]Factory, id string, factory Factory) {
	registry.Lock()
	defer registry.Unlock()
	if _, taken := factories[id]; taken || id == "" {
		panic(fmt.Sprintf("envs: the id %q is empty or already registered", id))
	}
	factories[id] = factory
}

// registered returns a copy of the factory in force for each id.
func registered() map[string]Factory {
	registry.RLock()
	defer registry.RUnlock()
	all := maps.Clone(registry.defaults)
	maps.Copy(all, registry.factories)
	return all
}

// IDs returns the registered ids in order. The built-in tasks are among them
// in any program that imports cli or train.
func IDs() []string { return slices.Sorted(maps.Keys(registered())) }

// Make returns a new instance of a registered environment. Of two arguments
// with one key, the later counts.
//
// An id of the form "gym:ID", "gym:MODULE:NAME" or "gym:FILE.py:NAME" is a Gymnasium
// environment, and "pettingzoo:MODULE" or "pettingzoo:FILE.py:NAME" a PettingZoo one.
// Those run in a Python process and must be closed. The process then waits to serve the
// next one, and ends with the program.
func Make(id string, args ...Arg) (Env, error) { return MakeWith(gym.Options{}, id, args...) }

func makeRegistered(id string, args []Arg) (Env, error) {
	factory := registered()[id]
	if factory == nil {
		return nil, unknown(id)
	}

	reader := Args{given: args}
	env, err := factory(&reader)
	if err != nil {
		return nil, usage.Errorf("%s: %w", id, cmp.Or(reader.err, err))
	}
	if err := cmp.Or(reader.err, reader.checkAllKnown(), env.Spec().validate()); err != nil {
		discard(env)
		return nil, usage.Errorf("%s: %w", id, err)
	}
	return env, nil
}

// discard closes an environment that has been refused.
func discard(env Env) {
	if closer, ok := env.(io.Closer); ok {
		_ = closer.Close() // The refusal is the error that matters.
	}
}

// unknown returns the error for an id that is not registered, with the likeliest way out.
func unknown(id string) error {
	if prefix, _ := gym.SplitPrefix(strings.ToLower(id)); prefix != "" {
		return usage.Errorf("unknown environment %s; write %s in lower case", literal.Quote(id), prefix)
	}
	if gym.NamesFile(id) {
		return usage.Errorf("unknown environment %s; for a Python file, write %sFILE.py:NAME, or %sFILE.py:NAME for a game",
			literal.Quote(id), gym.Prefix, gym.ZooPrefix)
	}
	if gym.ZooKnows(id) {
		return usage.Errorf("%s is not built in; %s", literal.Quote(id), zooHint(id))
	}
	if !gym.Knows(id) {
		choices := "choose from " + strings.Join(IDs(), ", ") + ", or write gym:ID for one of Gymnasium's"
		hint := usage.Hint(id, IDs(), choices)
		return usage.Errorf("unknown environment %s; %s", literal.Quote(id), hint)
	}
	hint := "use " + gym.Prefix + id + " to run it in Gymnasium"
	// The same task may be built in at another version.
	name := id[:strings.LastIndex(id, "-v")+len("-v")]
	for _, other := range slices.Backward(IDs()) {
		if strings.HasPrefix(other, name) {
			hint += ", or the built-in " + other
			break
		}
	}
	return usage.Errorf("%s is not built in; %s", literal.Quote(id), hint)
}

// zooHint says how to run what looks like one of PettingZoo's games.
func zooHint(id string) string {
	if strings.ContainsAny(id, "./") {
		return "use " + gym.ZooPrefix + id + " to run it in PettingZoo"
	}
	return "for one of PettingZoo's games, name its module, as in " + gym.ZooPrefix + "pettingzoo.classic.tictactoe_v3"
}
