package autodiff

import (
	"strconv"

	// Older versions of this dependency of gorgonia's panic on a newer Go.
	_ "go4.org/unsafe/assume-no-moving-gc"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// minSide is the least height and width of a node, since gorgonia treats a
// matrix with a side of 1 as a vector or a scalar. Smaller operands are padded,
// and a value for each sample is a column that is repeated.
const minSide = 2

// builder adds the operations that gorgonia lacks, out of products with
// constant matrices and out of ReLU.
type builder struct {
	graph  *G.ExprGraph
	leaves int
	// rows is the number of samples in a step.
	rows int
}

// leaf is an input, and the memory behind it.
type leaf struct {
	*G.Node
	cols   int
	values []float64
}

func (l leaf) row(i int) []float64 { return l.values[i*l.cols : (i+1)*l.cols] }

func (l leaf) fillRow(i int, value float64) {
	for j := range l.cols {
		l.row(i)[j] = value
	}
}

// leaf returns a matrix of zeros, padded to minSide.
func (b *builder) leaf(rows, cols int) leaf { return b.block(max(rows, minSide), max(cols, minSide)) }

// block is a leaf of any shape, whose rows are along its first axis.
func (b *builder) block(shape ...int) leaf {
	values := make([]float64, tensor.Shape(shape).TotalSize())
	b.leaves++
	node := G.NewTensor(b.graph, tensor.Float64, len(shape), G.WithShape(shape...), G.WithName(strconv.Itoa(b.leaves)),
		G.WithValue(tensor.New(tensor.WithShape(shape...), tensor.WithBacking(values))))
	return leaf{node, len(values) / shape[0], values}
}

func (b *builder) constant(rows, cols int, value float64) *G.Node {
	l := b.leaf(rows, cols)
	for i := range l.values {
		l.values[i] = value
	}
	return l.Node
}

// like returns a constant of x's shape.
func (b *builder) like(x *G.Node, value float64) *G.Node {
	return b.constant(x.Shape()[0], x.Shape()[1], value)
}

func (b *builder) scale(x *G.Node, by float64) *G.Node { return mul(x, b.like(x, by)) }
func (b *builder) shift(x *G.Node, by float64) *G.Node { return add(x, b.like(x, by)) }

func (b *builder) clamp(x *G.Node, low, high float64) *G.Node {
	excess := relu(sub(x, b.like(x, high)))
	capped := sub(x, excess)
	shortfall := relu(sub(b.like(x, low), x))
	return add(capped, shortfall)
}

// repeatRow returns some rows that are all the first row of x.
func (b *builder) repeatRow(x *G.Node, rows int) *G.Node {
	first := b.leaf(rows, minSide)
	for i := range rows {
		first.row(i)[0] = 1
	}
	return matMul(first.Node, x)
}

// join returns the first m columns of x, and then the first n of y.
func (b *builder) join(x *G.Node, m int, y *G.Node, n int) *G.Node {
	place := func(x *G.Node, start, count int) *G.Node {
		to := b.leaf(x.Shape()[1], m+n)
		for j := range count {
			to.row(j)[start+j] = 1
		}
		return matMul(x, to.Node)
	}
	return add(place(x, 0, m), place(y, m, n))
}

// columns returns the columns of x from start up to end.
func (b *builder) columns(x *G.Node, start, end int) *G.Node {
	pick := b.leaf(x.Shape()[1], end-start)
	for j := start; j < end; j++ {
		pick.row(j)[j-start] = 1
	}
	return matMul(x, pick.Node)
}

// sumColumns returns the sum of the columns of x from start up to end.
func (b *builder) sumColumns(x *G.Node, start, end int) *G.Node {
	pick := b.leaf(x.Shape()[1], 1)
	for j := start; j < end; j++ {
		pick.fillRow(j, 1)
	}
	return matMul(x, pick.Node)
}

func must(n *G.Node, err error) *G.Node { return G.Must(n, err) }
func add(x, y *G.Node) *G.Node          { return must(G.Add(x, y)) }
func sub(x, y *G.Node) *G.Node          { return must(G.Sub(x, y)) }
func mul(x, y *G.Node) *G.Node          { return must(G.HadamardProd(x, y)) }
func div(x, y *G.Node) *G.Node          { return must(G.HadamardDiv(x, y)) }
func neg(x *G.Node) *G.Node             { return must(G.Neg(x)) }
func exp(x *G.Node) *G.Node             { return must(G.Exp(x)) }
func log(x *G.Node) *G.Node             { return must(G.Log(x)) }
func square(x *G.Node) *G.Node          { return must(G.Square(x)) }
func matMul(x, y *G.Node) *G.Node       { return must(G.Mul(x, y)) }
func maximum(x, y *G.Node) *G.Node      { return add(x, relu(sub(y, x))) }

// relu has slope 0 at 0, as PyTorch's does. gorgonia's Rectify has slope 1 there.
func relu(x *G.Node) *G.Node {
	return mul(x, must(G.Gt(x, G.NewConstant(0.0), true)))
}

func floats(v G.Value) []float64 { return v.Data().([]float64) }
