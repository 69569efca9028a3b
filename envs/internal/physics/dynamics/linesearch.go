package dynamics

import "github.com/ppotui/ppotui/envs/internal/lanes"

// Flipping every wrong row at once can cycle. Newton's method cannot: it moves from the last
// acceleration towards the guess's solution only for as long as the cost falls, and takes the
// next guess from there.
//
// That needs no mass matrix. A guess's solution has M·a − f = Jᵀ·λ, where λ is the rows' forces as
// guessed, and so has any blend of solutions. So the cost's slope along a step Δ is a sum over the rows:
//
//	Σ J·Δ·(λ − the true force at J·a)

// term is one constraint's part of the cost, along the step to a guess's solution.
type term interface {
	// aim finds the step. If isFirst is set there is nowhere to start from, so it starts at the end.
	aim(isFirst mask)
	// derivatives returns its parts of the cost's first two, at a share of the step.
	derivatives(share value) (slope, curvature value)
	// advance takes a share of the step, and makes the guess that is right there.
	advance(share value)
}

// constraint is a row or a dry friction. Its methods take its J·a.
type constraint interface {
	// guessedForce is linear, and equals force where the guess is right.
	guessedForce(along value) value
	force(along value) value
	// stiffness is how fast force falls as along rises.
	stiffness(along value) value
	// guessFrom makes the guess that is right there.
	guessFrom(along value)
	progress() *iterate
}

// iterate is where Newton's method has got to, as one constraint sees it.
type iterate struct {
	// along is J·a, and blended is λ.
	along, blended lanes.Cell
	// These lead from there to the solution.
	alongStep, blendedStep value
}

func newIterate(g *lanes.Graph) iterate { return iterate{along: g.Cell(zero), blended: g.Cell(zero)} }

func (p *iterate) progress() *iterate { return p }

// at returns J·a and λ after a share of the step.
func (p *iterate) at(share value) (along, blended value) {
	return p.along.Get().Plus(share, p.alongStep), p.blended.Get().Plus(share, p.blendedStep)
}

func (p *iterate) aim(isFirst mask, solved, force value) {
	p.along.Set(isFirst.Select(solved, p.along.Get()))
	p.blended.Set(isFirst.Select(force, p.blended.Get()))
	p.alongStep, p.blendedStep = solved.Sub(p.along.Get()), force.Sub(p.blended.Get())
}

// advance takes a share of the step, and returns J·a there.
func (p *iterate) advance(share value) value {
	along, blended := p.at(share)
	p.along.Set(along)
	p.blended.Set(blended)
	return along
}

// scalarTerm is a constraint's term, given its solved J·a.
type scalarTerm struct {
	constraint
	solved value
}

func (t scalarTerm) aim(isFirst mask)    { t.progress().aim(isFirst, t.solved, t.guessedForce(t.solved)) }
func (t scalarTerm) advance(share value) { t.guessFrom(t.progress().advance(share)) }

func (t scalarTerm) derivatives(share value) (slope, curvature value) {
	p := t.progress()
	along, blended := p.at(share)
	slope = p.alongStep.Mul(blended.Sub(t.force(along)))
	return slope, p.alongStep.Mul(p.blendedStep.Plus(t.stiffness(along), p.alongStep))
}

// eachTerm traces body for every constraint's term, in the lanes where it may act.
func (r *Robot) eachTerm(body func(term)) {
	for _, d := range r.dofs {
		if d.limit != nil {
			body(scalarTerm{&d.limit.row, d.limit.along(d)})
		}
		if d.dry != nil {
			body(scalarTerm{d.dry, d.accel})
		}
	}
	r.eachContact(func(c contact, accel twist) {
		for _, t := range c.terms(accel) {
			body(t)
		}
	})
}

// newtonStep moves towards the solution of a wrong guess, and guesses again.
func (r *Robot) newtonStep(isFirst mask) {
	r.eachTerm(func(t term) { t.aim(isFirst) })
	share := r.g.Cell(one)
	r.g.If(isFirst.Not(), func() { r.searchLine(share) })
	r.eachTerm(func(t term) { t.advance(share.Get()) })
}

// searchLine finds the share of the step, from 0 to 1, at which the cost is least. The slope is
// mostly made of straight pieces, so it follows those to their roots, and bisects where that leaves its bracket.
func (r *Robot) searchLine(share lanes.Cell) {
	const resolution, mostTrials = 1e-6, 40
	g := r.g
	low, high, trials := g.Cell(zero), g.Cell(one), g.Cell(zero)
	g.Loop(func() mask {
		tried := share.Get()
		slope, curvature := r.costAt(tried)
		isPast := zero.Less(slope)
		low.Set(isPast.Select(low.Get(), tried))
		high.Set(isPast.Select(tried, high.Get()))

		root := tried.Sub(slope.Div(curvature))
		isInside := low.Get().Less(root).And(root.Less(high.Get()))
		next := isInside.Select(root, low.Get().Add(high.Get()).Scale(0.5))
		isFar := func(x value) mask { return tried.Scale(resolution).Less(x.Sub(tried).Abs()) }
		goesOn := isFar(root).And(isFar(next))
		share.Set(goesOn.Select(next, tried))
		trials.Add(one)
		return g.Taken().And(goesOn).And(trials.Get().Less(lanes.Const(mostTrials)))
	})
}

// costAt returns the cost's first two derivatives, at a share of the step.
func (r *Robot) costAt(share value) (slope, curvature value) {
	slopes, curvatures := r.g.Cell(zero), r.g.Cell(zero)
	r.eachTerm(func(t term) {
		slope, curvature := t.derivatives(share)
		slopes.Add(slope)
		curvatures.Add(curvature)
	})
	return slopes.Get(), curvatures.Get()
}
