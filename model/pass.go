package model

import "github.com/ppotui/ppotui/model/device"

// pass is the working memory for running a network on a few chunks at a time.
type pass struct {
	*Replica
	trunk, actor, critic chain
	lstms                []*lstm
	// training says that there is memory for gradients too.
	training bool
	// plainColumns is [Spec.PlainColumns], or nil without grids.
	plainColumns []int32

	// These are the current samples, which are some rows of source. Their images and grids
	// are copied from there only when a stage needs them, and obs is the rest of the vector.
	source      *device.Inputs
	rows        []int32
	obs, states device.Matrix
	continues   []float32
	// criticObs is room for the critic's own values, and joined for the features followed by those.
	criticObs, joined device.Matrix
}

func newPass(r *Replica, chunks, length int, training bool) *pass {
	net := r.net
	rows := chunks * length
	p := &pass{Replica: r, training: training}
	p.obs = p.matrix(rows, net.PlainInputs())
	if len(net.Grids) > 0 && p.obs.Cols > 0 {
		p.plainColumns = p.indices(net.PlainColumns())
	}
	p.states = p.matrix(chunks, net.StateSize())
	p.continues = device.Make[float32](r.device, rows)
	if net.CriticInputs > 0 {
		p.criticObs = p.matrix(rows, net.CriticInputs)
		p.joined = p.matrix(rows, net.Critic[0].In)
	}
	add := func(c *chain, s stage, width int, act device.Activation) {
		*c = append(*c, p.link(s, rows, width, act))
	}
	addDense := func(c *chain, layers []Dense) {
		for i := range layers {
			add(c, dense{p, &layers[i]}, layers[i].Out, layers[i].Activation)
		}
	}

	if net.HasPictures() {
		p.trunk = chain{p.pictures(rows)}
	}
	addDense(&p.trunk, net.Encoders)
	if net.HasPictures() && p.obs.Cols > 0 {
		width := p.trunk[len(p.trunk)-1].output.Cols + p.obs.Cols
		add(&p.trunk, concat{p}, width, device.ReLU)
	}
	for i := range net.LSTMs {
		p.lstms = append(p.lstms, newLSTM(p, i, rows, chunks))
		add(&p.trunk, p.lstms[i], net.LSTMSize, device.Linear)
	}
	addDense(&p.actor, net.Actor)
	addDense(&p.critic, net.Critic)
	return p
}

// pictures returns the stage that gives the features of the image, and then of each grid.
func (p *pass) pictures(rows int) link {
	var links []link
	width := 0
	addTower := func(tower Tower, columns []int32) {
		links = append(links, p.link(newConvolutions(p, tower, columns, rows), rows, tower.Features(), device.ReLU))
		width += tower.Features()
	}
	if len(p.net.Convolutions) > 0 {
		addTower(p.net.Convolutions, nil)
	}
	for i, tower := range p.net.GridConvolutions {
		addTower(tower, p.indices(p.net.Grids[i].Columns(tower[0].Window)))
	}
	switch len(links) {
	case 0:
		return p.link(pixels{p}, rows, p.net.Image.Size(), device.Linear)
	case 1:
		return links[0]
	}
	return p.link(branches{p.device, links}, rows, width, device.ReLU)
}

// link gives a stage the memory for its output.
func (p *pass) link(s stage, rows, width int, act device.Activation) link {
	return link{s, act, p.matrix(rows, width), p.gradient(rows, width)}
}

// indices returns a list in the device's memory.
func (p *pass) indices(list []int32) []int32 {
	mirror := device.NewMirror(p.device, list)
	mirror.Upload()
	return mirror.Device
}

func (p *pass) matrix(rows, cols int) device.Matrix { return device.MakeMatrix(p.device, rows, cols) }

// gradient is like matrix, but returns an empty one unless the pass is for training.
func (p *pass) gradient(rows, cols int) device.Matrix {
	if !p.training {
		return device.Matrix{}
	}
	return p.matrix(rows, cols)
}

// gatherImages copies some of the source's images, scaled as the network reads them.
func (p *pass) gatherImages(dst device.Matrix, rows []int32) {
	if p.net.Centered {
		p.device.GatherCenteredImages(dst, p.source.Images, rows, p.net.Image.Channels)
	} else {
		p.device.GatherImages(dst, p.source.Images, rows)
	}
}

// gatherColumns copies some elements of the source's vectors, in a network with grids.
func (p *pass) gatherColumns(dst device.Matrix, rows, columns []int32) {
	p.device.GatherColumns(dst, p.source.Obs, p.net.GridShift.Of(p.params.Device), rows, columns)
}

// features gathers some rows of source, and the states of their chunks, and runs the trunk on them.
func (p *pass) features(source *device.Inputs, rows, chunks []int32) device.Matrix {
	p.source = source
	p.rows = rows
	p.obs = p.obs.Slice(0, len(rows))
	p.states = p.states.Slice(0, len(chunks))
	if p.plainColumns != nil {
		p.gatherColumns(p.obs, rows, p.plainColumns)
	} else if p.obs.Cols > 0 {
		p.device.Gather(p.obs, source.Obs, rows)
	}
	if p.states.Cols > 0 {
		p.device.Gather(p.states, source.States, chunks)
	}
	return p.trunk.forward(p.obs)
}

// criticInput returns the features of some rows of source, followed by any values that the critic alone reads.
func (p *pass) criticInput(features device.Matrix, source *device.Inputs, rows []int32) device.Matrix {
	if p.net.CriticInputs == 0 {
		return features
	}
	own := p.criticObs.Slice(0, len(rows))
	joined := p.joined.Slice(0, len(rows))
	p.device.Gather(own, source.CriticObs, rows)
	p.device.CopyColumns(joined, features, 0, 0, features.Cols)
	p.device.CopyColumns(joined, own, features.Cols, 0, own.Cols)
	return joined
}
