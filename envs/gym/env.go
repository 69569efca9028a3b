package gym

import (
	"cmp"
	"encoding/json"
	"errors"
	"image"
	"maps"
	"math"
	"reflect"

	"github.com/ppotui/ppotui/internal/usage"
)

var (
	errClosed      = errors.New("the environment is closed")
	errWrongAction = errors.New("the action does not fit this instance's space")
)

// Options say how to run an environment.
type Options struct {
	// Python is a program's name or path, or "" for the default.
	Python string
	// Wrappers go round the environment, the first innermost. Each is MODULE:NAME or
	// FILE.py:NAME, and may end in arguments as a Python call has them.
	Wrappers []string
	// FitObs reads each part of an observation by its shape and its bounds. Without it,
	// one array of bytes is an image and all else is flat.
	FitObs bool
	// CriticObs lists the keys of a Dict observation that the critic alone sees, separated by
	// commas. "auto" takes critic and privileged_state if it has them, and "off" or "" none.
	CriticObs string
	// Masks passes on the environment's action masks, if it has any.
	Masks bool
	// FitGame tries an Atari game's wrappers out, and adds the arguments that they need.
	// See [Game.AddedArgs].
	FitGame bool
	// State appends a PettingZoo environment's state() to each agent's vector, for the critic
	// alone, if it has one that is a vector of modest size.
	State bool
}

// recipe is all that Python needs in order to make an instance.
type recipe struct {
	Args      map[string]string `json:"args"`
	Wrappers  []string          `json:"wrappers"`
	FitObs    bool              `json:"fit_obs"`
	CriticObs string            `json:"critic_obs"`
	Masks     bool              `json:"masks"`
	FitGame   bool              `json:"fit_game"`
	State     bool              `json:"state"`
	// MultiAgent says that the id is of a PettingZoo environment.
	MultiAgent bool `json:"multi_agent"`
	// Lanes and TimeLimit are zero, but for a VectorEnv that [Batch.Resize] makes.
	Lanes     int `json:"lanes"`
	TimeLimit int `json:"time_limit"`
}

// makeRequest is the body of a make.
type makeRequest struct {
	recipe
	Index uint32 `json:"index"`
	// Seed seeds random and numpy.random for the constructor.
	Seed uint32 `json:"seed"`
	// ResetHasMask is nil unless an earlier instance has found that out.
	ResetHasMask *bool `json:"reset_has_mask"`
}

// Env is an environment in a Python process. Those that share a process must be
// used by one goroutine at a time.
type Env struct {
	Description
	worker *worker // nil once closed
	index  uint32
	recipe recipe

	// queued says that a step has been asked for. Once it has been sent, outcome
	// and err are what came of it.
	queued  bool
	outcome Outcome
	err     error
	stats   []Stat
}

// Make returns an environment that has a process to itself. The id starts with
// [Prefix] or [ZooPrefix], and args are its keyword arguments as they were typed.
func Make(options Options, id string, args map[string]string) (*Env, error) {
	prefix, id := SplitPrefix(id)
	id, err := checkID(prefix, id)
	if err != nil {
		return nil, err
	}
	config, err := newWorkerConfig(options.Python, prefix, id, args[ModuleDirArg])
	if err != nil {
		return nil, err
	}
	keywords := map[string]string{}
	maps.Copy(keywords, args)
	delete(keywords, ModuleDirArg)
	r := recipe{
		Args: keywords, Wrappers: options.Wrappers,
		FitObs: options.FitObs, CriticObs: options.CriticObs, Masks: options.Masks, FitGame: options.FitGame,
		State: options.State, MultiAgent: prefix == ZooPrefix,
	}
	return makeInFreeWorker(config, r, 0)
}

// Another returns a new environment like e, in the same process. Its constructor finds random
// and numpy.random seeded with seed, where that of the first found them seeded with 0.
func (e *Env) Another(seed uint32) (*Env, error) {
	if e.worker == nil {
		return nil, errClosed
	}
	return e.checkTwin(e.worker.makeEnv(e.recipe, seed))
}

// Elsewhere is [Env.Another] in another process. Any goroutine may call it while e is open.
func (e *Env) Elsewhere(seed uint32) (*Env, error) {
	if e.worker == nil {
		return nil, errClosed
	}
	return e.checkTwin(makeInFreeWorker(e.worker.workerConfig, e.recipe, seed))
}

// checkTwin passes on what came of making another instance, unless that differs from e.
func (e *Env) checkTwin(other *Env, err error) (*Env, error) {
	if err == nil && !reflect.DeepEqual(other.Description, e.Description) {
		_ = other.Close() // The difference is the error that matters.
		return nil, usage.Errorf("its spaces or its time limit differ from one instance to the next")
	}
	return other, err
}

// makeEnv makes one more environment in the worker's process.
func (w *worker) makeEnv(r recipe, seed uint32) (*Env, error) {
	e := &Env{worker: w, index: uint32(w.made), recipe: r}
	w.made++
	w.open++
	description, err := w.requestMake(makeRequest{recipe: r, Index: e.index, Seed: seed})
	if err != nil {
		if w.broken == nil { // Python has refused the id or an argument.
			err = usage.Errorf("%w", err)
		}
		_ = e.Close() // The refusal is the error that matters.
		return nil, err
	}
	e.Description = description
	e.outcome = e.newOutcome()
	return e, nil
}

func (w *worker) requestMake(request makeRequest) (Description, error) {
	probe := newProbeKey(w.workerConfig, request.recipe)
	request.ResetHasMask = probe.recall()
	body, _ := json.Marshal(request) // Numbers and strings cannot fail.
	data, err := w.call(opMake, body)
	if err != nil {
		return Description{}, err
	}
	description, err := parseDescription(data)
	probe.remember(description.ResetHasMask)
	return description, err
}

// call makes a request about this environment alone.
func (e *Env) call(op operation, arguments ...uint32) ([]byte, error) {
	if e.worker == nil {
		return nil, errClosed
	}
	e.worker.flush()
	e.queued = false
	var buffer [8]byte
	body := le.AppendUint32(buffer[:0], e.index)
	for _, argument := range arguments {
		body = le.AppendUint32(body, argument)
	}
	return e.worker.call(op, body)
}

// Reset starts an episode. The outcome is valid until the next reset or step.
// The environment gets the seed's low 31 bits, which any generator takes.
func (e *Env) Reset(seed uint64) (*Outcome, error) {
	data, err := e.call(opReset, uint32(seed&math.MaxInt32))
	for _, agent := range e.outcome.Agents { // One that waits must not keep the last episode's.
		clear(agent.Obs)
		clear(agent.Image)
	}
	_, ok := e.outcome.parse(data)
	if !ok {
		return nil, cmp.Or(err, errGarbled)
	}
	return &e.outcome, nil
}

// Queue asks for a step, unless one is queued. All that a process has queued are
// taken in one round trip, when the first [Env.Await] needs it. With several agents,
// values and choices each hold every agent's, in order.
func (e *Env) Queue(values []float32, choices []int) {
	w := e.worker
	switch {
	case e.queued:
		return
	case w == nil:
		e.err = errClosed
		return
	case !e.fits(values, choices):
		e.err = errWrongAction
		return
	}
	e.queued = true
	w.queue = append(w.queue, e)
	w.actions = e.appendAction(w.actions, values, choices)
}

func (e *Env) fits(values []float32, choices []int) bool {
	valueCount, choiceCount := len(e.Low), len(e.Choices)
	for i := range e.Roles {
		valueCount += len(e.Roles[i].Low)
		choiceCount += len(e.Roles[i].Choices)
	}
	return len(values) == valueCount && len(choices) == choiceCount
}

// appendAction appends an entry to the body of a step.
func (e *Env) appendAction(body []byte, values []float32, choices []int) []byte {
	body = le.AppendUint32(body, e.index)
	for _, value := range values {
		body = le.AppendUint32(body, math.Float32bits(value))
	}
	for _, option := range choices {
		body = le.AppendUint32(body, uint32(option))
	}
	return body
}

// Await returns what came of the queued step.
func (e *Env) Await() (*Outcome, error) {
	if e.queued {
		e.worker.flush()
		e.queued = false
	}
	return &e.outcome, e.err
}

// flush takes the queued steps. A failure is also that of the steps after it,
// which were not taken.
func (w *worker) flush() {
	if len(w.queue) == 0 {
		return
	}
	data, err := w.call(opStep, w.actions)
	for _, e := range w.queue {
		rest, ok := e.outcome.parse(data)
		if ok && e.outcome.endsEpisode() {
			e.stats, rest, ok = w.names.parseStats(e.stats[:0], rest)
		}
		data = rest
		if ok {
			e.err = nil
		} else {
			e.err = cmp.Or(err, errGarbled)
		}
	}
	w.queue = w.queue[:0]
	w.actions = w.actions[:0]
}

// Render returns the environment's rgb_array frame, or says why there is none.
func (e *Env) Render() (*image.RGBA, error) {
	data, err := e.call(opRender)
	if err != nil {
		return nil, err
	}
	return parseFrame(data)
}

// Close closes the environment. It may be called again.
func (e *Env) Close() error {
	w := e.worker
	if w == nil {
		return nil
	}
	_, err := e.call(opClose)
	e.worker = nil
	w.open--
	if w.open == 0 {
		release(w)
	}
	return err
}
