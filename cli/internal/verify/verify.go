// Package verify measures how closely a built-in task follows the Gymnasium that a
// user has. It plays the task, and has Python take each step again from the same
// state. Whole episodes could not be compared, since the dynamics are chaotic.
package verify

import (
	"context"
	_ "embed" // for the Python source
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/python"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/policy"
)

const (
	// Tolerance is the largest error of a step that agrees, as a share of
	// 1 + |value|, in each observation and in the reward.
	Tolerance = 1e-4
	// RequiredShare is the share of the steps that must agree.
	RequiredShare = 0.999
)

//go:embed replay.py
var replaySource string

// Report is what came of a replay.
type Report struct {
	// These are the versions. MuJoCo is empty for a task that does not use it.
	Gymnasium   string       `json:"gymnasium"`
	MuJoCo      string       `json:"mujoco"`
	Comparisons []Comparison `json:"comparisons"`
}

// Comparison is how some of the steps fared.
type Comparison struct {
	Case string `json:"case"`
	// Judged is false where MuJoCo's own answer is only approximate.
	Judged bool `json:"judged"`
	Steps  int  `json:"steps"`
	// Agreeing counts the steps that are within the tolerance and end alike, and
	// Endings those that do not end alike.
	Agreeing int     `json:"agreeing"`
	Endings  int     `json:"endings"`
	Worst    float64 `json:"worst"`
}

// Agrees reports whether enough of the judged steps agree.
func (r *Report) Agrees() bool {
	steps, agreeing := 0, 0
	for _, c := range r.Comparisons {
		if c.Judged {
			steps += c.Steps
			agreeing += c.Agreeing
		}
	}
	return steps > 0 && float64(agreeing) >= RequiredShare*float64(steps)
}

// Options say what to play.
type Options struct {
	Steps      int
	Seed       int64
	Stochastic bool
}

// Replay plays a policy in its built-in task, and again in Gymnasium.
func Replay(ctx context.Context, p *policy.Policy, o Options) (*Report, error) {
	recording, recorder := io.Pipe()
	played := make(chan error, 1)
	go func() {
		played <- play(ctx, p, o, recorder)
		_ = recorder.Close() // It cannot fail.
	}()
	var out strings.Builder
	args := []string{p.Config.Env, fmt.Sprint(Tolerance)}
	input := io.MultiReader(strings.NewReader(keywords(p.Config.EnvArgs)+"\n"), recording)
	replay := python.Program{Source: replaySource, Needs: gym.Package, Args: args, Stdin: input, Stdout: &out}
	err := python.Run(ctx, p.Config.Python, replay)
	_ = recording.Close() // It ends the play, if Python has stopped reading.
	playErr := <-played
	if err != nil {
		return nil, err
	}
	report := new(Report)
	lastLine := python.LastLine(out.String())
	if err := json.Unmarshal([]byte(lastLine), report); err != nil {
		return nil, usage.Errorf("%s ended without a report; check that it is a Python", python.Interpreter(p.Config.Python))
	}
	if playErr != nil {
		return nil, playErr
	}
	return report, nil
}

func play(ctx context.Context, p *policy.Policy, o Options, w io.Writer) error {
	enough := errors.New("enough")
	recorder := policy.RecordTo(w)
	left := o.Steps
	_, err := p.Evaluate(ctx, policy.EvalOptions{
		Episodes: o.Steps + 1, Seed: o.Seed, Stochastic: o.Stochastic,
		Step: func(episode int, player *policy.Player) error {
			if left <= 0 {
				return enough
			}
			left--
			return recorder.Step(episode, player)
		},
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}

// keywords returns arguments as the JSON that Python reads, in which a number
// may be infinite.
func keywords(args []envs.Arg) string {
	var pairs []string
	for _, arg := range args {
		pairs = append(pairs, strconv.Quote(strings.ReplaceAll(arg.Key, "-", "_"))+":"+keyword(arg))
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

func keyword(arg envs.Arg) string {
	// A switch may be typed as a number, and Gymnasium asks of some that they be True.
	isSwitch := strings.HasPrefix(arg.Key, "include")
	if on, err := literal.Bool(arg.Value); err == nil && (isSwitch || !isNumber(arg.Value)) {
		return strconv.FormatBool(on)
	}
	var numbers []string
	for _, item := range literal.List(arg.Value) {
		x, err := literal.Float(item)
		switch {
		case err != nil:
			return strconv.Quote(arg.Value)
		case math.IsInf(x, 0):
			numbers = append(numbers, strings.TrimPrefix(fmt.Sprint(x), "+")+"inity")
		default:
			numbers = append(numbers, strconv.FormatFloat(x, 'f', -1, 64))
		}
	}
	if len(numbers) == 1 {
		return numbers[0]
	}
	return "[" + strings.Join(numbers, ",") + "]"
}

func isNumber(text string) bool {
	_, err := literal.Float(text)
	return err == nil
}
