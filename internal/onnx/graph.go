package onnx

import (
	"fmt"

	"github.com/ppotui/ppotui/internal/onnx/pb"
)

// graph builds an ONNX graph, a node at a time. It knows nothing of policies.
type graph struct{ *pb.Graph }

// value names a tensor in a graph. In all but constants, the first axis is the batch.
type value = string

// input declares an input, each of whose rows has the given shape.
func (g graph) input(name string, element pb.Element, shape ...int) value {
	g.Input = append(g.Input, port(name, element, shape))
	return name
}

// output gives x out under a name. Each of its rows has the given shape.
func (g graph) output(name string, x value, element pb.Element, shape ...int) {
	g.Node = append(g.Node, &pb.Node{Name: name, OpType: "Identity", Input: []value{x}, Output: []value{name}})
	g.Output = append(g.Output, port(name, element, shape))
}

func port(name string, element pb.Element, shape []int) *pb.Port {
	dims := []*pb.Port_Dimension{{Size: &pb.Port_Dimension_Named{Named: "batch"}}}
	for _, n := range shape {
		dims = append(dims, &pb.Port_Dimension{Size: &pb.Port_Dimension_Fixed{Fixed: int64(n)}})
	}
	tensor := &pb.Port_TensorType{ElemType: element, Shape: &pb.Port_Shape{Dim: dims}}
	return &pb.Port{Name: name, Type: &pb.Port_Type{TensorType: tensor}}
}

// floats adds a constant, which is a scalar if it has no shape.
func (g graph) floats(name string, data []float32, shape ...int) value {
	t := &pb.Tensor{Name: name, DataType: pb.Element_FLOAT, FloatData: data}
	for _, n := range shape {
		t.Dims = append(t.Dims, int64(n))
	}
	g.Initializer = append(g.Initializer, t)
	return name
}

// vector adds a constant that is broadcast over the batch.
func (g graph) vector(name string, data []float32) value { return g.floats(name, data, len(data)) }

// integers adds a constant vector of int64.
func (g graph) integers(data ...int) value {
	t := &pb.Tensor{Name: fmt.Sprint("integers_", len(g.Initializer)), DataType: pb.Element_INT64, Dims: []int64{int64(len(data))}}
	for _, i := range data {
		t.Int64Data = append(t.Int64Data, int64(i))
	}
	g.Initializer = append(g.Initializer, t)
	return t.Name
}

// node adds one of ONNX's operators, and returns its result.
func (g graph) node(operator string, inputs []value, attributes ...*pb.Attribute) value {
	name := fmt.Sprint(operator, "_", len(g.Node))
	g.Node = append(g.Node, &pb.Node{Name: name, OpType: operator, Input: inputs, Output: []value{name}, Attribute: attributes})
	return name
}

// apply adds an operator that needs no attributes.
func (g graph) apply(operator string, inputs ...value) value { return g.node(operator, inputs) }

func attribute(name string, i int64) *pb.Attribute {
	return &pb.Attribute{Name: name, Type: pb.Attribute_INT, I: &i}
}

// linear returns x·weightᵀ + bias.
func (g graph) linear(x, weight, bias value) value {
	return g.node("Gemm", []value{x, weight, bias}, attribute("transB", 1))
}

// columns returns the columns of x from start up to end.
func (g graph) columns(x value, start, end int) value {
	const axis = 1
	return g.apply("Slice", x, g.integers(start), g.integers(end), g.integers(axis))
}

// argMax returns the place of the first largest value in each row of x, as a
// column or else as a vector.
func (g graph) argMax(x value, asColumn bool) value {
	var keep int64
	if asColumn {
		keep = 1
	}
	return g.node("ArgMax", []value{x}, attribute("axis", 1), attribute("keepdims", keep))
}

// join returns matrices side by side.
func (g graph) join(parts ...value) value { return g.node("Concat", parts, attribute("axis", 1)) }

func (g graph) cast(x value, to pb.Element) value {
	return g.node("Cast", []value{x}, attribute("to", int64(to)))
}
