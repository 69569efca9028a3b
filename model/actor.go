package model

import (
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// Actor runs a network forwards for one goroutine, one time step at a time. Its arguments
// and results are in the host's memory, whichever device it computes on.
type Actor struct {
	// acting computes distributions and valuing only values. They may be one and the same.
	acting, valuing *inference
	// expLogits holds one choice's unnormalised probabilities.
	expLogits []float64
	// stds caches the exponentials of logStds.
	logStds []float32
	stds    []float64
}

// NewActor returns an actor that computes on the host, always with net's current weights.
func NewActor(net *Network) *Actor { return net.host.NewActor(false) }

// NewActor returns an actor that estimates values with the replica. It chooses
// actions there too if acts is set, and otherwise on the host.
func (r *Replica) NewActor(acts bool) *Actor {
	a := &Actor{
		valuing:   newInference(r),
		expLogits: make([]float64, r.net.PolicySize()),
		logStds:   make([]float32, r.net.Continuous),
		stds:      slices.Repeat([]float64{1}, r.net.Continuous),
	}
	a.acting = a.valuing
	if !acts && !r.device.Local() {
		a.acting = newInference(r.net.host)
	}
	return a
}

// MaxRows returns the most samples that [Actor.Act] takes at once.
func (a *Actor) MaxRows() int { return len(a.acting.allRows) }

// Act returns each sample's action distribution, as a row for [Actor.Sample] or
// [Actor.Mode], which the next call overwrites. It applies in.Masks, and advances
// in.States by a step. Unless values is nil, it writes the critic's estimates too.
func (a *Actor) Act(values []float32, in device.Inputs) (device.Matrix, error) {
	p := a.acting
	x := p.encode(in)
	distributions := p.actor.forward(x)
	if values != nil {
		p.download(values, p.values(x, in))
	}
	for _, layer := range p.lstms {
		layer.storeState()
	}
	if len(p.lstms) > 0 {
		p.download(in.States.Data, p.states)
	}
	if !p.device.Local() {
		fetched := p.distributions.Slice(0, x.Rows)
		p.download(fetched.Data, distributions)
		if err := p.device.Wait(); err != nil {
			return device.Matrix{}, err
		}
		distributions = fetched
	}
	for i, mask := range in.Masks.Data {
		distributions.Data[i] += mask
	}
	return distributions, nil
}

// Values writes the critic's estimate for each of any number of samples, and
// leaves their states alone.
func (a *Actor) Values(values []float32, in device.Inputs) error {
	p := a.valuing
	for start := 0; start < in.Obs.Rows; start += len(p.allRows) {
		end := min(start+len(p.allRows), in.Obs.Rows)
		part := in.Slice(start, end)
		p.download(values[start:], p.values(p.encode(part), part))
	}
	return p.device.Wait()
}

// inference is a forward pass over one time step, with the buffers that carry its input
// and output to and from a device.
type inference struct {
	*pass
	// allRows is 0, 1, 2 and so on, up to the most rows that the pass takes.
	allRows []int32
	// inputs is in the device's memory. If that is local, it is the caller's own.
	inputs device.Inputs
	// distributions receives the actor's output on the host, unless the device is local.
	distributions device.Matrix
}

func newInference(r *Replica) *inference {
	// Every worker has a pass of its own, so each is kept small.
	net := r.net
	rows := min(r.device.Slices().Rows, 1024)
	if net.HasPictures() {
		rows = min(rows, 64)
	}
	p := &inference{pass: newPass(r, rows, 1, false)}
	allRows := device.NewMirror(r.device, make([]int32, rows))
	for i := range allRows.Host {
		allRows.Host[i] = int32(i)
	}
	allRows.Upload()
	p.allRows = allRows.Device
	// The caller resets the states at the end of an episode, so here every episode continues.
	r.device.Upload(device.Bytes(p.continues), device.Bytes(slices.Repeat([]float32{1}, rows)))
	if !r.device.Local() {
		pixels := net.Image.Size()
		p.inputs = device.Inputs{
			Images:    device.Images{Rows: rows, Cols: pixels, Data: device.Make[uint8](r.device, rows*pixels)},
			Obs:       p.matrix(rows, net.Inputs),
			CriticObs: p.matrix(rows, net.CriticInputs),
			States:    p.matrix(rows, net.StateSize()),
		}
		p.distributions = device.NewMatrix(rows, net.PolicySize())
	}
	return p
}

// encode runs the trunk on some samples from the host, and returns their features.
func (p *inference) encode(in device.Inputs) device.Matrix {
	rows := in.Obs.Rows
	if p.device.Local() {
		p.inputs = in
	} else {
		p.inputs = p.inputs.Slice(0, rows)
		upload(p.device, p.inputs.Obs, in.Obs)
		upload(p.device, p.inputs.Images, in.Images)
		upload(p.device, p.inputs.States, in.States)
	}
	if len(p.trunk) == 0 {
		return p.inputs.Obs
	}
	return p.features(&p.inputs, p.allRows[:rows], p.allRows[:rows])
}

// values runs the critic on the samples that encode has just turned into features.
func (p *inference) values(features device.Matrix, in device.Inputs) device.Matrix {
	if !p.device.Local() {
		upload(p.device, p.inputs.CriticObs, in.CriticObs)
	}
	return p.critic.forward(p.criticInput(features, &p.inputs, p.allRows[:features.Rows]))
}

func upload[T device.Element](m device.Memory, dst, src device.Table[T]) {
	if src.Cols > 0 {
		m.Upload(device.Bytes(dst.Data), device.Bytes(src.Data))
	}
}

func (p *inference) download(dst []float32, src device.Matrix) {
	p.device.Download(device.Bytes(dst[:len(src.Data)]), device.Bytes(src.Data))
}
