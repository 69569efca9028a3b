package lanes

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const testPorts = 12

// randomProgram traces random arithmetic, branches and loops.
type randomProgram struct {
	g      *Graph
	rng    *rand.Rand
	values []Value
	cells  []Cell
}

func randomGraph(seed uint64, size int) *Graph {
	r := &randomProgram{g: NewGraph(), rng: rand.New(rand.NewPCG(seed, 1))}
	for range testPorts {
		port := r.g.Port()
		r.cells = append(r.cells, port)
		r.values = append(r.values, port.Get())
	}
	r.trace(size, 3)
	for i, v := range r.values { // This keeps far more values alive than there are registers.
		r.cells[i%testPorts].Add(tamed(v))
	}
	return r.g
}

// tamed keeps NaN and infinities from swallowing every result.
func tamed(v Value) Value { return v.Max(Const(-9)).Min(Const(9)) }

func (r *randomProgram) value() Value {
	if r.rng.IntN(8) == 0 {
		return Const([]float64{0, 1, -1, 0.3, -2.5}[r.rng.IntN(5)])
	}
	recent := r.values[max(0, len(r.values)-1-r.rng.IntN(60)):]
	return recent[r.rng.IntN(len(recent))]
}

func (r *randomProgram) mask() Mask {
	a, b := r.value().Less(r.value()), r.value().LessOrEqual(r.value())
	return []Mask{a, b, a.And(b), a.Or(b), a.Xor(b), a.AndNot(b), a.Not(), r.value().Equal(r.value())}[r.rng.IntN(8)]
}

func (r *randomProgram) expression() Value {
	a, b, c := r.value(), r.value(), r.value()
	return []func() Value{
		func() Value { return a.Add(b) },
		func() Value { return a.Sub(b).Neg() },
		func() Value { return a.Mul(b) },
		func() Value { return tamed(a.Div(b)) },
		func() Value { return tamed(a.Sqrt()) },
		func() Value { return a.Plus(b, c) },
		func() Value { return a.Minus(b, c) },
		func() Value { return a.Mul(b).Sub(c).Abs() },
		func() Value { return a.Min(b).Max(c) },
		func() Value { return r.mask().Select(a, b) },
		func() Value { return r.cells[r.rng.IntN(len(r.cells))].Get() },
	}[r.rng.IntN(11)]()
}

func (r *randomProgram) trace(size, depth int) {
	for range size {
		choice := r.rng.IntN(40)
		switch {
		case choice == 0 && depth > 0:
			r.traceBranch(depth)
		case choice == 1 && depth > 0:
			r.g.Repeat(1+r.rng.IntN(3), func(pass Value) {
				r.values = append(r.values, pass)
				r.trace(15, depth-1)
			})
		case choice == 2:
			r.cells = append(r.cells, r.g.Cell(r.value()))
		case choice < 7:
			r.cells[r.rng.IntN(len(r.cells))].Set(tamed(r.value()))
		default:
			r.values = append(r.values, r.expression())
		}
	}
}

// traceBranch traces two branches on one mask, of which the second uses values of the first.
func (r *randomProgram) traceBranch(depth int) {
	m, values, cells := r.mask(), len(r.values), len(r.cells)
	r.g.If(m, func() { r.trace(20, depth-1) })
	inner := slices.Clone(r.values[values:])
	r.values, r.cells = r.values[:values], r.cells[:cells]
	r.trace(5, 0)
	values, cells = len(r.values), len(r.cells)
	r.g.If(m, func() {
		r.values = append(r.values, inner...)
		r.trace(10, depth-1)
	})
	r.values, r.cells = r.values[:values], r.cells[:cells]
}

// runAll returns each problem's ports after a run, with so many problems at once.
func runAll(p *Program, problems [][]float64, atOnce int) (results [][]float64) {
	frame := p.NewFrame()
	for batch := range slices.Chunk(problems, atOnce) {
		for lane, ports := range batch {
			frame.Write(lane, 0, ports)
		}
		frame.Run(len(batch))
		for lane, ports := range batch {
			results = append(results, make([]float64, len(ports)))
			frame.Read(lane, 0, results[len(results)-1])
		}
	}
	return results
}

func sameBits(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func TestEveryTargetGivesTheInterpretersBitsWhateverItsNeighbours(t *testing.T) {
	finite, all := 0, 0
	for seed := range uint64(60) {
		size := 200
		if seed == 0 { // Its frame is beyond the reach of a short offset on any target.
			size = 6000
		}
		g := randomGraph(seed, size)
		rng := rand.New(rand.NewPCG(seed, 2))
		problems := make([][]float64, 16)
		for i := range problems {
			for range testPorts {
				problems[i] = append(problems[i], rng.NormFloat64())
			}
		}
		problems[1][0], problems[6][1], problems[11][2] = math.NaN(), math.Inf(1), math.Copysign(0, -1)

		alone := runAll(g.Compile(interpreter), problems, 1)
		for _, target := range Targets() {
			p := g.Compile(target)
			if p.Target != target {
				t.Fatalf("%s fell back to %s", target.Name, p.Target.Name)
			}
			for i, got := range runAll(p, problems, target.Lanes) {
				if !slices.EqualFunc(got, alone[i], sameBits) {
					t.Fatalf("seed %d, problem %d: %s gives\n%v, want\n%v", seed, i, target.Name, got, alone[i])
				}
			}
		}
		for _, x := range slices.Concat(alone...) {
			all++
			if x-x == 0 {
				finite++
			}
		}
	}
	if finite < all*9/10 {
		t.Errorf("only %d of %d results are finite, so they show little", finite, all)
	}
}

// evaluate returns a function of two numbers as a program computes it.
func evaluate(target *Target, f func(g *Graph, x, y Value) Value) func(x, y float64) float64 {
	g := NewGraph()
	x, y := g.Port(), g.Port()
	x.Set(f(g, x.Get(), y.Get()))
	p := g.Compile(target)
	return func(x, y float64) float64 { return runAll(p, [][]float64{{x, y}}, 1)[0][0] }
}

func TestProgramsComputeWhatGoDoes(t *testing.T) {
	for name, tt := range map[string]struct {
		traced func(g *Graph, x, y Value) Value
		want   func(x, y float64) float64
	}{
		"signs": {
			func(_ *Graph, x, y Value) Value {
				return y.Sub(x).Mul(x.Neg().Sub(y)).Div(x.Neg().Abs().Shift(1).Neg())
			},
			func(x, y float64) float64 { return (y - x) * (-x - y) / -(math.Abs(x) + 1) },
		},
		"selection": {
			func(_ *Graph, x, y Value) Value {
				return x.Neg().Less(Const(0.5)).Select(y.Neg(), x.Sign()).Clamp(-2, 1)
			},
			func(x, y float64) float64 {
				if -x < 0.5 {
					return min(max(-y, -2), 1)
				}
				return -1
			},
		},
		"sincos": {
			func(_ *Graph, x, y Value) Value {
				sin, _ := x.Scale(-20).Sincos()
				_, cos := y.Sincos()
				return sin.Add(cos)
			},
			func(x, y float64) float64 { return math.Sin(-20*x) + math.Cos(y) },
		},
		"a branch in a loop": {
			func(g *Graph, x, y Value) Value {
				sum := g.Cell(y)
				g.Repeat(4, func(pass Value) { g.If(pass.Less(x), func() { sum.Add(pass.Shift(1)) }) })
				return sum.Get()
			},
			func(x, y float64) float64 {
				passes := min(max(math.Ceil(x), 0), 4)
				return y + passes*(passes+1)/2
			},
		},
	} {
		for _, target := range Targets() {
			f, rng := evaluate(target, tt.traced), rand.New(rand.NewPCG(1, 2))
			for range 500 {
				x, y := 3*rng.NormFloat64(), 3*rng.NormFloat64()
				want := tt.want(x, y)
				folded := want
				if name != "a branch in a loop" {
					folded, _ = tt.traced(nil, Const(x), Const(y)).Constant()
				}
				tolerance := 1e-14 * (1 + math.Abs(x) + math.Abs(want))
				if got := f(x, y); !(math.Abs(got-want) < tolerance && math.Abs(folded-want) < tolerance) {
					t.Fatalf("%s of %v, %v is %v on %s and %v folded, want %v", name, x, y, got, target.Name, folded, want)
				}
			}
		}
	}
}

func TestZerosFoldTermsAreSharedAndProductsFuse(t *testing.T) {
	g := NewGraph()
	x, y := g.Port(), g.Port()
	a, b := x.Get(), y.Get()
	a.Sqrt() // Nothing uses it.
	x.Set(a.Sub(b).Mul(b.Sub(a).Neg()).Plus(a, Value{}).Add(b.Scale(1)))
	var got []op
	for _, n := range g.optimized() {
		if n.op >= opAdd {
			got = append(got, n.op)
		}
	}
	if want := []op{opSub, opMulAdd}; !slices.Equal(got, want) {
		t.Errorf("the operations are %v, want %v", got, want)
	}
}

func TestAValueCannotLeaveItsBranch(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	g := NewGraph()
	x := g.Port()
	var inner Value
	g.If(x.Get().Less(Const(1)), func() { inner = x.Get().Square() })
	x.Set(inner)
}

func TestTheInterpreterStandsInWhereMemoryCannotBeExecuted(t *testing.T) {
	allowed := protect
	protect = func([]byte, int) error { return errors.ErrUnsupported }
	defer func() { protect = allowed }()
	product := evaluate(BestTarget(8), func(_ *Graph, x, y Value) Value { return x.Mul(y) })
	if got := product(6, 7); got != 42 {
		t.Errorf("got %v", got)
	}
}
