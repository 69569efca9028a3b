package model

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotui/ppotui/internal/device"
)

// Actor runs a network forwards for one goroutine. It takes and gives the host's
// memory, wherever it computes.
type Actor struct {
	policy, value forward
	weights       []float64 // one choice's unnormalised probabilities
}

// forward is a pass with room to carry its input and output to and from a device.
type forward struct {
	pass
	rows          int
	input, output device.Matrix // empty in local memory
}

func newForward(r *Replica, layers []Dense) forward {
	const mostRows = 1024 // Every worker has its own.
	rows := min(r.device.SliceRows(), mostRows)
	f := forward{pass: newPass(r, layers, rows), rows: rows}
	if !r.device.Local() {
		f.input, f.output = device.MakeMatrix(r.device, rows, r.net.Inputs), device.NewMatrix(rows, layers[len(layers)-1].Out)
	}
	return f
}

func (f *forward) run(x device.Matrix) (device.Matrix, error) {
	if f.input.Rows == 0 {
		return f.forward(x), nil
	}
	input, output := f.input.Slice(0, x.Rows), f.output.Slice(0, x.Rows)
	f.device.Upload(device.Bytes(input.Data), device.Bytes(x.Data))
	f.device.Download(device.Bytes(output.Data), device.Bytes(f.forward(input).Data))
	return output, f.device.Wait()
}

// NewActor returns an actor that follows net on the host as it changes.
func NewActor(net *Network) *Actor { return net.host.NewActor(false) }

// NewActor returns an actor that estimates values with the replica. It chooses
// actions there too if acts is set, and otherwise on the host.
func (r *Replica) NewActor(acts bool) *Actor {
	acting := r.net.host
	if acts {
		acting = r
	}
	return &Actor{
		policy:  newForward(acting, r.net.Actor),
		value:   newForward(r, r.net.Critic),
		weights: make([]float64, r.net.PolicySize()),
	}
}

// MaxRows returns the most observations that [Actor.Policy] takes at once.
func (a *Actor) MaxRows() int { return a.policy.rows }

// Policy returns the action distribution for each observation, as a row for
// [Actor.Sample] or [Actor.Mode]. The next call overwrites them.
func (a *Actor) Policy(obs device.Matrix) (device.Matrix, error) { return a.policy.run(obs) }

// Values writes the critic's estimate for each of any number of observations.
func (a *Actor) Values(values []float32, obs device.Matrix) error {
	for start := 0; start < obs.Rows; start += a.value.rows {
		out, err := a.value.run(obs.Slice(start, min(start+a.value.rows, obs.Rows)))
		if err != nil {
			return err
		}
		copy(values[start:], out.Data)
	}
	return nil
}

// Sample draws an action from a distribution, and returns its log-probability.
func (a *Actor) Sample(action, distribution []float32, rng *rand.Rand) float32 {
	const logSqrt2Pi = 0.918938533204672741780329736406
	net, logProb := a.policy.net, 0.0
	for i, logStd := range net.LogStd.Of(net.Params) {
		mean, std := float64(distribution[i]), math.Exp(float64(logStd))
		action[i] = float32(mean + std*rng.NormFloat64())
		z := (float64(action[i]) - mean) / std // of the action as rounded, which is what the loss sees
		logProb -= z*z/2 + float64(logStd) + logSqrt2Pi
	}

	logits := distribution[net.Continuous:]
	for c, options := range net.Choices {
		highest, total := slices.Max(logits[:options]), 0.0
		for j, logit := range logits[:options] {
			a.weights[j] = math.Exp(float64(logit) - float64(highest))
			total += a.weights[j]
		}
		chosen := 0
		for left := total * rng.Float64(); chosen < options-1 && left >= a.weights[chosen]; chosen++ {
			left -= a.weights[chosen]
		}
		action[net.Continuous+c] = float32(chosen)
		logProb += math.Log(a.weights[chosen] / total)
		logits = logits[options:]
	}
	return float32(logProb)
}

// Mode writes a distribution's most likely action.
func (a *Actor) Mode(action, distribution []float32) {
	net := a.policy.net
	logits := distribution[copy(action[:net.Continuous], distribution):]
	for c, options := range net.Choices {
		chosen := 0
		for j, logit := range logits[:options] {
			if logit > logits[chosen] {
				chosen = j
			}
		}
		action[net.Continuous+c] = float32(chosen)
		logits = logits[options:]
	}
}
