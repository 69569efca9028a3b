package model

import (
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// Actor runs a network forwards for one goroutine, a step at a time. It takes and
// gives the host's memory, wherever it computes.
type Actor struct {
	acting, valuing *visit
	weights         []float64 // one choice's unnormalised probabilities
	// stds is the exponential of logStds.
	logStds []float32
	stds    []float64
}

// NewActor returns an actor that follows net on the host as it changes.
func NewActor(net *Network) *Actor { return net.host.NewActor(false) }

// NewActor returns an actor that estimates values with the replica. It chooses
// actions there too if acts is set, and otherwise on the host.
func (r *Replica) NewActor(acts bool) *Actor {
	a := &Actor{valuing: newVisit(r), weights: make([]float64, r.net.PolicySize())}
	a.logStds, a.stds = make([]float32, r.net.Continuous), slices.Repeat([]float64{1}, r.net.Continuous)
	if a.acting = a.valuing; !acts && !r.device.Local() {
		a.acting = newVisit(r.net.host)
	}
	return a
}

// MaxRows returns the most samples that [Actor.Act] takes at once.
func (a *Actor) MaxRows() int { return len(a.acting.identity) }

// Act returns each sample's action distribution, as a row for [Actor.Sample] or
// [Actor.Mode], which the next call overwrites. It moves the states on by a step.
// Unless values is nil, it writes the critic's estimates too.
func (a *Actor) Act(values []float32, in device.Inputs) (device.Matrix, error) {
	v := a.acting
	x := v.arrive(in)
	distributions := v.actor.forward(x)
	if values != nil {
		v.fetch(values, v.critic.forward(x))
	}
	for _, layer := range v.lstms {
		layer.keepState()
	}
	if len(v.lstms) > 0 {
		v.fetch(in.States.Data, v.states)
	}
	if v.device.Local() {
		return distributions, nil
	}
	fetched := v.distributions.Slice(0, x.Rows)
	v.fetch(fetched.Data, distributions)
	return fetched, v.device.Wait()
}

// Values writes the critic's estimate for each of any number of samples, and
// leaves their states alone.
func (a *Actor) Values(values []float32, in device.Inputs) error {
	v := a.valuing
	for start := 0; start < in.Obs.Rows; start += len(v.identity) {
		end := min(start+len(v.identity), in.Obs.Rows)
		v.fetch(values[start:], v.critic.forward(v.arrive(in.Slice(start, end))))
	}
	return v.device.Wait()
}

// visit is a pass of one step, with room to carry its input and output to and
// from a device.
type visit struct {
	*pass
	// identity lists every row.
	identity []int32
	// inputs is in the device's memory. If that is local it is the caller's own.
	inputs        device.Inputs
	distributions device.Matrix
}

func newVisit(r *Replica) *visit {
	// Every worker has its own.
	rows, net := min(r.device.SliceRows(), 1024), r.net
	if net.Image.Size() > 0 {
		rows = min(rows, 64)
	}
	v, identity := &visit{pass: newPass(r, rows, 1, false)}, device.NewMirror(r.device, make([]int32, rows))
	for i := range identity.Host {
		identity.Host[i] = int32(i)
	}
	identity.Upload()
	v.identity = identity.Device
	r.device.Upload(device.Bytes(v.continues), device.Bytes(slices.Repeat([]float32{1}, rows)))
	if !r.device.Local() {
		images := device.Images{Rows: rows, Cols: net.Image.Size(), Data: device.Make[uint8](r.device, rows*net.Image.Size())}
		v.inputs = device.Inputs{Obs: v.matrix(rows, net.Inputs), Images: images, States: v.matrix(rows, net.StateSize())}
		v.distributions = device.NewMatrix(rows, net.PolicySize())
	}
	return v
}

// arrive returns the features of some samples from the host.
func (v *visit) arrive(in device.Inputs) device.Matrix {
	rows := in.Obs.Rows
	if v.device.Local() {
		v.inputs = in
	} else {
		v.inputs = v.inputs.Slice(0, rows)
		send(v.device, v.inputs.Obs, in.Obs)
		send(v.device, v.inputs.Images, in.Images)
		send(v.device, v.inputs.States, in.States)
	}
	if len(v.trunk) == 0 {
		return v.inputs.Obs
	}
	return v.features(&v.inputs, v.identity[:rows], v.identity[:rows])
}

func send[T device.Element](m device.Memory, dst, src device.Table[T]) {
	if src.Cols > 0 {
		m.Upload(device.Bytes(dst.Data), device.Bytes(src.Data))
	}
}

func (v *visit) fetch(dst []float32, src device.Matrix) {
	v.device.Download(device.Bytes(dst[:len(src.Data)]), device.Bytes(src.Data))
}
